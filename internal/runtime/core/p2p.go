package core

import (
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/mca/pml"
)

// Send is a blocking standard send of contiguous bytes.
func (c *Comm) Send(data []byte, dest, tag int) error {
	if c == nil {
		return errNilComm
	}
	c.engine.Lock()
	var err error
	if !c.SendDirect(data, dest, tag) && !c.trySend(data, dest, tag) {
		_, err = c.begin(pml.Send, mca.Buffer{Bytes: data}, 1, dest, tag).await()
	}
	c.engine.Unlock()
	return err
}

// TrySend is a Send that either ends at once, or does nothing and returns false.
func (c *Comm) TrySend(data []byte, dest, tag int) bool {
	c.engine.Lock()
	sent := c.trySend(data, dest, tag)
	c.engine.Unlock()
	return sent
}

func (c *Comm) trySend(data []byte, dest, tag int) bool {
	return c.plain(dest, tag) && c.pml.TrySend(c.address(dest, tag), data)
}

// Isend begins a standard send of contiguous bytes.
func (c *Comm) Isend(data []byte, dest, tag int) Request {
	if c == nil {
		return Failed(errNilComm)
	}
	c.engine.Lock()
	var op *operation
	if c.SendDirect(data, dest, tag) || c.trySend(data, dest, tag) {
		op = c.process.sentOperation()
	} else {
		op = c.begin(pml.Send, mca.Buffer{Bytes: data}, 1, dest, tag)
	}
	r := op.handle()
	c.engine.Unlock()
	return r
}

// Recv is a blocking receive into contiguous bytes, which it counts in units.
func (c *Comm) Recv(data []byte, unit, source, tag int) (Status, error) {
	if c == nil {
		return Status{}, errNilComm
	}
	c.engine.Lock()
	op := c.beginDirect(pml.Recv, data, unit, source, tag)
	if op == nil {
		op = c.begin(pml.Recv, mca.Buffer{Bytes: data}, unit, source, tag)
	}
	status, err := op.await()
	c.engine.Unlock()
	return status, err
}

// Irecv is the non-blocking form of Recv.
func (c *Comm) Irecv(data []byte, unit, source, tag int) Request {
	if c == nil {
		return Failed(errNilComm)
	}
	c.engine.Lock()
	op := c.beginDirect(pml.Recv, data, unit, source, tag)
	if op == nil {
		op = c.begin(pml.Recv, mca.Buffer{Bytes: data}, unit, source, tag)
	}
	r := op.handle()
	c.engine.Unlock()
	return r
}

// Do is any blocking send or receive. A receive counts in units of unit bytes.
func (c *Comm) Do(kind pml.Op, buf mca.Buffer, unit, rank, tag int) (Status, error) {
	if c == nil {
		return Status{}, errNilComm
	}
	if kind == pml.SendBuffered {
		return c.ibsend(&buf, rank, tag).Wait()
	}
	c.engine.Lock()
	status, err := c.begin(kind, buf, unit, rank, tag).await()
	c.engine.Unlock()
	return status, err
}

// Begin is the non-blocking form of Do.
func (c *Comm) Begin(kind pml.Op, buf mca.Buffer, unit, rank, tag int) Request {
	if c == nil {
		return Failed(errNilComm)
	}
	if kind == pml.SendBuffered {
		return c.ibsend(&buf, rank, tag)
	}
	c.engine.Lock()
	r := c.begin(kind, buf, unit, rank, tag).handle()
	c.engine.Unlock()
	return r
}

// address is the envelope for a rank and a tag that are plain.
func (c *Comm) address(rank, tag int) pml.Envelope {
	return pml.Envelope{Context: c.context, Peer: c.peers[rank], Tag: int32(tag)}
}

// begin posts an operation. One with bad arguments is complete, and holds the error.
func (c *Comm) begin(kind pml.Op, buf mca.Buffer, unit, rank, tag int) *operation {
	op := c.newOperation()
	op.Op, op.Buffer, op.unit = kind, buf, unit
	if c.plain(rank, tag) {
		op.Envelope = c.address(rank, tag)
	} else {
		op.Envelope, op.Completion.Err = c.envelope(kind, rank, tag)
	}
	c.post(op)
	return op
}

func (c *Comm) post(op *operation) {
	if c.process.newest != nil {
		c.process.loosen()
	}
	if op.Completion.Err != nil || op.Envelope.Peer == ProcNull {
		c.engine.Complete(&op.Completion)
		return
	}
	if op.Op.Sends() && op.Buffer.Size() <= btl.MaxBody {
		// A program that only sends has not yet seen the credit that came back,
		// without which this small message would wait for its receive.
		c.engine.Turn()
		if c.engine.Err() != nil {
			return // its wait gives the error
		}
	}
	if c.checked {
		c.process.checker.Post(&op.Request, checkedHandle(op.handle()), c.peers)
		return
	}
	c.pml.Post(&op.Request)
}
