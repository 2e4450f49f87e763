package progress

import (
	"math/rand/v2"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/gomca/gomca/mca/shm"
)

const (
	// tightTurns vain polls in a row take a few microseconds. After each such run
	// the poller offers its CPU to other processes, and looks at the clock.
	tightTurns = 512
	// yieldsPerSwitch is how many such offers share one to other goroutines.
	yieldsPerSwitch = 4

	// How long a yield takes tells who else wants the CPU.
	yieldAlone    = 3 * time.Microsecond   // at most
	yieldToPoller = 100 * time.Microsecond // at most
	yieldToHog    = time.Millisecond       // at least
)

// backoff measures how long polling has been in vain.
type backoff struct {
	turns  uint
	yields uint
	since  time.Duration
	spent  bool
}

var epoch = time.Now()

// pause separates two polls, and returns false when it is time to sleep.
func (e *Engine) pause(work int) bool {
	if e.err != nil {
		return false
	}
	if work > 0 {
		e.idle = backoff{}
		e.admitContenders()
		return true
	}
	if e.idle.spent || e.yieldIsDue() && e.hogged() {
		return false
	}
	if now := e.giveWay(); now != 0 {
		if e.polling && e.clock.since == 0 {
			e.clock.since = now
		}
		if e.idle.since == 0 {
			e.idle.since = now
		}
		e.idle.spent = now-e.idle.since >= e.options.Spin
	}
	return true
}

func (e *Engine) yieldIsDue() bool {
	return e.woken == 0 && (e.options.Crowded || (e.idle.turns+1)%tightTurns == 0)
}

// hogged reports that a yield would probably give a whole time slice to a
// process that computes. A sleeper, unlike a yielder, gets the CPU back at once.
func (e *Engine) hogged() bool {
	if e.hoggedUntil != 0 && time.Since(epoch) > e.hoggedUntil {
		e.hoggedUntil = 0
	}
	return e.hoggedUntil != 0
}

// giveWay lets others run after a vain poll. If that included other processes it
// returns the time, and otherwise 0.
func (e *Engine) giveWay() (now time.Duration) {
	switch {
	case e.yieldIsDue():
		now = e.yield()
	case e.woken > 0:
		e.Unlock()
		runtime.Gosched()
		e.Lock()
	default:
		e.admitContenders()
	}
	e.idle.turns++
	return now
}

// yield offers the CPU to other processes, learns from how long they keep it,
// and returns the time.
func (e *Engine) yield() time.Duration {
	e.idle.yields++
	goroutinesToo, crowded := e.idle.yields%yieldsPerSwitch == 0, e.options.Crowded
	leave := crowded && e.balance.shortchanged(e.options.Share)
	e.Unlock()
	if goroutinesToo {
		runtime.Gosched()
	}
	before := time.Since(epoch)
	yieldCPU()
	now := time.Since(epoch)
	took := now - before
	// Linux tends to wake a process on its waker's CPU, and takes milliseconds to
	// part them. Each leaves by chance, or both would together.
	if leave || !crowded && took > yieldAlone && took < yieldToPoller && rand.N(4) == 0 {
		leaveCPU()
	}
	e.Lock()
	if took > yieldToHog {
		if now-e.lastHog < 4*took { // once may be chance
			e.hoggedUntil = now + min(16*took, time.Second/10)
		}
		e.lastHog = max(now, e.hoggedUntil)
	}
	return now
}

// admitContenders hands the lock to any goroutine that wants it, so that a
// poller that has the engine to itself pays for no locked instruction.
func (e *Engine) admitContenders() {
	if e.contenders.Load() == 0 {
		return
	}
	shm.Publish(&e.lock, 0)
	for tries := 0; e.contenders.Load() > 0 && atomic.LoadUint64(&e.lock) == 0; tries++ {
		if tries == 256 {
			runtime.Gosched() // the contender is not running
			break
		}
	}
	e.Lock()
}
