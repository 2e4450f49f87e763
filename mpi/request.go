package mpi

import "github.com/gomca/gomca/internal/core"

// Request stands for an operation that has begun. Waiting for it uses it up: a
// second wait gives [ErrRequest]. The zero Request is MPI_REQUEST_NULL, which is
// always complete, with an empty status.
type Request core.Request

// Wait returns when the operation has ended.
func (r Request) Wait() (Status, error) {
	status, err := core.Request(r).Wait()
	return Status(status), err
}

// WaitAll waits for every request, even if some fail, and returns the first error.
//
//go:noinline
func WaitAll(reqs ...Request) error {
	return core.WaitAll(reqs, nil) // inlined into the caller, this would move reqs to the heap
}
