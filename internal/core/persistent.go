package core

import (
	"fmt"
	"sync"
)

// Persistent is an operation that can be started many times, one after another.
// A nil one is safe to use, and gives errors.
type Persistent struct {
	mu      sync.Mutex
	begin   func() Request // nil once freed
	release func()
	last    Request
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
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.begin == nil {
		return errNoPersistent
	}
	if p.begin = nil; p.release != nil {
		p.release()
	}
	return nil
}

// live reports whether the request has yet to be used up.
func (r Request) live() bool {
	if r.op == nil || r.op.process == nil {
		return false
	}
	engine := r.op.process.Engine
	engine.Lock()
	defer engine.Unlock()
	return r.op.generation == r.generation
}
