package core

import "github.com/gomca/gomca/mca/pml"

// StartDirect is Start for a direct call, or does nothing. It needs the engine's lock.
func (p *Persistent) StartDirect() (r Request, ok bool) {
	switch {
	case p == nil:
	case p.transfer != nil:
		return p.transfer.startDirect()
	case p.partitioned != nil:
		return p.partitioned.StartDirect()
	}
	return r, false
}

func (t *transfer) startDirect() (r Request, ok bool) {
	c, op := t.comm, &t.op
	active := t.last.engine() != nil && t.last.op.generation == t.last.generation
	if t.freed || active || !c.postsDirect() || op.Buffer.Layout != nil || op.Envelope.Peer == ProcNull {
		return r, false
	}
	switch sent := c.process.spareSent; {
	case op.Op == pml.Send && sent != nil && c.directPML.TrySendDirect(op.Envelope, op.Buffer.Bytes):
		c.process.spareSent = sent.next
		op = sent
	case op.Op == pml.Recv && c.directPML.PostDirect(&op.Request):
		op.comm = c
		c.operations++
	default:
		return r, false
	}
	t.last = op.handle()
	return t.last, true
}

// postsDirect reports whether a persistent operation may try the pml's direct forms.
func (c *Comm) postsDirect() bool {
	return c.directPML != nil && !c.resumes && !c.irregular && c.engine.Err() == nil
}
