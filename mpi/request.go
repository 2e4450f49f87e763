package mpi

import (
	"context"

	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/internal/runtime/observe"
)

// Request stands for an operation that has begun. Waiting for it uses it up: a
// second wait gives [ErrRequest]. The zero Request is MPI_REQUEST_NULL, which is
// always complete, with an empty status; cancelling or freeing it does nothing.
type Request core.Request

// Wait returns when the operation has ended.
func (r Request) Wait() (Status, error) {
	status, err := core.Request(r).Wait()
	return Status(status), err
}

// WaitContext is a Wait that gives up when ctx ends, and returns the cause. The
// operation then goes on and keeps its buffer, and the request is as it was.
func (r Request) WaitContext(ctx context.Context) (Status, error) {
	defer observe.Begin().End()
	status, err := core.Request(r).WaitContext(ctx)
	return Status(status), err
}

// Test is a Wait if the operation has ended, and otherwise does nothing.
func (r Request) Test() (status Status, ended bool, err error) {
	if observe.On {
		defer observe.Begin().End()
	}
	got, ended, err := core.Request(r).Test()
	return Status(got), ended, err
}

// GetStatus is a Test that does not use up the request.
func (r Request) GetStatus() (status Status, ended bool, err error) {
	defer observe.Begin().End()
	got, ended, err := core.Request(r).Peek()
	return Status(got), ended, err
}

// Cancel withdraws a receive that no message has matched, even while another
// goroutine waits for it. The request must still be waited for, and
// [Status.Cancelled] tells whether it was withdrawn. A send or a collective may
// go on regardless.
func (r Request) Cancel() error { return core.Request(r).Cancel() }

// Free uses up the request without waiting. The operation goes on and keeps its
// buffer, and its outcome is lost.
func (r Request) Free() error { return core.Request(r).Free() }

// WaitAll waits for every request, even if some fail, and returns the first
// error. To have the statuses, call Wait on each in any order.
//
//go:noinline
func WaitAll(reqs ...Request) error { // inlined, it would make reqs escape
	call := observe.Begin()
	err := core.WaitAll(reqs, nil)
	call.End()
	return err
}

// WaitAllContext is a WaitAll that gives up when ctx ends, and returns the cause.
// It has then used up no request.
func WaitAllContext(ctx context.Context, reqs ...Request) error {
	defer observe.Begin().End()
	if err := core.AwaitAll(ctx, reqs); err != nil {
		return err
	}
	return WaitAll(reqs...)
}

// TestAll is a WaitAll if every operation has ended, and otherwise does nothing.
func TestAll(reqs ...Request) (ended bool, err error) {
	if observe.On {
		defer observe.Begin().End()
	}
	if !core.PollAll(reqs) {
		return false, nil
	}
	return true, WaitAll(reqs...)
}

// WaitAny waits for one of the requests that are not zero, sets it to zero, and
// returns its index. If all are zero the index is [Undefined].
func WaitAny(reqs []Request) (index int, status Status, err error) {
	return WaitAnyContext(context.Background(), reqs)
}

// WaitAnyContext is a WaitAny that gives up when ctx ends, and returns
// [Undefined] and the cause.
func WaitAnyContext(ctx context.Context, reqs []Request) (index int, status Status, err error) {
	if observe.On {
		defer observe.Begin().End()
	}
	var ready [1]int
	if n, err := core.AwaitSome(ctx, reqs, ready[:]); n < 1 {
		return Undefined, emptyStatus, err
	}
	status, err = take(&reqs[ready[0]])
	return ready[0], status, err
}

// TestAny is a WaitAny if that would return at once, and otherwise does nothing.
func TestAny(reqs []Request) (index int, status Status, ended bool, err error) {
	if observe.On {
		defer observe.Begin().End()
	}
	var ready [1]int
	if n := core.PollSome(reqs, ready[:]); n < 1 {
		return Undefined, emptyStatus, n < 0, nil
	}
	status, err = take(&reqs[ready[0]])
	return ready[0], status, true, err
}

var emptyStatus = Status{Source: AnySource, Tag: AnyTag}

func take(r *Request) (Status, error) {
	status, err := r.Wait()
	if err == nil || !core.Request(*r).Pending() {
		*r = Request{}
	}
	return status, err
}

// Outcome is how one of several requests ended.
type Outcome struct {
	Index  int
	Status Status
	Err    error
}

// WaitSome is a WaitAny that takes every request that has ended. It returns none
// if all are zero. Its error is the first of the outcomes'.
func WaitSome(reqs []Request) ([]Outcome, error) { return WaitSomeContext(context.Background(), reqs) }

// WaitSomeContext is a WaitSome that gives up when ctx ends, and returns the cause.
func WaitSomeContext(ctx context.Context, reqs []Request) ([]Outcome, error) {
	defer observe.Begin().End()
	ready := make([]int, len(reqs))
	n, err := core.AwaitSome(ctx, reqs, ready)
	if err != nil {
		return nil, err
	}
	return takeAll(reqs, ready[:max(n, 0)])
}

// TestSome is a WaitSome that returns at once, perhaps with no outcome.
func TestSome(reqs []Request) ([]Outcome, error) {
	defer observe.Begin().End()
	ready := make([]int, len(reqs))
	return takeAll(reqs, ready[:max(core.PollSome(reqs, ready), 0)])
}

func takeAll(reqs []Request, indices []int) (outcomes []Outcome, first error) {
	for _, i := range indices {
		status, err := take(&reqs[i])
		outcomes = append(outcomes, Outcome{i, status, err})
		if first == nil {
			first = err
		}
	}
	return outcomes, first
}
