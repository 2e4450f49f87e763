package core

import "github.com/gomca/gomca/mca/pml"

// These are the forms for a direct call, whose rules are in package progress. They need
// the engine's lock, count in bytes, and leave every error for the general form to find.

// SendDirect is a Send that ends at once, or does nothing.
func (c *Comm) SendDirect(data []byte, dest, tag int) bool {
	if !c.plain(dest, tag) {
		return dest == ProcNull && c.plain(0, tag)
	}
	return c.directPML != nil && c.directPML.TrySendDirect(c.address(dest, tag), data)
}

// ReceivesDirect reports whether a direct call can receive from that source and tag.
func (c *Comm) ReceivesDirect(source, tag int) bool {
	if source == AnySource || source == ProcNull {
		source = 0
	}
	if tag == AnyTag {
		tag = 0
	}
	return c.directPML != nil && c.plain(source, tag)
}

// beginDirect is begin for a Recv or a TryProbe. It returns nil if it has done nothing.
func (c *Comm) beginDirect(kind pml.Op, data []byte, unit, source, tag int) *operation {
	op := c.process.spare
	if op == nil || !c.ReceivesDirect(source, tag) {
		return nil
	}
	op.Op = kind
	op.Envelope = pml.Envelope{Context: c.context, Peer: int32(source), Tag: int32(tag)}
	op.Buffer.Bytes = data
	op.unit = unit
	if source >= 0 {
		op.Envelope.Peer = c.peers[source]
	}
	if source == ProcNull {
		op.Completion.CompleteDirect()
	} else if !c.directPML.PostDirect(&op.Request) {
		op.Buffer.Bytes = nil
		return nil
	}
	c.process.spare = op.next
	op.comm = c
	c.operations++
	return op
}

// IrecvDirect is an Irecv, or does nothing.
func (c *Comm) IrecvDirect(data []byte, source, tag int) (r Request, ok bool) {
	op := c.beginDirect(pml.Recv, data, 1, source, tag)
	if op == nil {
		return r, false
	}
	return op.handle(), true
}

// RecvDirect is a Recv whose message comes within microseconds, or does nothing.
func (c *Comm) RecvDirect(data []byte, source, tag int) (status Status, ok bool) {
	op := c.beginDirect(pml.Recv, data, 1, source, tag)
	if op == nil {
		return status, false
	}
	// What completes in a direct call has no error.
	ok = c.engine.WaitDirect(&op.Completion)
	if ok {
		status = op.status()
	} else {
		c.directPML.WithdrawDirect(&op.Request)
	}
	op.release()
	return status, ok
}

// ProbeDirect is a TryProbe that does not poll, if ok.
func (c *Comm) ProbeDirect(source, tag int) (status Status, found, ok bool) {
	op := c.beginDirect(pml.TryProbe, nil, 1, source, tag)
	if op == nil {
		return status, false, false
	}
	status, found = op.status(), op.Status.Matched || source == ProcNull
	op.release()
	if !found {
		c.process.noteVainProbe(op.Envelope)
	}
	return status, found, true
}

// usable reports whether the request names an operation that this call may wait for.
func (r Request) usable() bool {
	return r.op != nil && r.op.process != nil && r.op.generation == r.generation && !r.op.awaited
}

// WaitDirect reports whether the operation has ended within microseconds, and without an error.
func (r Request) WaitDirect() bool {
	return r.usable() && r.op.process.Engine.WaitDirect(&r.op.Completion) && r.op.flawless()
}

// TestDirect reports, if ok, whether the operation has ended. It does not poll.
func (r Request) TestDirect() (ended, ok bool) {
	if !r.usable() {
		return false, false
	}
	ended = r.op.Completion.Done()
	if !ended {
		return false, r.op.comm == nil || !r.op.comm.irregular // a failure may interrupt it
	}
	return true, r.op.flawless()
}

// StatusDirect follows a WaitDirect or a TestDirect that has found the operation ended.
func (r Request) StatusDirect() Status { return r.op.status() }

// ReleaseDirect follows the same, and uses up the request.
func (r Request) ReleaseDirect() { r.op.release() }

// ResumesDirect reports that the general form must be given the very buffer of a
// SendDirect or a RecvDirect that has failed; see [pml.Resumer].
func (c *Comm) ResumesDirect() bool { return c.resumes }
