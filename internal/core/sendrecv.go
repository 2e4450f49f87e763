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

// Sendrecv runs an exchange, and returns the receive's status.
func (c *Comm) Sendrecv(x *Exchange) (Status, error) {
	if c == nil {
		return Status{}, errNilComm
	}
	x.separate()
	c.engine.Lock()
	defer c.engine.Unlock()
	send, recv, err := c.exchange(x)
	if err != nil {
		return emptyStatus, err
	}
	status, err := recv.await()
	_, sendErr := send.await()
	return status, cmp.Or(err, sendErr)
}

// Isendrecv begins a Sendrecv, which cannot be cancelled.
func (c *Comm) Isendrecv(x *Exchange) Request {
	if c == nil {
		return Failed(errNilComm)
	}
	x.separate()
	c.engine.Lock()
	defer c.engine.Unlock()
	send, recv, err := c.exchange(x)
	if err != nil {
		return Failed(err)
	}
	j := &joint{whole: c.newOperation(), send: send, recv: recv}
	j.whole.Op, j.whole.Envelope, j.whole.Buffer, j.whole.unit = pml.RecvClaimed, recv.Envelope, recv.Buffer, recv.unit
	j.Completed()
	return j.whole.handle()
}

func (x *Exchange) separate() {
	send, recv := elem.SpanOf(x.Send.Bytes), elem.SpanOf(x.Recv.Bytes)
	// Two layouts, such as columns of one grid, often interleave without touching.
	if send.Overlaps(recv) && (send == recv || x.Send.Layout == nil || x.Recv.Layout == nil) {
		packed := make([]byte, x.Send.Size())
		x.Send.Read(packed, 0)
		x.Send = mca.Buffer{Bytes: packed}
	}
}

// exchange begins both operations or neither.
func (c *Comm) exchange(x *Exchange) (send, recv *operation, err error) {
	if !c.direct(x.Dest, x.SendTag) || !c.direct(x.Source, x.RecvTag) {
		_, sendErr := c.envelope(pml.Send, x.Dest, x.SendTag)
		_, recvErr := c.envelope(pml.Recv, x.Source, x.RecvTag)
		if err := cmp.Or(sendErr, recvErr); err != nil {
			return nil, nil, err
		}
	}
	if x.Send.Layout == nil && x.Dest != ProcNull && c.pml.TrySend(c.address(x.Dest, x.SendTag), x.Send.Bytes) {
		return c.process.sentOperation(), c.begin(pml.Recv, x.Recv, x.Unit, x.Source, x.RecvTag), nil
	}
	recv = c.begin(pml.Recv, x.Recv, x.Unit, x.Source, x.RecvTag)
	return c.begin(pml.Send, x.Send, 1, x.Dest, x.SendTag), recv, nil
}

// joint ends an operation, as a receive that has matched, when both its halves have ended.
type joint struct{ whole, send, recv *operation }

func (j *joint) Completed() {
	for _, half := range [...]*operation{j.send, j.recv} {
		if !half.Completion.Done() {
			half.Completion.Then = j
			return
		}
	}
	j.whole.Status = j.recv.Status
	j.send.release()
	j.recv.release()
	j.whole.process.Engine.Complete(&j.whole.Completion)
}
