package coll

import (
	"sync/atomic"

	"github.com/gomca/gomca/internal/elem"
	"github.com/gomca/gomca/mca/shm"
)

const (
	// descriptors is how many collectives a rank can be ahead of another.
	descriptors    = 256
	descriptorSize = shm.CacheLine
	// A descriptor holds up to inlineLimit bytes itself, and up to eagerLimit in its body,
	// whose pages a program with short data never touches.
	inlineLimit = descriptorSize - 32
	eagerLimit  = 2<<10 + shm.CacheLine
)

// stamp counts collectives in its high half, and pieces of one in its low half.
// It wraps around.
type stamp = uint64

const (
	oneCollective stamp = 1 << 32
	// abandoned, as a count of pieces, says that no more will come.
	abandoned = oneCollective - 1
)

func reached(s, goal stamp) bool { return int64(s-goal) >= 0 }

type descriptor struct {
	stamp stamp  // written last, and again after each piece
	terms uint64 // what the collective is, or 0 if the rank refuses it
	size  int
	first uint32 // how many pieces the rank had written before
	long  bool   // the data is in the body
	head  [inlineLimit]byte
}

// descriptorRing is some descriptors and their bodies. Go would check a pointer to an array by
// reading its first line, and take that from its writer.
type descriptorRing struct {
	descriptors []descriptor
	bodies      []byte
}

func newDescriptorRing(descriptors, bodies []byte) descriptorRing {
	return descriptorRing{elem.Slice[descriptor](descriptors), bodies}
}

func (p *descriptorRing) data(page int) []byte {
	if n := &p.descriptors[page]; !n.long {
		return n.head[:]
	}
	return p.bodies[page*eagerLimit:][:eagerLimit]
}

func pageOf(collective stamp) int { return int(collective / oneCollective % descriptors) }

// descriptor is a rank's descriptor for the current collective, posted or not.
func (b *segment) descriptor(rank int) *descriptor {
	return &b.members[rank].descriptors[pageOf(b.now)]
}

// replySlotOf is the page of reply slots where one of two ranks may repeat its descriptor. It
// does so before it posts that, and if it has seen the other's for the collective
// before.
func (b *segment) replySlotOf(rank int) int { return (pageOf(b.now) ^ rank) & 1 }

func (n *descriptor) has(goal stamp) bool { return reached(atomic.LoadUint64(&n.stamp), goal) }

// pieces is how many the descriptor's rank has written in a collective. It is above
// abandoned if the descriptor is for another.
func (n *descriptor) pieces(collective stamp) uint64 { return atomic.LoadUint64(&n.stamp) - collective }

// open moves on to the next collective, if this rank's descriptor for it is free.
func (b *segment) open() bool {
	if (b.now+oneCollective)%(descriptors/2*oneCollective) == 0 && !b.clearHalf() {
		return false
	}
	b.now += oneCollective
	return true
}

// clearHalf reports whether nobody needs the half of the descriptors that comes next.
// A rank that has posted a descriptor is done with all earlier collectives.
func (b *segment) clearHalf() bool {
	goal := b.now - (descriptors/2-2)*oneCollective
	if !reached(b.seen, goal) {
		for i := range b.members {
			if !b.members[i].descriptors[pageOf(goal)].has(goal) {
				return false
			}
		}
		b.seen = goal
	}
	// Stamps that fell half a lap behind would seem to be ahead.
	if reached(goal, b.cleared) {
		b.cleared = goal
	}
	for i, hold := range b.holds {
		if reached(goal, hold) {
			b.holds[i] = goal
		}
	}
	return true
}
