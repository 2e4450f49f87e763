package bml

import "slices"

// FailPeer closes the links of a rank that has failed, for a user that hears of it
// from [progress.Engine.OnPeerFailure]. What the rank has left in a ring is delivered
// first. Every send and transfer with that rank, now and later, completes with cause.
func (n *Net) FailPeer(rank int, cause error) {
	ep := n.Endpoint(rank)
	if ep.mover != nil && !n.engine.Outlives(rank) {
		n.engine.Fail(cause) // a device cannot be made to let go of a buffer
		return
	}
	ep.err = cause
	ep.link, ep.unblocked, ep.direct = unlinked{}, unlinked{}, nil
	ep.dialled = true
	for _, drop := range ep.drops {
		drop()
	}
	ep.drops = nil
	ep.abandon()
}

// CheckPeers finds the deaths on this host that have woken other ranks, and not this one.
func (n *Net) CheckPeers() {
	for _, g := range n.groups {
		g.CheckMembers()
	}
}

// abandon fails all that waits for the endpoint's rank.
func (ep *Endpoint) abandon() (work int) {
	engine := ep.net.engine
	for ; ep.waiting.Len() > 0; work++ {
		if done := ep.waiting.Pop().done; done != nil {
			engine.Abandon(done, ep.err)
		}
	}
	ep.outgoing, ep.lent = transferQueue{}, transferQueue{}
	for _, t := range slices.Collect(ep.net.transfers.All) {
		if t.peer == ep {
			t.done.Err = ep.err
			t.finish()
			work++
		}
	}
	return work
}
