package progress

import (
	"sync/atomic"
	"time"
)

// A blocking direct call polls for a few microseconds. If that was in vain it lets go of
// the lock, perhaps of the CPU, and is tried again. So it waits as a goroutine would, without
// the cost of becoming one, until the wait calls for a move to another CPU or for sleep.

const (
	// maxSlowYields in a row have let in another poller, or a process that computes.
	maxSlowYields = 3
	// Threads that take turns on two ranks' CPUs can keep missing their partners. So one
	// wait in lingerOdds, by the clock's low digits, stays until its partner has had a turn.
	lingerOdds = 8
	// A direct call that wants the lock yields once in lockSpins looks, lockYields times at most.
	lockSpins, lockYields = 256, 64
)

// directWaits is what the engine knows of the blocking direct calls.
type directWaits struct {
	stalled      bool // the present call waits for something that has not come
	spunOut      bool // one has used up the spin of the wait that carries it on
	amongThreads bool // as for the last call that paused
}

// DirectWait is the state of one blocking direct call. Its zero value comes before the first try.
type DirectWait struct {
	tries        uint
	slowYields   uint
	amongThreads bool // others of the program have made calls meanwhile
	lingers      bool // it keeps the CPU for longWait
	since        time.Duration
	counted      time.Duration // the engine's clock has the wait up to here
}

// StallDirect says that the direct call fails only because what it waits for has not come.
func (e *Engine) StallDirect() { e.stalled = true }

// PauseDirect follows a direct call that has failed. It returns true, with the engine
// locked anew, if the call should be tried again. Otherwise it has unlocked the engine.
func (e *Engine) PauseDirect(w *DirectWait) (again bool) {
	if !e.stalled {
		e.UnlockDirect()
		return false
	}
	now := time.Since(epoch)
	again, yields := e.planPause(w, now)
	calls := e.calls
	e.UnlockDirect()
	if !again {
		return false
	}
	resumed := now
	if yields {
		yieldCPU()
		resumed = time.Since(epoch)
	}
	if !e.LockDirect() {
		return false
	}
	if e.clock.since == 0 {
		e.clock.total += resumed - w.counted
	}
	w.counted = resumed
	e.turns-- // a repeated try is no new call
	w.amongThreads = w.amongThreads || e.calls != calls
	e.amongThreads = w.amongThreads
	switch took := resumed - now; {
	case w.amongThreads || !yields:
	case took >= timeSlice:
		w.slowYields = maxSlowYields
	case took > soloYield:
		w.slowYields++
	default:
		w.slowYields = 0
	}
	return true
}

func (e *Engine) planPause(w *DirectWait, now time.Duration) (again, yields bool) {
	if w.tries == 0 {
		w.since, w.counted = now, now
		w.lingers = e.amongThreads && now/8%lingerOdds == 0
	}
	w.tries++
	vain := now - w.since
	e.spunOut = vain >= e.options.Spin
	switch {
	case e.spunOut:
		return false, false
	case e.options.Crowded:
		return e.options.Share == 0 && !e.home.look(e.options.Home), true
	case w.lingers && vain < longWait:
		return true, false
	case w.amongThreads || e.contenders.Load() > 0:
		return true, true
	}
	return w.slowYields < maxSlowYields, vain < longWait || w.tries%(longTurns/tightTurns) == 0
}

// contendDirect waits a little for the lock, whose holder may have lost its CPU.
func (e *Engine) contendDirect() (locked bool) {
	e.contenders.Add(1)
	for looks := 1; looks < lockSpins*lockYields && !locked; looks++ {
		if looks%lockSpins == 0 {
			yieldCPU()
		}
		locked = atomic.LoadUint64(&e.lock) == 0 && atomic.CompareAndSwapUint64(&e.lock, 0, heldDirectly)
	}
	e.contenders.Add(-1)
	return locked
}
