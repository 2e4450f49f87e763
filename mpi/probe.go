package mpi

import (
	"context"

	"github.com/gomca/gomca/internal/elem"
	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/internal/runtime/observe"
	"github.com/gomca/gomca/mca/pml"
)

// Probe waits for a message that a [Recv] would match, and leaves it in place.
// The status counts it in elements of T; Probe[byte] fits any message. If other
// goroutines may receive the same message, use [Mprobe].
func Probe[T any](c *Comm, source, tag int) (Status, error) {
	return ProbeContext[T](context.Background(), c, source, tag)
}

// ProbeContext is a Probe that gives up when ctx ends, and returns the cause.
func ProbeContext[T any](ctx context.Context, c *Comm, source, tag int) (Status, error) {
	status, _, err := probe[T](ctx, c, pml.Probe, source, tag, new(core.Message))
	return status, err
}

// Iprobe is a Probe that returns at once.
func Iprobe[T any](c *Comm, source, tag int) (status Status, found bool, err error) {
	return probe[T](context.Background(), c, pml.TryProbe, source, tag, new(core.Message))
}

func probe[T any](ctx context.Context, c *Comm, kind pml.Op, source, tag int, m *core.Message) (Status, bool, error) {
	if observe.On {
		defer observe.Begin().End()
	}
	if !elem.Plain[T]() {
		return emptyStatus, false, pointerError[T]()
	}
	if found, err := c.core().Probe(ctx, kind, source, tag, m); !found {
		return emptyStatus, false, err
	}
	status, err := m.Status(max(elem.Size[T](), 1))
	return Status(status), true, err
}

// Message is one that has been set aside for a single [Mrecv] or [Imrecv].
type Message core.Message

// Mprobe is a [Probe] that sets the message aside, so that nothing else can match
// it. One that is no whole number of elements is returned along with [ErrType].
func Mprobe[T any](c *Comm, source, tag int) (*Message, Status, error) {
	return claim[T](c, pml.Claim, source, tag)
}

// Improbe is an Mprobe that returns at once, with nil if there is no message.
func Improbe[T any](c *Comm, source, tag int) (*Message, Status, error) {
	return claim[T](c, pml.TryClaim, source, tag)
}

func claim[T any](c *Comm, kind pml.Op, source, tag int) (*Message, Status, error) {
	var m core.Message
	status, found, err := probe[T](context.Background(), c, kind, source, tag, &m)
	if !found {
		return nil, status, err
	}
	return new(Message(m)), status, err
}

// Mrecv fills buf with a message that was set aside.
func Mrecv[T any](m *Message, buf []T) (Status, error) {
	defer observe.Begin().End()
	return ViewOf(buf).Imrecv(m).Wait()
}

// Imrecv begins an [Mrecv].
func Imrecv[T any](m *Message, buf []T) Request { return ViewOf(buf).Imrecv(m) }

// RecvSlice is a [Recv] into a new slice that fits the message.
func RecvSlice[T any](c *Comm, source, tag int) ([]T, Status, error) {
	defer observe.Begin().End()
	var m core.Message
	status, found, err := probe[T](context.Background(), c, pml.Claim, source, tag, &m)
	if !found {
		return nil, status, err
	}
	if err != nil {
		_, _ = Mrecv[T]((*Message)(&m), nil) // uses it up, as a Recv would
		return nil, status, err
	}
	buf := make([]T, status.Count)
	status, err = Mrecv((*Message)(&m), buf)
	return buf, status, err
}
