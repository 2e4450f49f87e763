package progress

import (
	"time"

	"github.com/gomca/gomca/mca/shm"
)

const (
	// tick is how long the sources may go unpolled before the helper steps in.
	tick = 2 * time.Millisecond

	// A writer publishes its work and then looks whether we sleep, with no fence
	// between the two, so it can miss that we do while we miss its work. Its store
	// reaches us within microseconds, so one more look after a short first sleep
	// closes that gap at no cost per message.
	firstSleep = 4 * time.Millisecond
	laterSleep = 2 * time.Second
)

// help polls whenever no other goroutine does, and is the only one that sleeps.
func (e *Engine) help() {
	defer close(e.stopped)
	timer := time.NewTimer(tick)
	defer timer.Stop()
	e.Lock()
	for e.err == nil {
		seen := e.calls
		e.Unlock()
		timer.Reset(tick)
		select {
		case <-timer.C:
		case <-e.summons:
		case <-e.failed:
		}
		e.Lock()
		for e.err == nil && !e.polling && (len(e.parked) > 0 || e.calls == seen) {
			if !e.pause(e.Turn()) {
				e.sleep()
			}
		}
	}
	e.Unlock()
}

// summon has the helper poll for the parked waiters.
func (e *Engine) summon() {
	select {
	case e.summons <- struct{}{}:
	default:
	}
}

// sleep returns when there may be work.
func (e *Engine) sleep() {
	for limit := firstSleep; e.err == nil; limit = laterSleep {
		e.poller.setDeadline(time.Now().Add(limit))
		if !e.arm() || e.Turn() > 0 || e.err != nil {
			e.idle = backoff{}
			break
		}
		e.asleep = true
		shm.Publish(&e.lock, 0)
		expired, err := e.poller.sleep()
		e.Lock()
		if err != nil {
			e.Fail(err)
		}
		if !e.asleep {
			return // rouse has disarmed the sources
		}
		e.asleep = false
		if e.PollDescriptors() > 0 || !expired {
			break
		}
	}
	e.disarm()
}

func (e *Engine) arm() bool {
	for _, s := range e.sources {
		if !s.Arm() {
			return false
		}
	}
	return true
}

func (e *Engine) disarm() {
	for _, s := range e.sources {
		s.Disarm()
	}
}

// rouse ends the helper's sleep, since the caller may have changed what it
// must wait for.
func (e *Engine) rouse() {
	e.asleep = false
	e.calls++
	e.worked-- // so that it is no Activity
	e.idle = backoff{}
	e.disarm()
	e.poller.interrupt()
}
