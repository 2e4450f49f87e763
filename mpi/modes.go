package mpi

import (
	"context"

	"github.com/gomca/gomca/internal/core"
)

// Ssend is a [Send] that returns only after a receive has matched the message.
func Ssend[T any](c *Comm, buf []T, dest, tag int) error { return ViewOf(buf).Ssend(c, dest, tag) }

// Bsend is a [Send] that never waits for the receive, because it sends a copy.
// It gives [ErrBuffer] if the room of [BufferAttach] is used up.
func Bsend[T any](c *Comm, buf []T, dest, tag int) error { return ViewOf(buf).Bsend(c, dest, tag) }

// Rsend is a [Send] whose receive is known to have been posted.
func Rsend[T any](c *Comm, buf []T, dest, tag int) error { return ViewOf(buf).Rsend(c, dest, tag) }

// Issend begins an [Ssend].
func Issend[T any](c *Comm, buf []T, dest, tag int) Request { return ViewOf(buf).Issend(c, dest, tag) }

// Ibsend begins a [Bsend].
func Ibsend[T any](c *Comm, buf []T, dest, tag int) Request { return ViewOf(buf).Ibsend(c, dest, tag) }

// Irsend begins an [Rsend].
func Irsend[T any](c *Comm, buf []T, dest, tag int) Request { return ViewOf(buf).Irsend(c, dest, tag) }

// SendInit prepares a [Send] of whatever buf holds at each start.
func SendInit[T any](c *Comm, buf []T, dest, tag int) (*Persistent, error) {
	return ViewOf(buf).SendInit(c, dest, tag)
}

// SsendInit prepares an [Ssend].
func SsendInit[T any](c *Comm, buf []T, dest, tag int) (*Persistent, error) {
	return ViewOf(buf).SsendInit(c, dest, tag)
}

// BsendInit prepares a [Bsend].
func BsendInit[T any](c *Comm, buf []T, dest, tag int) (*Persistent, error) {
	return ViewOf(buf).BsendInit(c, dest, tag)
}

// RsendInit prepares an [Rsend].
func RsendInit[T any](c *Comm, buf []T, dest, tag int) (*Persistent, error) {
	return ViewOf(buf).RsendInit(c, dest, tag)
}

// RecvInit prepares a [Recv].
func RecvInit[T any](c *Comm, buf []T, source, tag int) (*Persistent, error) {
	return ViewOf(buf).RecvInit(c, source, tag)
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

// BufferAutomatic, as the size of a buffer, sets no limit.
const BufferAutomatic = core.Automatic

// BufferAttach allows this process's buffered sends to hold that many bytes of
// messages at once. Memory is taken as they need it.
func BufferAttach(size int) error {
	p, err := joined()
	if err != nil {
		return err
	}
	return p.SendBuffer().Attach(size)
}

// BufferDetach undoes [BufferAttach], waits until the buffered messages have left,
// and returns the size.
func BufferDetach() (size int, err error) {
	p, err := joined()
	if err != nil {
		return 0, err
	}
	return p.SendBuffer().Detach()
}
