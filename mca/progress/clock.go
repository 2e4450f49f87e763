package progress

import "time"

// waitClock adds up the time in which some goroutine waits. It starts only when
// a waiter yields or parks, so that a short wait reads no clock.
type waitClock struct {
	since time.Duration // 0 while it stands
	total time.Duration
}

// stopClock follows a wait, during which the clock ran.
func (e *Engine) stopClock() {
	if !e.polling && len(e.parked) == 0 {
		e.clock = waitClock{total: e.Waited()}
	}
}

// Waited is the time for which at least one goroutine has waited, not counting
// the first few microseconds of each wait.
func (e *Engine) Waited() time.Duration {
	if e.clock.since == 0 {
		return e.clock.total
	}
	return e.clock.total + time.Since(epoch) - e.clock.since
}

// Waiting is how long it has been since no goroutine waited.
func (e *Engine) Waiting() time.Duration { return e.Waited() - e.clock.total }
