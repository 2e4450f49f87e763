package mpi

import (
	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/internal/runtime/observe"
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
	defer observe.Begin().End()
	p, err := joined()
	if err != nil {
		return 0, err
	}
	return p.SendBuffer().Detach()
}
