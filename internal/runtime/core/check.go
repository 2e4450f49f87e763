package core

import (
	"errors"

	"github.com/gomca/gomca/internal/runtime/builtin/mpiparams"
	"github.com/gomca/gomca/internal/runtime/check"
	"github.com/gomca/gomca/internal/runtime/inquiry"
	"github.com/gomca/gomca/mca/pml"
)

// startChecker comes before the first communicator.
func (p *Process) startChecker() error {
	if !mpiparams.Check(p.Settings) {
		return nil
	}
	if mpiparams.Survives(p.Settings) {
		return errors.New("--check (mpi_check) cannot follow a job that outlives its ranks: leave out --with-ft (mpi_ft_enable)")
	}
	p.checker = check.Start(check.Rank{
		Rank: p.Rank(), Size: p.Size(), Engine: p.Engine, PML: p.pml, Control: p.Stack.PML,
		ContextName: p.ContextName, Threads: activeThreads,
	})
	p.pml = p.checker.PML()
	return nil
}

// Checker is nil unless the job runs under --check.
func (p *Process) Checker() *check.Checker { return p.checker }

// SetChecked has the checker follow the communicator's messages. All its ranks call it, before its first use.
func (c *Comm) SetChecked() { c.checked = true }

// HostThreads counts the threads of a program in another language. Its interface sets it.
var HostThreads func() int

func activeThreads() int {
	switch Threads(threads.Load()) {
	case OneThread:
		return 1
	case ManyThreads:
		return HostThreads()
	}
	return inquiry.ActiveGoroutines()
}

// checkedHandle is a request as the checker sees it.
type checkedHandle Request

func (h checkedHandle) Pending() bool { return !Request(h).usedUp() }

// track has the checker follow an operation that is no message. It cannot end before one of parts has, if there are any.
func (op *operation) track(parts ...*pml.Request) {
	if checker := op.process.checker; checker != nil {
		checker.Track(&op.Request, checkedHandle(op.handle()), parts...)
	}
}

// trackFlush is track for a task that waits for buffered sends.
func (op *operation) trackFlush() {
	if checker := op.process.checker; checker != nil {
		op.track(checker.BufferedSends()...)
	}
}

// Untrack is for a task that nobody will wait for.
func (t Task) Untrack() {
	if checker := t.op.process.checker; checker != nil {
		checker.Forget(t.Key())
	}
}

// Key names the task to the checker.
func (t Task) Key() *pml.Request { return &t.op.Request }

// noteSeen is for a request that the program is about to learn the end of. It returns the error of a mistake.
func (op *operation) noteSeen() error {
	if op.process.checker == nil || !op.Completion.Done() {
		return nil
	}
	op.process.checker.Seen(&op.Request)
	return op.process.Err()
}

// awaitChecked is await, for an operation that the program has a request for.
func (op *operation) awaitChecked() (Status, error) {
	if !op.Completion.Done() {
		if err := op.wait(); err != nil {
			return emptyStatus, err
		}
	}
	if err := op.noteSeen(); err != nil {
		return emptyStatus, err
	}
	return op.await()
}

// block tells the checker, if there is one, of a wait until enough of ops have ended.
func (p *Process) block(enough int, ops ...*operation) *check.Wait {
	if p.checker == nil {
		return nil
	}
	keys := make([]*pml.Request, len(ops))
	for i, op := range ops {
		keys[i] = &op.Request
	}
	return p.checker.Block(enough, keys...)
}

// checkStep makes a step of Finalize that does nothing without a checker.
func (p *Process) checkStep(step func(*check.Checker) error) func() error {
	return func() error {
		if p.checker == nil {
			return nil
		}
		if err := step(p.checker); err != nil {
			p.Fail(err)
		}
		return nil
	}
}

func (p *Process) finishChecker(checker *check.Checker) error {
	return checker.Finish(p.launcher.Allgather)
}

// checkerFollows reports that a wait in vain is left to the checker, which names the calls.
func (p *Process) checkerFollows() bool { return p.checker != nil && p.checker.Follows() }

// dataSize leaves the checker's header out of a message's size.
func (p *Process) dataSize(size int) int {
	if p.checker == nil {
		return size
	}
	return check.DataSize(size)
}
