package core

import (
	"cmp"
	"context"

	"github.com/gomca/gomca/mca/pml"
	"github.com/gomca/gomca/mca/progress"
)

// engine is nil for the zero request, and for one that failed before it began.
func (r Request) engine() *progress.Engine {
	if r.op == nil || r.op.process == nil {
		return nil
	}
	return r.op.process.Engine
}

// ready reports whether Wait would return at once. It needs the lock, if the
// request has an engine.
func (r Request) ready() bool {
	op := r.op
	return op == nil || op.process == nil || op.generation != r.generation || op.Completion.Done() || op.awaited || op.process.Engine.Err() != nil ||
		op.interrupted()
}

// Test is a Wait that gives up, and leaves the request as it was, if the
// operation has not ended.
func (r Request) Test() (status Status, ended bool, err error) {
	engine := r.engine()
	if engine == nil {
		status, err = r.Wait()
		return status, true, err
	}
	engine.Lock()
	defer engine.Unlock()
	if !r.ready() {
		engine.Poll()
		if !r.ready() {
			return emptyStatus, false, nil
		}
	}
	status, err = r.await()
	return status, true, err
}

// Peek is a Test that never uses up the request.
func (r Request) Peek() (status Status, ended bool, err error) {
	engine := r.engine()
	if engine == nil {
		return r.Test()
	}
	engine.Lock()
	defer engine.Unlock()
	if !r.op.Completion.Done() {
		engine.Poll()
	}
	switch {
	case r.usedUp():
		return emptyStatus, true, errEnded
	case r.op.Completion.Done():
		status, err = r.op.outcome()
		return status, true, cmp.Or(r.op.noteSeen(), err)
	case r.op.interrupted():
		return emptyStatus, true, r.op.interruption()
	}
	return emptyStatus, engine.Err() != nil, r.op.process.Err()
}

// WaitContext is a Wait that gives up when ctx ends, and then leaves the request
// as it was.
func (r Request) WaitContext(ctx context.Context) (Status, error) {
	if err := AwaitAll(ctx, []Request{r}); err != nil {
		return emptyStatus, err
	}
	return r.Wait()
}

// Cancel withdraws the operation, if nothing has matched it. The request must
// still be waited for, and its status tells whether it was cancelled.
func (r Request) Cancel() error {
	engine := r.engine()
	if engine == nil {
		return nil
	}
	engine.Lock()
	defer engine.Unlock()
	if r.usedUp() {
		return errEnded
	}
	r.op.cancel()
	r.cancelCopy()
	return nil
}

func (op *operation) cancel() {
	if op.comm != nil && op.Op != pml.RecvClaimed && !op.Completion.Done() && op.process.Engine.Err() == nil {
		op.process.pml.Cancel(&op.Request)
	}
}
