package core

import (
	"cmp"

	"github.com/gomca/gomca/internal/elem"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/pml"
)

// Exchange is a send and a receive that run at once. If they have the same
// memory, or a contiguous one overlaps the other, the send works from a copy.
type Exchange struct {
	Send, Recv      mca.Buffer
	Unit            int // of the receive's count
	Dest, SendTag   int
	Source, RecvTag int
}

func (x *Exchange) overwritesItself() bool {
	send, recv := elem.SpanOf(x.Send.Bytes), elem.SpanOf(x.Recv.Bytes)
	// Two layouts, such as columns of one grid, often interleave without touching.
	return send.Overlaps(recv) && (send == recv || x.Send.Layout == nil || x.Recv.Layout == nil)
}

// Sendrecv runs an exchange, and returns the receive's status.
func (c *Comm) Sendrecv(x *Exchange) (Status, error) {
	if c == nil {
		return Status{}, errNilComm
	}
	c.engine.Lock()
	defer c.engine.Unlock()
	h, err := c.exchange(x)
	if err != nil {
		return emptyStatus, err
	}
	status, err := h.recv.await()
	_, sendErr := h.send.await()
	if sendErr == nil {
		h.staged.release()
	}
	return status, cmp.Or(err, sendErr)
}

// Isendrecv begins a Sendrecv, which cannot be cancelled.
func (c *Comm) Isendrecv(x *Exchange) Request {
	if c == nil {
		return Failed(errNilComm)
	}
	c.engine.Lock()
	defer c.engine.Unlock()
	h, err := c.exchange(x)
	if err != nil {
		return Failed(err)
	}
	j := &joint{h, c.newOperation()}
	j.whole.Op, j.whole.Envelope, j.whole.Buffer, j.whole.unit = pml.RecvClaimed, h.recv.Envelope, x.Recv, x.Unit
	j.whole.half = h.recv
	j.whole.track(&h.send.Request, &h.recv.Request)
	j.Completed()
	return j.whole.handle()
}

type halves struct {
	send, recv *operation
	staged     *staged // or nil
}

// exchange begins both halves or neither.
func (c *Comm) exchange(x *Exchange) (h halves, err error) {
	if !c.plain(x.Dest, x.SendTag) || !c.plain(x.Source, x.RecvTag) {
		_, sendErr := c.envelope(pml.Send, x.Dest, x.SendTag)
		_, recvErr := c.envelope(pml.Recv, x.Source, x.RecvTag)
		if err := cmp.Or(sendErr, recvErr); err != nil {
			return h, err
		}
	}
	out := x.Send
	switch {
	case x.Dest == ProcNull || out.Layout == nil && c.pml.TrySend(c.address(x.Dest, x.SendTag), out.Bytes):
		h.send = c.process.sentOperation()
	case x.overwritesItself():
		h.staged, err = c.stage(&x.Send)
		if err != nil {
			return h, err
		}
		out = mca.Buffer{Bytes: h.staged.bytes}
	}
	h.recv = c.begin(pml.Recv, x.Recv, x.Unit, x.Source, x.RecvTag)
	if h.send == nil {
		h.send = c.begin(pml.Send, out, 1, x.Dest, x.SendTag)
	}
	return h, nil
}

// joint ends an operation, as a receive that has matched, when both halves have ended.
type joint struct {
	halves
	whole *operation
}

func (j *joint) Completed() {
	for _, half := range [...]*operation{j.send, j.recv} {
		if !half.Completion.Done() {
			half.Completion.Then = j
			return
		}
	}
	j.whole.Status, j.whole.Completion.Err = j.recv.Status, cmp.Or(j.recv.Completion.Err, j.send.Completion.Err)
	j.whole.half = nil
	j.send.release()
	j.recv.release()
	j.staged.release()
	j.whole.process.Engine.Complete(&j.whole.Completion)
}

// receiving returns the receive of an Isendrecv, any other message's own
// operation, or nil for a task.
func (op *operation) receiving() *operation {
	if op.comm == nil {
		return nil
	}
	return cmp.Or(op.half, op)
}
