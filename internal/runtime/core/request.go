package core

import (
	"cmp"
	"fmt"

	"github.com/gomca/gomca/internal/runtime/observe"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/pml"
	"github.com/gomca/gomca/mca/progress"
)

// Status describes a received message.
type Status struct {
	Source    int
	Tag       int
	Count     int
	Cancelled bool
}

// emptyStatus is what MPI gives for a send, or for no operation.
var emptyStatus = Status{Source: AnySource, Tag: AnyTag}

// Request names an operation. The zero Request names none.
type Request struct {
	op         *operation
	generation uint64 // differs from the operation's once that has been reused
}

// Handle is Request, or another package's name for it.
type Handle interface {
	~struct {
		op         *operation
		generation uint64
	}
}

// operation is reused. Its fields need the engine's lock, apart from process.
type operation struct {
	generation uint64
	process    *Process   // nil for a call that failed before it found one
	next       *operation // in a list of spares
	sent       bool       // it only ever stands for a send that ended at once
	awaited    bool
	named      bool // the call that waits was given a Request, which another goroutine can cancel
	pml.Request
	comm  *Comm // nil unless it is a message's, and in use
	unit  int
	half  *operation // the receive of an unfinished Isendrecv
	older *operation // in the list from Process.newest
}

func (p *Process) newOperation() *operation {
	op := p.spare
	if op == nil {
		op = &operation{process: p, older: p.newest}
		p.newest = op
		return op
	}
	p.spare = op.next
	return op
}

func (c *Comm) newOperation() *operation {
	op := c.process.newOperation()
	op.comm = c
	c.operations++
	return op
}

// sentOperation returns a complete send, which is there only so that a second
// wait can be told from the first.
func (p *Process) sentOperation() *operation {
	op := p.spareSent
	if op == nil {
		return &operation{process: p, sent: true, Request: pml.Request{Completion: progress.Finished()}}
	}
	p.spareSent = op.next
	return op
}

func (op *operation) handle() Request { return Request{op, op.generation} }

// Failed returns a request that has ended with err.
func Failed(err error) Request {
	op := new(operation)
	op.Completion.Err = err
	return Request{op: op}
}

// Refusal is the error of a request that [Failed] made, and otherwise nil.
func (r Request) Refusal() error {
	if r.op == nil || r.op.process != nil {
		return nil
	}
	return r.op.Completion.Err
}

// await waits for the operation, and ends it.
func (op *operation) await() (Status, error) {
	if !op.Completion.Done() {
		if err := op.wait(); err != nil {
			return emptyStatus, err // the pml may still hold it, so it is not reused
		}
	}
	status, err := op.outcome()
	op.release()
	return status, err
}

func (op *operation) outcome() (Status, error) {
	if op.flawless() {
		return op.status(), nil
	}
	if op.Completion.Err == nil && op.Status.Matched {
		return op.received()
	}
	if op.outranWithdrawal() {
		return op.received()
	}
	return op.unmatched(), op.Completion.Err
}

// unmatched is the status of an operation that found no message.
func (op *operation) unmatched() Status {
	if op.Completion.Err == nil && !op.Op.Sends() && op.Envelope.Peer == ProcNull {
		return Status{Source: ProcNull, Tag: AnyTag}
	}
	if op.comm == nil { // a task, which may have counted something
		return Status{Source: AnySource, Tag: AnyTag, Count: op.Status.Size}
	}
	return Status{Source: AnySource, Tag: AnyTag, Cancelled: op.Status.Cancelled && op.Completion.Err == nil}
}

func (op *operation) wait() error {
	if op.process.Engine.WaitDirect(&op.Completion) {
		op.named = false
		return nil
	}
	if op.Envelope.Peer == AnySource && op.process.Engine.SurvivesPeers() {
		if err := op.waitForAnySource(); err != nil {
			return err
		}
	}
	op.awaited = true
	since, blocked := op.process.beginWait(), op.process.block(1, op)
	err := op.process.Engine.Wait(&op.Completion)
	blocked.Unblock()
	if observe.On {
		op.noteWait(since)
	}
	op.awaited, op.named = false, false
	if err != nil {
		return failure(err)
	}
	return nil
}

// flawless reports, cheaply, that the operation has ended without an error. It
// may say false of one that has.
func (op *operation) flawless() bool {
	if op.sent {
		return true
	}
	size, room := op.Status.Size, len(op.Buffer.Bytes)
	return op.Completion.Done() && op.Completion.Err == nil && !op.awaited &&
		(op.Op.Sends() || op.Buffer.Layout == nil && (size == room || size < room && op.unit == 1))
}

