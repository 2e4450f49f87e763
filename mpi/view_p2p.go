package mpi

import (
	"cmp"
	"context"

	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/internal/runtime/observe"
	"github.com/gomca/gomca/mca/pml"
)

func (v *View) do(c *Comm, kind pml.Op, rank, tag int) (Status, error) {
	if observe.On {
		defer observe.BeginMessage(v.elements, false).End()
	}
	if v.err != nil {
		return emptyStatus, v.err
	}
	status, err := c.core().Do(kind, v.buffer, max(v.unit, 1), rank, tag)
	return Status(status), err
}

func (v *View) send(c *Comm, kind pml.Op, dest, tag int) error {
	_, err := v.do(c, kind, dest, tag)
	return err
}

func (v *View) begin(c *Comm, kind pml.Op, rank, tag int) Request {
	if observe.On {
		defer observe.BeginMessage(v.elements, true).End()
	}
	if v.err != nil {
		return Request(core.Failed(v.err))
	}
	return Request(c.core().Begin(kind, v.buffer, max(v.unit, 1), rank, tag))
}

func (v *View) prepare(c *Comm, kind pml.Op, rank, tag int) (*Persistent, error) {
	defer observe.BeginMessage(v.elements, true).End()
	if v.err != nil {
		return nil, v.err
	}
	p, err := c.core().Prepare(kind, v.buffer, max(v.unit, 1), rank, tag)
	return (*Persistent)(p), err
}

// Send is [Send] of the view.
func (v View) Send(c *Comm, dest, tag int) error { return v.send(c, pml.Send, dest, tag) }

// Isend is [Isend] of the view.
func (v View) Isend(c *Comm, dest, tag int) Request { return v.begin(c, pml.Send, dest, tag) }

// SendInit is [SendInit] of the view.
func (v View) SendInit(c *Comm, dest, tag int) (*Persistent, error) {
	return v.prepare(c, pml.Send, dest, tag)
}

// Ssend is [Ssend] of the view.
func (v View) Ssend(c *Comm, dest, tag int) error { return v.send(c, pml.SendSync, dest, tag) }

// Issend is [Issend] of the view.
func (v View) Issend(c *Comm, dest, tag int) Request { return v.begin(c, pml.SendSync, dest, tag) }

// SsendInit is [SsendInit] of the view.
func (v View) SsendInit(c *Comm, dest, tag int) (*Persistent, error) {
	return v.prepare(c, pml.SendSync, dest, tag)
}

// Bsend is [Bsend] of the view.
func (v View) Bsend(c *Comm, dest, tag int) error { return v.send(c, pml.SendBuffered, dest, tag) }

// Ibsend is [Ibsend] of the view.
func (v View) Ibsend(c *Comm, dest, tag int) Request { return v.begin(c, pml.SendBuffered, dest, tag) }

// BsendInit is [BsendInit] of the view.
func (v View) BsendInit(c *Comm, dest, tag int) (*Persistent, error) {
	return v.prepare(c, pml.SendBuffered, dest, tag)
}

// Rsend is [Rsend] of the view.
func (v View) Rsend(c *Comm, dest, tag int) error { return v.send(c, pml.SendReady, dest, tag) }

// Irsend is [Irsend] of the view.
func (v View) Irsend(c *Comm, dest, tag int) Request { return v.begin(c, pml.SendReady, dest, tag) }

// RsendInit is [RsendInit] of the view.
func (v View) RsendInit(c *Comm, dest, tag int) (*Persistent, error) {
	return v.prepare(c, pml.SendReady, dest, tag)
}

// Recv is [Recv] into the view.
func (v View) Recv(c *Comm, source, tag int) (Status, error) { return v.do(c, pml.Recv, source, tag) }

// Irecv is [Irecv] into the view.
func (v View) Irecv(c *Comm, source, tag int) Request { return v.begin(c, pml.Recv, source, tag) }

// RecvInit is [RecvInit] into the view.
func (v View) RecvInit(c *Comm, source, tag int) (*Persistent, error) {
	return v.prepare(c, pml.Recv, source, tag)
}

// RecvContext is [RecvContext] into the view.
func (v View) RecvContext(ctx context.Context, c *Comm, source, tag int) (Status, error) {
	defer observe.BeginMessage(v.elements, false).End()
	if v.err != nil {
		return emptyStatus, v.err
	}
	status, err := c.core().RecvContext(ctx, v.buffer, max(v.unit, 1), source, tag)
	return Status(status), err
}

// Imrecv is [Imrecv] into the view.
func (v View) Imrecv(m *Message) Request {
	defer observe.BeginMessage(v.elements, true).End()
	if v.err != nil {
		return Request(core.Failed(v.err))
	}
	return Request((*core.Message)(m).Begin(v.buffer, max(v.unit, 1)))
}

// Sendrecv is [Sendrecv] from the view into recv. The two must view the same
// elements, or have none in common.
func (v View) Sendrecv(c *Comm, dest, sendTag int, recv View, source, recvTag int) (Status, error) {
	if observe.On {
		defer observe.Begin().Declare(observe.Declared{Send: v.elements, Recv: recv.elements}).End()
	}
	if err := cmp.Or(v.err, recv.err); err != nil {
		return emptyStatus, err
	}
	status, err := c.core().Sendrecv(v.exchange(dest, sendTag, &recv, source, recvTag))
	return Status(status), err
}

// Isendrecv begins a [View.Sendrecv].
func (v View) Isendrecv(c *Comm, dest, sendTag int, recv View, source, recvTag int) Request {
	defer observe.Begin().Declare(observe.Declared{Send: v.elements, Recv: recv.elements, Nonblocking: true}).End()
	if err := cmp.Or(v.err, recv.err); err != nil {
		return Request(core.Failed(err))
	}
	return Request(c.core().Isendrecv(v.exchange(dest, sendTag, &recv, source, recvTag)))
}

func (v *View) exchange(dest, sendTag int, recv *View, source, recvTag int) *core.Exchange {
	return &core.Exchange{
		Send: v.buffer, Dest: dest, SendTag: sendTag, Recv: recv.buffer, Unit: max(recv.unit, 1), Source: source, RecvTag: recvTag,
	}
}
