package core

import (
	"github.com/gomca/gomca/mca/pml"
	"github.com/gomca/gomca/mca/progress"
)

// A buffered send's request ends at once, while its copy may wait for a receive. To cancel
// it is to cancel the copy's send, and the request is unfinished again until that has ended.

// bufferedRequest returns the request of a buffered send whose copy is about to be posted.
func (c *Comm) bufferedRequest(s *staged) Request {
	p := c.process
	if _, cancels := p.Stack.PML.(pml.SendCanceller); !cancels {
		return p.sentOperation().handle()
	}
	op := c.newOperation()
	op.Op, op.Envelope, op.unit, op.Completion = pml.SendBuffered, s.request.Envelope, 1, progress.Finished()
	if p.copies == nil {
		p.copies = map[Request]*staged{}
	}
	s.owner = op.handle()
	p.copies[s.owner] = s
	return s.owner
}

// cancelCopy does nothing for a request that has no unfinished copy.
func (r Request) cancelCopy() {
	p := r.op.process
	if s := p.copies[r]; s != nil && r.op.Completion.Done() && p.Engine.Err() == nil {
		r.op.Completion = progress.Completion{}
		p.pml.Cancel(&s.request)
	}
}

// tellOwner follows the end of the copy's send.
func (s *staged) tellOwner() {
	owner := s.owner
	if owner.op == nil {
		return
	}
	s.owner = Request{}
	p := owner.op.process
	delete(p.copies, owner)
	if !ended(owner) {
		owner.op.Status.Cancelled = s.request.Status.Cancelled
		p.Engine.Complete(&owner.op.Completion)
	}
}
