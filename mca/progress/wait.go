package progress

import (
	"slices"
	"time"
)

// Completion marks the end of an operation. The zero value is unfinished.
type Completion struct {
	done bool
	// Then, if set, is told of the completion, and cleared. A goroutine that waits
	// for the completion uses it too, so set it or wait, not both.
	Then Listener
	// Err, once the operation has ended, is why it failed, or nil.
	Err error
}

// Listener is told of a completion, with the engine locked and possibly from
// inside a source's Poll, so it should only take note.
type Listener interface{ Completed() }

// Condition is something to wait for that no [Completion] marks. Met is called
// with the engine locked, from any goroutine, after every poll. Whoever changes
// the answer from another process must also wake this one.
type Condition interface{ Met() bool }

// When makes a Condition of a function.
type When func() bool

// Met calls the function.
func (f When) Met() bool { return f() }

// never is the goal of a poller that has none. It is only read.
var never Completion

// Finished returns a completion that is done already.
func Finished() Completion { return Completion{done: true} }

// Done reports whether the operation has ended.
func (c *Completion) Done() bool { return c.done }

// Complete ends an operation.
func (e *Engine) Complete(c *Completion) {
	c.done = true
	if then := c.Then; then != nil {
		c.Then = nil
		then.Completed()
	}
}

// Abandon ends an operation that has failed alone. Nothing may use its buffer any more.
func (e *Engine) Abandon(c *Completion, cause error) {
	c.Err = cause
	e.Complete(c)
}

// Wait returns once c is complete, or with the engine's failure; the operation's own
// is c.Err. It lets go of the lock meanwhile. One goroutine at a time may wait for a completion.
func (e *Engine) Wait(c *Completion) error {
	if c.done {
		return nil
	}
	return e.wait(c, nil)
}

// WaitUntil is like Wait, for a condition.
func (e *Engine) WaitUntil(c Condition) error {
	if c.Met() {
		return nil
	}
	return e.wait(&never, c)
}

// WaitAtMost is a WaitUntil that also ends, without an error, after limit.
func (e *Engine) WaitAtMost(limit time.Duration, met When) error {
	deadline := time.Now().Add(limit)
	defer time.AfterFunc(limit, e.Kick).Stop()
	return e.WaitUntil(When(func() bool { return met() || time.Now().After(deadline) }))
}

func (e *Engine) wait(goal *Completion, cond Condition) error {
	e.calls++
	if e.polling {
		e.awaited = true
	} else if e.spin(goal, cond) {
		if len(e.parked) > 0 {
			e.requestPoll()
		} else if e.clock.since != 0 {
			e.stopClock()
		}
		return nil
	}
	return e.waitParked(goal, cond)
}

func (e *Engine) waitParked(goal *Completion, cond Condition) error {
	if e.clock.since == 0 {
		e.clock.since = time.Since(epoch)
	}
	defer e.stopClock()
	for !goal.done && (cond == nil || !cond.Met()) {
		if e.err != nil {
			return e.err
		}
		e.park(goal, cond)
	}
	return nil
}

// spin polls until the wait is over, or it is time to sleep.
func (e *Engine) spin(goal *Completion, cond Condition) (over bool) {
	e.polling, e.goal, e.idle = true, goal, backoff{spent: e.spunOut}
	e.spunOut = false
	for {
		work := e.Turn()
		over = goal.done || cond != nil && cond.Met()
		if over || !e.pause(work) {
			break
		}
	}
	e.polling, e.goal = false, &never
	return over
}

// parking holds the goroutines that wait while another polls.
type parking struct {
	parked   []*waiter
	watching []*waiter // those of the parked that wait for a condition
	spare    []*waiter
	woken    int // waiters that have been told to run, and have not yet
}

type waiter struct {
	engine *Engine
	index  int // in parked, or -1
	cond   Condition
	resume chan struct{}
}

func (e *Engine) park(goal *Completion, cond Condition) {
	var w *waiter
	if last := len(e.spare) - 1; last >= 0 {
		w, e.spare = e.spare[last], e.spare[:last]
	} else {
		w = &waiter{engine: e, resume: make(chan struct{}, 1)}
	}
	w.index, w.cond = len(e.parked), cond
	e.parked = append(e.parked, w)
	if cond != nil {
		e.watching = append(e.watching, w)
	} else {
		goal.Then = w
	}
	if !e.polling {
		e.requestPoll()
	}
	e.Unlock()
	<-w.resume
	e.Lock()
	e.woken--
	e.calls++
	if cond == nil {
		goal.Then = nil
	}
	w.cond = nil
	e.spare = append(e.spare, w)
}

// Completed resumes the waiter.
func (w *waiter) Completed() {
	if w.index < 0 {
		return
	}
	e := w.engine
	last := e.parked[len(e.parked)-1]
	e.parked[w.index], last.index = last, w.index
	e.parked, w.index = e.parked[:len(e.parked)-1], -1
	e.woken++
	w.resume <- struct{}{}
}

func (e *Engine) wakeSatisfied() int {
	before := len(e.watching)
	e.watching = slices.DeleteFunc(e.watching, func(w *waiter) bool {
		met := w.cond.Met()
		if met {
			w.Completed()
		}
		return met
	})
	return before - len(e.watching)
}

func (e *Engine) wakeAll() {
	e.watching = nil
	for len(e.parked) > 0 {
		e.parked[0].Completed()
	}
}
