package bml

import (
	"slices"

	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/mca/ring"
)

// The peers of other jobs come and go while the net lives.

// AttachJoint is AttachGroup for a ring that joins jobs. The end of a member that
// another link serves is left to that link. Once each rank of the ring is Dropped,
// detach releases the ring; it needs the engine locked.
func (n *Net) AttachJoint(h *btl.Ring, ranks []int, route Route) (detach func() error, err error) {
	n.engine.Lock()
	defer n.engine.Unlock()
	if err := n.attachGroup(h, ranks, route); err != nil {
		return nil, err
	}
	g := n.groups[len(n.groups)-1]
	for slot, rank := range ranks {
		if rank < 0 {
			g.Peer(slot).Receiver = unserved{}
		}
	}
	return func() error {
		n.groups = slices.DeleteFunc(n.groups, func(other *ring.Group) bool { return other == g })
		return g.Close()
	}, nil
}

// unserved stands for a member of a ring that sends nothing over it.
type unserved struct{}

func (unserved) Receive(uint8, uint64, []byte) bool { return true }
func (unserved) Ended(error)                        {}

// OnLeave has left told, with the engine locked, of each rank that has closed all of
// its links in good order.
func (n *Net) OnLeave(left func(rank int)) { n.left = left }

// leave notes the orderly end of the receiver's link.
func (r *receiver) leave() {
	if r.left {
		return
	}
	r.left = true
	r.from.open--
	if r.from.open == 0 && r.net.left != nil {
		r.net.left(r.from.rank)
	}
}

// Dropped reports whether [Net.FailPeer] has let go of the peer's links.
func (ep *Endpoint) Dropped() bool { return ep.err != nil }
