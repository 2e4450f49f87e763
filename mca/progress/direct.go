package progress

import (
	"sync/atomic"

	"github.com/gomca/gomca/mca/shm"
)

// A function whose name ends in Direct, here and in other packages, can run in a
// direct call: on a thread of a C program, with no goroutine, and with the engine locked
// throughout. So it does not allocate, park, or let go of the lock. It tries: where it
// would need more it returns false, in a state from which the general form carries on.
// Goroutines use these functions too. A test of the C library holds them to the rules.

// DirectSource is a source that a direct call can poll.
type DirectSource interface {
	// PollDirect does what it can of Poll, and tells no Listener. All is false if
	// it has left work that only Poll can do.
	PollDirect() (work int, all bool)
}

// heldDirectly is the value of the lock in a direct call.
const heldDirectly = 2

// LockDirect takes the lock if it is soon free, and nothing needs a goroutine's attention.
func (e *Engine) LockDirect() bool {
	if !atomic.CompareAndSwapUint64(&e.lock, 0, heldDirectly) && !e.contendDirect() {
		return false
	}
	if e.asleep {
		e.UnlockDirect()
		return false
	}
	e.stalled = false
	return true
}

// UnlockDirect undoes LockDirect.
func (e *Engine) UnlockDirect() { shm.Publish(&e.lock, 0) }

// InDirectCall reports whether the lock is held by way of LockDirect. It needs no lock.
func (e *Engine) InDirectCall() bool { return atomic.LoadUint64(&e.lock) == heldDirectly }

// CompleteDirect is the engine's Complete, for a completion whose Then is nil.
func (c *Completion) CompleteDirect() { c.done = true }

// beginPolls counts a call that polls, and reports whether it can do so directly.
// Now and then it cannot, so that a Turn looks at the descriptors.
func (e *Engine) beginPolls() bool {
	if len(e.direct) != len(e.sources) || e.err != nil || (e.turns+1)%descriptorTurns == 0 {
		return false
	}
	// A goroutine parks behind other waiters. That costs a thread of a C program too much.
	if (e.polling || len(e.parked)+e.woken > 0) && !e.InDirectCall() {
		return false
	}
	e.turns++
	e.calls++
	return true
}

// TurnDirect is a Turn. All is false if it has left something that was ready.
func (e *Engine) TurnDirect() (work int, all bool) { return e.turnDirect(false) }

// RepeatTurnDirect polls again, in a call whose TurnDirect has left nothing.
func (e *Engine) RepeatTurnDirect() (work int, all bool) { return e.turnDirect(true) }

func (e *Engine) turnDirect(repeated bool) (work int, all bool) {
	if !repeated && !e.beginPolls() {
		return 0, false
	}
	for _, s := range e.direct {
		more, all := s.PollDirect()
		if !all {
			return work, false
		}
		work += more
	}
	return work, true
}

// TryPollDirect is a TurnDirect for a caller that tests in a loop. It also returns
// false when it is time for a Poll, which gives way to others.
func (e *Engine) TryPollDirect() (work int, ok bool) {
	work, ok = e.TurnDirect()
	if !ok || work > 0 {
		return work, ok
	}
	if e.options.Crowded || (e.idle.turns+1)%tightTurns == 0 {
		return 0, false
	}
	e.idle.turns++
	return 0, true
}

// AwaitWorkDirect polls for a few microseconds at most, and reports whether a source had work.
func (e *Engine) AwaitWorkDirect() bool {
	if !e.beginPolls() {
		return false
	}
	for turns := e.directTurns(); turns > 0 && e.contenders.Load() == 0; turns-- {
		for _, s := range e.direct {
			if work, all := s.PollDirect(); work > 0 || !all {
				return all
			}
		}
	}
	e.stalled = true
	return false
}

// WaitDirect polls for a few microseconds at most, and reports whether c is complete.
// It gives up at once if anybody else wants the lock, or the CPU.
func (e *Engine) WaitDirect(c *Completion) bool { return c.done || e.spinDirect(c) }

func (e *Engine) spinDirect(goal *Completion) bool {
	if !e.beginPolls() {
		return false
	}
	pollersGoal := e.goal
	e.goal = goal
	e.stalled = true
spin:
	for turns := e.directTurns(); turns > 0 && e.contenders.Load() == 0; turns-- {
		for _, s := range e.direct {
			if _, all := s.PollDirect(); goal.done || !all {
				e.stalled = false
				break spin
			}
		}
	}
	e.goal = pollersGoal
	return goal.done
}

// directTurns bounds a direct wait, for which the start of a collection has to wait.
func (e *Engine) directTurns() int {
	if e.options.Crowded || e.options.Spin == 0 {
		return 1
	}
	return tightTurns
}
