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
	if e.idle.spent {
		return false
	}
	if e.giveWay() {
		now := time.Since(epoch)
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

// giveWay lets others run after a vain poll, and reports whether the CPU was
// offered to other processes.
func (e *Engine) giveWay() (yielded bool) {
	e.idle.turns++
	switch {
	case e.woken > 0:
		e.Unlock()
		runtime.Gosched()
		e.Lock()
	case e.options.Crowded || e.idle.turns%tightTurns == 0:
		e.idle.yields++
		goroutinesToo := e.idle.yields%yieldsPerSwitch == 0
		crowded := e.options.Crowded
		leave := crowded && e.balance.shortchanged(e.options.Share)
		e.Unlock()
		if goroutinesToo {
			runtime.Gosched()
		}
		switch {
		case leave:
			leaveCPU()
		case crowded:
			yieldCPU()
		default:
			yieldOrLeave()
		}
		e.Lock()
		return true
	default:
		e.admitContenders()
	}
	return false
}

// yieldOrLeave yields, and may leave a CPU that another poller turns out to
// share. Linux tends to wake a process on its waker's CPU, and takes
// milliseconds to part them. Each leaves by chance, or both would together.
func yieldOrLeave() {
	const alone, anotherPoller = 3 * time.Microsecond, 100 * time.Microsecond
	before := time.Since(epoch)
	yieldCPU()
	if took := time.Since(epoch) - before; took > alone && took < anotherPoller && rand.N(4) == 0 {
		leaveCPU()
	}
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