// status is that of an operation which has ended, as if the message fitted.
func (op *operation) status() Status {
	got := &op.Status
	if !got.Matched {
		return op.unmatched()
	}
	count := got.Size
	if op.unit != 1 {
		count /= op.unit
	}
	return Status{Source: op.comm.rankOf(got.Peer), Tag: int(got.Tag), Count: count}
}

func (op *operation) received() (Status, error) {
	got, status := &op.Status, op.status()
	room := op.Buffer.Size()
	status.Count = min(got.Size, room) / op.unit
	switch {
	case got.Size > room:
		return status, fmt.Errorf("%w: rank %d sent %d bytes with tag %d, and the buffer holds %d",
			ErrTruncate, status.Source, got.Size, status.Tag, room)
	case status.Count*op.unit != got.Size:
		return status, partialElement(status, got.Size, op.unit)
	}
	return status, nil
}

func partialElement(status Status, size, unit int) error {
	return fmt.Errorf("%w: rank %d sent %d bytes with tag %d, which is no whole number of %d-byte elements",
		ErrType, status.Source, size, status.Tag, unit)
}

func (op *operation) release() {
	p := op.process
	op.generation++
	if op.sent {
		op.next, p.spareSent = p.spareSent, op
		return
	}
	if op.comm != nil {
		op.comm.operations--
	}
	// One statement each: a multiple assignment would copy through the stack.
	op.Completion = progress.Completion{}
	op.Status = pml.Status{}
	op.comm = nil
	if !op.Persistent {
		op.Buffer = mca.Buffer{}
		op.next, p.spare = p.spare, op
	}
}

var (
	errEnded   = fmt.Errorf("%w: it has already been waited for, or freed", ErrRequest)
	errAwaited = fmt.Errorf("%w: another goroutine is waiting for it", ErrRequest)
)

// await is Wait with the lock held.
func (r Request) await() (Status, error) {
	if r.op.generation != r.generation || r.op.awaited {
		return emptyStatus, r.misuse()
	}
	r.op.named = !r.op.Completion.Done()
	if observe.On {
		return r.op.awaitChecked()
	}
	return r.op.await()
}

// usedUp reports whether the request has been waited for or freed.
func (r Request) usedUp() bool {
	return r.op.generation != r.generation || r.op.Completion.Then == progress.Listener(r.op)
}

// misuse says why the request cannot be waited for, or is nil.
func (r Request) misuse() error {
	switch {
	case r.usedUp():
		return errEnded
	case r.op.awaited:
		return errAwaited
	}
	return nil
}

// Wait returns when the operation has ended, and uses up the request.
func (r Request) Wait() (Status, error) {
	if r.op == nil {
		return emptyStatus, nil
	}
	if r.op.process == nil {
		return emptyStatus, r.op.Completion.Err
	}
	engine, call := r.op.process.Engine, observe.Begin()
	engine.Lock()
	status, err := r.await()
	engine.Unlock()
	call.End()
	return status, err
}

// WaitAll waits for every request, and returns the first error. If statuses is
// not nil it takes the status of each.
func WaitAll[H Handle](handles []H, statuses []Status) (first error) {
	var engine *progress.Engine
	if len(handles) > 1 {
		// Most often the last ends last, and a wait for it takes all in one go.
		if r := Request(handles[len(handles)-1]); r.op != nil && r.op.process != nil {
			engine = r.op.process.Engine
			engine.Lock()
			if r.op.generation == r.generation && !r.op.awaited && !r.op.Completion.Done() {
				r.op.named = true
				_ = r.op.wait() // a failure lasts, and is met again below
			}
		}
	}
	for i := 0; i < len(handles); i++ {
		if engine != nil && statuses == nil && !observe.On {
			i += releaseFlawless(handles[i:])
			if i == len(handles) {
				break
			}
		}
		var status Status
		var err error
		if r := Request(handles[i]); r.op == nil || r.op.process == nil {
			status, err = r.Wait()
		} else {
			if engine == nil {
				engine = r.op.process.Engine
				engine.Lock()
			}
			status, err = r.await()
		}
		if err != nil {
			first = cmp.Or(first, fmt.Errorf("request %d: %w", i, err))
		}
		if statuses != nil {
			statuses[i] = status
		}
	}
	if engine != nil {
		engine.Unlock()
	}
	return first
}

// releaseFlawless uses up requests until it meets one that may need more, and
// returns their number. Having no calls, its loop stays in registers.
func releaseFlawless[H Handle](handles []H) int {
	for i, h := range handles {
		r := Request(h)
		if r.op == nil || r.op.generation != r.generation || !r.op.flawless() {
			return i
		}
		r.op.release()
	}
	return len(handles)
}
