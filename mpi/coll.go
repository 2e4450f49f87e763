package mpi

//go:generate go run ../internal/objects/coll/gen

import (
	"fmt"
	"sync"

	"github.com/gomca/gomca/internal/elem"
	"github.com/gomca/gomca/internal/objects/coll"
	"github.com/gomca/gomca/mca"
)

// Root is the root that the root itself names in a collective of an
// intercommunicator. The other ranks of its side name [ProcNull], and those of
// the other side name its rank.
const Root = coll.Root

// Barrier returns once every rank has called it.
func (c *Comm) Barrier() error { return c.collective().Barrier() }

// Ibarrier is the non-blocking [Comm.Barrier].
func (c *Comm) Ibarrier() Request {
	return Request(c.collective().Begin(&coll.Call{Kind: coll.Barrier}))
}

// BarrierInit makes a persistent [Comm.Barrier].
func (c *Comm) BarrierInit() (*Persistent, error) { return c.prepare(&coll.Call{Kind: coll.Barrier}) }

func (c *Comm) collective() *coll.Comm { return c.inner().Collective() }

func (c *Comm) prepare(call *coll.Call) (*Persistent, error) {
	p, err := c.collective().Prepare(call)
	return (*Persistent)(p), err
}

func elementFault[T any]() error {
	if elem.Plain[T]() {
		return nil
	}
	return pointerError[T]()
}

// viewParts is the views of a w form, as package coll takes them.
type viewParts struct {
	send, recv []mca.Buffer
	fault      error
}

var spareParts = sync.Pool{New: func() any { return &viewParts{send: []mca.Buffer{}, recv: []mca.Buffer{}} }}

func borrowParts(send, recv []View) *viewParts {
	p := spareParts.Get().(*viewParts)
	p.send, p.recv = p.add(p.send, "send", send), p.add(p.recv, "recv", recv)
	return p
}

func (p *viewParts) add(parts []mca.Buffer, side string, views []View) []mca.Buffer {
	for i := range views {
		parts = append(parts, views[i].buffer)
		if views[i].err != nil && p.fault == nil {
			p.fault = fmt.Errorf("%s[%d]: %w", side, i, views[i].err)
		}
	}
	return parts
}

func (p *viewParts) giveBack() {
	clear(p.send)
	clear(p.recv)
	p.send, p.recv, p.fault = p.send[:0], p.recv[:0], nil
	spareParts.Put(p)
}
