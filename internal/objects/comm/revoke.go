package comm

import (
	"github.com/gomca/gomca/internal/objects/errclass"
	"github.com/gomca/gomca/internal/runtime/core"
)

// revocation is how far the news has spread that a communicator is revoked.
//
// Each rank that hears it tells the ranks 1, 2, 4, ... places on, and passes over
// those that have failed or lack the communicator. The first of these alone makes a
// ring, so the news reaches every rank whoever dies. The others make it quick.
type revocation struct {
	revoked bool
	told    map[int32]bool // by peer: it knows, or will
	absent  map[int32]bool
}

var errNoRevoke = errclass.UnsupportedOperation.Errorf(
	"the selected pml cannot revoke a communicator, as a linked pml/ob1 can; give --mca pml ob1 --mca pml_ob1_placement linked")

// Revoke ends the communicator's messages and collectives on every rank, now and
// later, with core.ErrRevoked. It waits for nobody. Shrink and Agree still work.
func (c *Comm) Revoke() error {
	if err := c.Check(); err != nil {
		return err
	}
	if !c.record.notifies {
		return errNoRevoke
	}
	c.process.Engine.Lock()
	defer c.process.Engine.Unlock()
	if err := c.process.Err(); err != nil {
		return err
	}
	c.record.revoke(c.group.self)
	c.process.Engine.Turn()
	return nil
}

// Revoked reports whether this process knows that the communicator has been revoked.
func (c *Comm) Revoked() (bool, error) {
	if err := c.Check(); err != nil {
		return false, err
	}
	c.process.Engine.Lock()
	defer c.process.Engine.Unlock()
	c.process.Engine.Poll()
	return c.record.revoked, nil
}

// revoke takes the news from a peer, or from this process.
func (r *record) revoke(from int32) {
	if r.revoked {
		r.told[from] = true
		return
	}
	c := r.comm
	r.revocation = revocation{revoked: true, told: map[int32]bool{from: true, c.group.self: true}, absent: map[int32]bool{}}
	r.spread()
	c.p2p.Halt(core.ErrRevoked)
	c.coll.Halt(core.ErrRevoked)
	for link := range r.guarded {
		link.Halt(core.ErrRevoked)
	}
}

func (r *record) noteAbsent(peer int32) {
	if r.revoked {
		r.absent[peer] = true
		r.spread()
	}
}

func (r *record) spread() {
	peers, self := r.comm.whole.peers, r.comm.whole.Rank()
	for distance := 1; r.revoked && distance < len(peers); distance *= 2 {
		for place := distance; place < len(peers); place++ {
			if peer := peers[(self+place)%len(peers)]; !r.absent[peer] && r.causeOf(peer) == nil {
				r.warn(peer)
				break
			}
		}
	}
}

// warn tells a peer of a revocation, unless it knows.
func (r *record) warn(peer int32) {
	if r.revoked && !r.told[peer] {
		r.told[peer] = true
		r.notify(peer, notice{ticket: r.ticket, kind: noticeRevoked}, nil)
	}
}
