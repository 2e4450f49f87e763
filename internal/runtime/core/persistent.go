package core

import (
	"fmt"
	"sync"

	"github.com/gomca/gomca/internal/runtime/observe"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/pml"
)

// Persistent is an operation that can be started many times, one after another.
// A nil one is safe to use, and gives errors.
type Persistent struct {
	mu      sync.Mutex
	begin   func() Request // nil once freed
	release func()
	last    Request
	// transfer, if set, takes the place of the rest, and needs only the engine's lock.
	transfer *transfer
	// partitioned does the same.
	partitioned *Partitioned
}

// NewPersistent returns an operation that begin starts. If release is not nil,
// Free calls it, perhaps before the last start has ended. Both are called with
// the engine unlocked.
func NewPersistent(begin func() Request, release func()) *Persistent {
	return &Persistent{begin: begin, release: release}
}

var (
	errNoPersistent = fmt.Errorf("%w: the persistent request is nil, or has been freed", ErrRequest)
	errStarted      = fmt.Errorf("%w: the last start of the persistent request has not been waited for", ErrRequest)
)

// Start begins the operation again.
func (p *Persistent) Start() Request {
	if p == nil {
		return Failed(errNoPersistent)
	}
	if p.transfer != nil {
		return p.transfer.start()
	}
	if p.partitioned != nil {
		return p.partitioned.Start()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.begin == nil:
		return Failed(errNoPersistent)
	case p.last.live():
		return Failed(errStarted)
	}
	p.last = p.begin()
	return p.last
}

// Free makes later starts fail. One that has begun goes on.
func (p *Persistent) Free() error {
	if p == nil {
		return errNoPersistent
	}
	if p.transfer != nil {
		return p.transfer.free()
	}
	if p.partitioned != nil {
		return p.partitioned.Free()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.begin == nil {
		return errNoPersistent
	}
	p.begin = nil
	if p.release != nil {
		p.release()
	}
	return nil
}

// live reports whether the request has yet to be used up.
func (r Request) live() bool {
	engine := r.engine()
	if engine == nil {
		return false
	}
	engine.Lock()
	defer engine.Unlock()
	return r.op.generation == r.generation
}

// transfer is a persistent send or receive. The pml is given the same request
// each time.
type transfer struct {
	comm     *Comm
	op       operation
	last     Request
	freed    bool
	declared observe.Declared
}

// Prepare is the persistent form of Do.
func (c *Comm) Prepare(kind pml.Op, buf mca.Buffer, unit, rank, tag int) (*Persistent, error) {
	if err := c.Check(kind, rank, tag); err != nil {
		return nil, err
	}
	t := &transfer{comm: c, declared: observe.Current().Declared()}
	t.op = operation{process: c.process, unit: unit, Request: pml.Request{Op: kind, Persistent: true, Buffer: buf}}
	c.engine.Lock()
	defer c.engine.Unlock()
	t.op.Envelope, _ = c.envelope(kind, rank, tag)
	c.operations++ // it may be started after the communicator has been freed
	c.process.persistent[&t.op] = true
	return &Persistent{transfer: t}, nil
}

func (t *transfer) start() Request {
	if observe.On {
		defer observe.Begin().Declare(t.declared).End()
	}
	c, op := t.comm, &t.op
	c.engine.Lock()
	defer c.engine.Unlock()
	switch {
	case t.freed:
		return Failed(errNoPersistent)
	case t.last.engine() != nil && t.last.op.generation == t.last.generation:
		return Failed(errStarted)
	case c.engine.Err() != nil:
		return Failed(c.process.Err())
	case c.halted != nil:
		t.last = c.newOperation().handle()
		c.engine.Abandon(&t.last.op.Completion, c.halted)
		c.process.loosen()
	case op.Op == pml.SendBuffered:
		t.last = c.sendBuffered(&op.Buffer, op.Envelope)
	case op.Op == pml.Send && op.Buffer.Layout == nil && op.Envelope.Peer >= 0 && c.pml.TrySend(op.Envelope, op.Buffer.Bytes):
		t.last = c.process.sentOperation().handle()
	default:
		op.comm = c
		c.operations++
		t.last = op.handle()
		c.post(op)
	}
	return t.last
}

func (t *transfer) free() error {
	t.comm.engine.Lock()
	defer t.comm.engine.Unlock()
	if t.freed {
		return errNoPersistent
	}
	t.freed = true
	t.comm.operations--
	delete(t.comm.process.persistent, &t.op)
	return nil
}
