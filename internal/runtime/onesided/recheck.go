package onesided

import (
	"time"

	"github.com/gomca/gomca/mca/progress"
)

const (
	shortestStep = 250 * time.Microsecond
	longestStep  = 50 * time.Millisecond
)

// Recheck ends the engine's sleep after a step that grows with the wait. It is a
// source of the engine's for as long as somebody waits for a store that may wake
// nobody: one through a direct pointer, or by a device.
type Recheck struct {
	timer *time.Timer
	step  time.Duration
	armed bool
}

// NewRecheck needs no lock.
func NewRecheck(engine *progress.Engine) *Recheck {
	r := &Recheck{timer: time.AfterFunc(time.Hour, engine.Kick), step: shortestStep}
	r.timer.Stop()
	return r
}

// Restart makes the steps short again, for a new wait.
func (r *Recheck) Restart() { r.step = shortestStep }

// Armed reports that the engine may be asleep.
func (r *Recheck) Armed() bool { return r.armed }

// Poll has no work.
func (*Recheck) Poll() int { return 0 }

// Arm sets the timer.
func (r *Recheck) Arm() bool {
	r.timer.Reset(r.step)
	r.step = min(r.step+r.step/4, longestStep)
	r.armed = true
	return true
}

// Disarm stops it.
func (r *Recheck) Disarm() {
	if r.armed {
		r.armed = false
		r.timer.Stop()
	}
}
