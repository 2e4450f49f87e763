// Package onesided is what OpenSHMEM and MPI's windows both do with registered
// regions: it follows the operations that a carrier has been given, and waits for
// stores that wake nobody.
package onesided

import (
	"cmp"
	"slices"

	"github.com/gomca/gomca/internal/queue"
	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/rma"
)

// These bound a stream's unfinished operations, and so the memory that they take
// here and at their targets.
const (
	maxUnfinished = 4096
	maxScratch    = 4 << 20
)

// Stream is a carrier's context, with the operations that it has yet to complete.
// Its methods need the engine locked, and those that wait let go of it meanwhile.
type Stream struct {
	process    *core.Process
	context    rma.Context
	spare      queue.Pool[Operation]
	unfinished queue.FIFO[*Operation] // oldest first
	retired    uint64                 // how many have left that queue
	scratch    int                    // the bytes that those in it hold
	err        error                  // the first of their failures that nobody has been told
}

// NewStream needs no lock.
func NewStream(p *core.Process, context rma.Context) *Stream {
	return &Stream{process: p, context: context}
}

// Close closes the context. Call it unlocked, after a quiet.
func (s *Stream) Close() error { return s.context.Close() }

// Operation is a request of a stream's. It is pooled.
type Operation struct {
	rma.Request
	// Scratch is the operation's own memory, which begins empty.
	Scratch []byte
	// Into, if it has any memory, takes Result at the offset At when the operation completes.
	Into mca.Buffer
	At   int
	// Group, if not nil, counts the operation among its own.
	Group *Group

	// As a condition, an operation waits until its stream has retired so many.
	stream *Stream
	until  uint64
}

// Reserve returns n more bytes of Scratch. It may move those before.
func (op *Operation) Reserve(n int) []byte {
	used := len(op.Scratch)
	op.Scratch = slices.Grow(op.Scratch, n)[:used+n]
	return op.Scratch[used:]
}

// New returns an operation for Start or Do.
func (s *Stream) New(r rma.Request) *Operation {
	op := s.spare.Get()
	op.Request, op.Scratch = r, op.Scratch[:0]
	return op
}

func (s *Stream) release(op *Operation) {
	op.Data, op.Result, op.Into, op.Group = nil, nil, mca.Buffer{}, nil
	s.spare.Put(op)
}

// Do waits for an operation that has neither Into nor Group. Its Scratch stays as
// it is until the next New, or until the lock is let go.
func (s *Stream) Do(op *Operation) error {
	if err := s.process.Err(); err != nil {
		return err
	}
	s.context.Post(&op.Request)
	if err := s.process.Engine.Wait(&op.Completion); err != nil {
		return err // the carrier may still hold op, so it is not reused
	}
	s.release(op)
	return op.Completion.Err
}

// Start begins an operation. It waits only while too many are unfinished.
func (s *Stream) Start(op *Operation) error {
	if err := s.process.Err(); err != nil {
		return err
	}
	if op.Group != nil {
		op.Group.unfinished++
	}
	if op.Group != nil || op.Into.Bytes != nil {
		op.Completion.Then = op
	}
	s.context.Post(&op.Request)
	if op.Completion.Done() {
		s.release(op)
		return op.Completion.Err
	}
	s.unfinished.Push(op)
	s.scratch += len(op.Scratch)
	if s.unfinished.Len() < maxUnfinished && s.scratch < maxScratch {
		return nil
	}
	return s.finish((s.unfinished.Len() + 1) / 2)
}

// Completed delivers the result.
func (op *Operation) Completed() {
	if op.Into.Bytes != nil && op.Completion.Err == nil {
		op.Into.Write(op.Result, op.At)
	}
	if op.Group != nil {
		op.Group.Done(op.Completion.Err)
	}
}

// Finish waits for the operations that have begun, and returns the first failure among them.
func (s *Stream) Finish() error { return s.finish(s.unfinished.Len()) }

// finish waits for the oldest n operations.
func (s *Stream) finish(n int) error {
	if n > 0 {
		op := s.spare.Get()
		op.stream, op.until = s, s.retired+uint64(n)
		err := s.process.Engine.WaitUntil(op)
		s.spare.Put(op)
		if err != nil {
			return err
		}
	}
	err := s.err
	s.err = nil
	return err
}

// Met retires what has completed.
func (op *Operation) Met() bool {
	s := op.stream
	for s.retired < op.until && (*s.unfinished.Front()).Completion.Done() {
		oldest := s.unfinished.Pop()
		s.err = cmp.Or(s.err, oldest.Completion.Err)
		s.scratch -= len(oldest.Scratch)
		s.release(oldest)
		s.retired++
	}
	return s.retired >= op.until
}

// Settle is an [rma.Fence] or an [rma.Quiet] that covers all that has begun.
func (s *Stream) Settle(kind rma.Op) error {
	failure := s.Finish()
	return cmp.Or(failure, s.Do(s.New(rma.Request{Op: kind})))
}

// Group ends a request with the last of some operations.
type Group struct {
	task       core.Task
	unfinished int
	err        error
}

// NewGroup returns a group that lasts until its maker, too, has called Done.
func (s *Stream) NewGroup() (*Group, core.Request) {
	g := &Group{task: s.process.NewTask(), unfinished: 1}
	return g, g.task.Request()
}

// Done counts one part as ended.
func (g *Group) Done(err error) {
	g.err = cmp.Or(g.err, err)
	g.unfinished--
	if g.unfinished == 0 {
		g.task.End(g.err)
	}
}
