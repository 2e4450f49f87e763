package progress

import (
	"sync/atomic"
	"time"

	"github.com/gomca/gomca/mca/shm"
)

const (
	// The helper looks for work that the program has left after a tick. Each look
	// interrupts the program, so the tick doubles while looks find little to do.
	shortestTick = 2 * time.Millisecond
	longestTick  = 32 * time.Millisecond
	// usefulTurns with work make a transfer, where fewer are only an early message.
	usefulTurns = 4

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
	tick := shortestTick
	timer := time.NewTimer(tick)
	defer timer.Stop()
	e.Lock()
	for e.err == nil {
		seen := e.calls
		e.pending, e.lax = false, tick > shortestTick
		e.Unlock()
		e.awaitTick(timer, tick)
		if e.standIn(seen) >= usefulTurns || e.pending {
			tick = shortestTick
		} else {
			tick = min(2*tick, longestTick)
		}
	}
	e.Unlock()
}

// awaitTick returns with the engine locked. It leaves out a long tick at which
// the lock is taken, since the holder polls if need be.
func (e *Engine) awaitTick(timer *time.Timer, tick time.Duration) {
	for {
		timer.Reset(tick)
		select {
		case <-timer.C:
			if tick == longestTick && atomic.LoadUint64(&e.lock) != 0 {
				continue
			}
		case <-e.pollRequest:
		case <-e.failed:
		}
		e.Lock()
		return
	}
}

// standIn polls for the parked waiters, or until the program's next call if it has
// made none since seen or has left work. It returns how many turns had work while
// nobody waited.
func (e *Engine) standIn(seen uint) (useful int) {
	if !e.polling && len(e.parked) == 0 {
		e.awaited, e.idle = false, backoff{spent: true}
		if e.Turn() > 0 {
			seen, e.idle = e.calls, backoff{}
		}
	}
	for e.err == nil && !e.polling && (len(e.parked) > 0 || e.calls == seen) {
		unasked := len(e.parked) == 0
		work := e.Turn()
		if work > 0 && unasked {
			useful++
		}
		if !e.pause(work) {
			e.sleep()
		}
	}
	return useful
}

// PollSoon is for a source that puts off work until its next poll. It sees to it
// that one comes within milliseconds, even if the program makes no further call.
func (e *Engine) PollSoon() {
	e.pending = true
	if e.lax {
		e.lax = false
		e.requestPoll()
	}
}

// PollSoonDirect is PollSoon for a direct call, or does nothing.
func (e *Engine) PollSoonDirect() bool {
	if e.lax {
		return false
	}
	e.pending = true
	return true
}

// requestPoll has the helper poll for the parked waiters.
func (e *Engine) requestPoll() {
	select {
	case e.pollRequest <- struct{}{}:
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
			return // wakeHelper has disarmed the sources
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

// wakeHelper ends the helper's sleep, since the caller may have changed what it
// must wait for.
func (e *Engine) wakeHelper() {
	e.asleep = false
	e.calls++
	e.worked--                          // so that it is no Activity
	e.idle = backoff{spent: !e.polling} // the helper spins again only if it finds work
	e.disarm()
	e.poller.interrupt()
}
