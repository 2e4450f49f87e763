package mpi

import (
	"context"

	"github.com/gomca/gomca/internal/elem"
	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/internal/runtime/observe"
	"github.com/gomca/gomca/internal/runtime/signature"
	"github.com/gomca/gomca/mca/pml"
)

const (
	// AnySource, as the source of a receive, matches every rank.
	AnySource = core.AnySource
	// AnyTag, as the tag of a receive, matches every tag.
	AnyTag = core.AnyTag
	// ProcNull is a rank with which every transfer succeeds at once, and moves nothing.
	ProcNull = core.ProcNull
	// MaxTag is the largest tag. The smallest is 0.
	MaxTag = pml.MaxTag
)

// Status describes a received message.
type Status struct {
	Source    int
	Tag       int
	Count     int // elements stored in the buffer
	Cancelled bool
}

// Send sends buf to dest, and returns when buf may be reused. For a large
// message that is only once dest has posted the receive.
func Send[T any](c *Comm, buf []T, dest, tag int) error {
	if !elem.Plain[T]() {
		return pointerError[T]()
	}
	if observe.On {
		return c.observedSend(elem.Bytes(buf), signature.Go[T]{}, dest, tag)
	}
	return c.core().Send(elem.Bytes(buf), dest, tag)
}

// Recv fills buf with the first message that matches source and tag. A longer
// message is used up, and gives [ErrTruncate].
func Recv[T any](c *Comm, buf []T, source, tag int) (Status, error) {
	if !elem.Plain[T]() {
		return Status{}, pointerError[T]()
	}
	if observe.On {
		return c.observedRecv(elem.Bytes(buf), signature.Go[T]{}, max(elem.Size[T](), 1), source, tag)
	}
	status, err := c.core().Recv(elem.Bytes(buf), max(elem.Size[T](), 1), source, tag)
	return Status(status), err
}

// Isend begins a [Send]. Leave buf unchanged until the request has been waited
// for, which is also where an error surfaces.
func Isend[T any](c *Comm, buf []T, dest, tag int) Request {
	if !elem.Plain[T]() {
		return Request(core.Failed(pointerError[T]()))
	}
	if observe.On {
		return c.observedIsend(elem.Bytes(buf), signature.Go[T]{}, dest, tag)
	}
	return Request(c.core().Isend(elem.Bytes(buf), dest, tag))
}

// Irecv begins a [Recv]. Leave buf alone until the request has been waited for,
// which is also where an error surfaces.
func Irecv[T any](c *Comm, buf []T, source, tag int) Request {
	if !elem.Plain[T]() {
		return Request(core.Failed(pointerError[T]()))
	}
	if observe.On {
		return c.observedIrecv(elem.Bytes(buf), signature.Go[T]{}, max(elem.Size[T](), 1), source, tag)
	}
	return Request(c.core().Irecv(elem.Bytes(buf), max(elem.Size[T](), 1), source, tag))
}

// RecvContext is a [Recv] that gives up, and returns the cause, if ctx ends before
// a message has matched. No message is lost, and buf is free on return.
func RecvContext[T any](ctx context.Context, c *Comm, buf []T, source, tag int) (Status, error) {
	return ViewOf(buf).RecvContext(ctx, c, source, tag)
}

// Sendrecv is a [Send] and a [Recv] at once, so that ranks in a ring do not wait
// for each other. The slices may be the same, at the cost of a copy.
func Sendrecv[S, R any](c *Comm, send []S, dest, sendTag int, recv []R, source, recvTag int) (Status, error) {
	return ViewOf(send).Sendrecv(c, dest, sendTag, ViewOf(recv), source, recvTag)
}

// Isendrecv begins a [Sendrecv].
func Isendrecv[S, R any](c *Comm, send []S, dest, sendTag int, recv []R, source, recvTag int) Request {
	return ViewOf(send).Isendrecv(c, dest, sendTag, ViewOf(recv), source, recvTag)
}
