package core

import "github.com/gomca/gomca/mca/pml"

// DiscardMessages drops the messages of a context that have arrived and have not
// been received.
func (p *Process) DiscardMessages(context uint32) error {
	p.Engine.Lock()
	defer p.Engine.Unlock()
	run := func(r *pml.Request) error {
		if err := p.Err(); err != nil {
			return err
		}
		p.pml.Post(r)
		return failure(p.Engine.Wait(&r.Completion))
	}
	for {
		claim := &pml.Request{Op: pml.TryClaim, Envelope: pml.Envelope{Context: context, Peer: AnySource, Tag: AnyTag}}
		if err := run(claim); err != nil || !claim.Status.Matched {
			return err
		}
		if err := run(&pml.Request{Op: pml.RecvClaimed, Envelope: claim.Envelope, Message: claim.Message}); err != nil {
			return err
		}
	}
}
