package core

import (
	"errors"
	"time"

	"github.com/gomca/gomca/internal/runtime/check"
)

// AtFinalize has check run once every rank is in Finalize, while all of them
// still make progress. It is called with the engine unlocked, and its error ends
// the job.
func (p *Process) AtFinalize(check func() error) {
	p.Engine.Lock()
	defer p.Engine.Unlock()
	p.checks = append(p.checks, check)
}

// Finalize waits until every rank has called it, and releases everything.
// Meanwhile the engine's helper finishes what this rank has begun.
func (p *Process) Finalize() error {
	if p.isFinalized() {
		return ErrFinalized
	}
	// After the first barrier every message has been posted, and after the second
	// every one that has a receive has arrived.
	for _, step := range []func() error{
		p.checkStep((*check.Checker).Arrive), p.finishFreedTasks, p.beginFinalize, p.meet, p.launcher.Barrier,
		p.checkStep((*check.Checker).StopReporting), p.runChecks, p.finishFreedReceives, p.launcher.Barrier,
		p.checkStep(p.finishChecker),
	} {
		if err := step(); err != nil {
			return err
		}
	}
	p.tellStats()
	close(p.finalized)
	p.OnLook(func() {}) // a last look must not meet the state of a later Process
	// A link that is still being made breaks when its other end closes, so none
	// closes until every rank has stopped taking that for a death.
	return errors.Join(p.launcher.Barrier(), p.closeStack(), p.Engine.Close(), p.neighbours.Close(), p.launcher.Close())
}

func (p *Process) beginFinalize() error {
	p.finalizing.Store(new(time.Now()))
	p.monitor.setLeaving(true, true)
	return nil
}

func (p *Process) runChecks() error {
	p.monitor.hurry() // other ranks may now ask, and wait for the answer
	p.Engine.Lock()
	checks := p.checks
	p.Engine.Unlock()
	for _, check := range checks {
		if err := check(); err != nil {
			p.Fail(err)
		}
	}
	return nil
}
