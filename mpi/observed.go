package mpi

import (
	"github.com/gomca/gomca/internal/runtime/observe"
	"github.com/gomca/gomca/internal/runtime/signature"
)

// The shortest calls have a second form for when they are observed. The end of a hook, even
// one that is off, would make them keep their results on the stack.

func (c *Comm) observedSend(data []byte, elements signature.Source, dest, tag int) error {
	defer observe.BeginMessage(elements, false).End()
	return c.core().Send(data, dest, tag)
}

func (c *Comm) observedRecv(data []byte, elements signature.Source, unit, source, tag int) (Status, error) {
	defer observe.BeginMessage(elements, false).End()
	status, err := c.core().Recv(data, unit, source, tag)
	return Status(status), err
}

func (c *Comm) observedIsend(data []byte, elements signature.Source, dest, tag int) Request {
	defer observe.BeginMessage(elements, true).End()
	return Request(c.core().Isend(data, dest, tag))
}

func (c *Comm) observedIrecv(data []byte, elements signature.Source, unit, source, tag int) Request {
	defer observe.BeginMessage(elements, true).End()
	return Request(c.core().Irecv(data, unit, source, tag))
}
