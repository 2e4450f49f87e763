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

	// shortSpin bounds the polling that no waiter has asked for.
	shortSpin = 300 * time.Microsecond
	// A long wait yields only after longTurns, so that a message seldom finds it away.
	longWait  = 20 * time.Microsecond
	longTurns = 8 * tightTurns
	// networkInterval separates the turns that a long wait gives to Go's network poller.
	networkInterval = 250 * time.Microsecond

	// A yield that takes over soloYield has let in another thread.
	soloYield = 3 * time.Microsecond
	// A yield that takes timeSlice has let in a process that computes. After
	// maxSlices of those the poller knows that its CPU is not its own, and sleeps:
	// Linux runs a process that wakes sooner than one that has yielded.
	timeSlice = 500 * time.Microsecond
	maxSlices = 2
)

// backoff measures how long polling has been in vain.
type backoff struct {
	turns   uint
	yields  uint
	slices  uint
	since   time.Duration
	network time.Duration // when Go's network poller last had a turn, counted from since
	long    bool          // for over longWait
	spent   bool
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
		e.awaited = false
		return false
	}
	if e.giveWay() {
		e.checkClock()
	}
	return true
}

// checkClock follows a yield, and decides how polling goes on.
func (e *Engine) checkClock() {
	now := time.Since(epoch)
	if e.polling && e.clock.since == 0 {
		e.clock.since = now
	}
	idle := &e.idle
	if idle.since == 0 {
		idle.since = now
	}
	limit := e.options.Spin
	if !e.polling && !e.awaited || idle.slices >= maxSlices {
		limit = min(limit, shortSpin)
	}
	vain := now - idle.since
	idle.long, idle.spent = vain >= longWait, vain >= limit
	if !idle.spent && vain-idle.network >= networkInterval && !guest.Load() {
		idle.network = vain
		e.Unlock()
		e.network.visit()
		e.Lock()
	}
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
	case e.options.Crowded || e.idle.turns%tightTurns == 0 && (!e.idle.long || e.idle.turns%longTurns == 0):
		e.yield()
		return true
	default:
		e.admitContenders()
	}
	return false
}

func (e *Engine) yield() {
	e.idle.yields++
	goroutinesToo := e.idle.yields%yieldsPerSwitch == 0 && !guest.Load()
	crowded := e.options.Crowded
	leave := crowded && e.balance.shortchanged(e.options.Share)
	home, away := e.home.away(e.options.Home)
	e.Unlock()
	if goroutinesToo {
		runtime.Gosched()
	}
	var took time.Duration
	switch {
	case leave:
		leaveCPU()
	case away:
		moveTo(home)
	case crowded:
		yieldCPU()
	default:
		took = yieldOrLeave()
	}
	e.Lock()
	if took >= timeSlice {
		e.idle.slices++
	}
}

// yieldOrLeave yields, and may leave a CPU that another poller turns out to
// share. Linux tends to wake a process on its waker's CPU, and takes
// milliseconds to part them. Each leaves by chance, or both would together.
func yieldOrLeave() (took time.Duration) {
	const anotherPoller = 100 * time.Microsecond
	before := time.Since(epoch)
	yieldCPU()
	took = time.Since(epoch) - before
	if took > soloYield && took < anotherPoller && rand.N(4) == 0 {
		leaveCPU()
	}
	return took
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
			yieldToGoroutines() // the contender is not running
			break
		}
	}
	e.Lock()
}
