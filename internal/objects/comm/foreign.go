package comm

import (
	"cmp"
	"slices"

	"github.com/gomca/gomca/internal/runtime/core"
)

// holdForeign connects the peers of other jobs that a new communicator has.
func (c *Comm) holdForeign() {
	for _, peer := range c.whole.peers {
		if c.process.IsForeign(peer) {
			c.foreign = append(c.foreign, peer)
		}
	}
	if c.foreign != nil {
		c.process.Hold(c.foreign)
	}
}

// releaseForeign follows the last use of a freed communicator.
func (c *Comm) releaseForeign() {
	if c.foreign != nil {
		c.process.Release(c.foreign)
	}
}

// Disconnect is a collective Free that lets pending transfers end. Processes of
// different jobs that share no other communicator are independent afterwards: one may
// finalize, or die, without the other.
func (c *Comm) Disconnect() error {
	if err := c.checkFreeable(); err != nil {
		return err
	}
	err := c.p2p.FinishFreed()
	if c.foreign == nil {
		return cmp.Or(err, c.coll.Barrier(), c.Free())
	}
	a := c.agree("Disconnect")
	defer c.Guard(a.link)()
	// The first exchange shows that each peer has come, and has every link in place.
	// Only then may its loss be ignored, and the second tells it so.
	err = cmp.Or(err, a.greetForeign())
	slots.sweep()
	c.process.Part(c.foreign)
	_ = a.greetForeign() // a peer may leave before its word is read
	c.creating.Add(-1)
	err = cmp.Or(err, c.Free())
	c.process.Stack.Reap()
	return err
}

// greetForeign swaps an empty message with each rank of another job.
func (a *agreement) greetForeign() (err error) {
	var requests []core.Request
	for rank, peer := range a.among.peers {
		if a.parent.process.IsForeign(peer) {
			requests = append(requests, a.link.Irecv(nil, 1, rank, a.tag), a.link.Isend(nil, rank, a.tag))
		}
	}
	for _, r := range requests {
		_, failure := r.Wait()
		err = cmp.Or(err, failure)
	}
	return err
}

// precedes orders two peers in the same way on every process.
func precedes(p *core.Process, a, b int32) bool {
	if !p.IsForeign(a) && !p.IsForeign(b) {
		return a < b
	}
	x, y := p.Stack.Procs.Name(int(a)), p.Stack.Procs.Name(int(b))
	return cmp.Or(cmp.Compare(x.Job, y.Job), cmp.Compare(x.Rank, y.Rank)) < 0
}

// digestOf is the same on every rank for one part of c's group, although their peers may differ.
func (c *Comm) digestOf(part *Group) int {
	if c.foreign == nil {
		return part.digest()
	}
	ranks := make([]int, part.Size())
	for i, peer := range part.peers {
		ranks[i] = c.group.rankOf(peer)
	}
	return digest(ranks)
}

// firstOnHost is the first rank of the whole that shares this one's host.
func (c *Comm) firstOnHost() int {
	hosts := c.process.Stack.Procs.Hosts()
	return slices.IndexFunc(c.whole.peers, func(peer int32) bool { return hosts[peer] == hosts[c.group.self] })
}
