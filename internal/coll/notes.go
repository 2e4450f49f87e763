package coll

import (
	"sync/atomic"

	"github.com/gomca/gomca/internal/reduce"
	"github.com/gomca/gomca/mca/shm"
)

const (
	// notes is how many collectives a rank can be ahead of another.
	notes    = 16
	noteSize = 2<<10 + shm.CacheLine
	noteRoom = noteSize - 32
	// noteHead is how much data shares a cache line with the stamp.
	noteHead = 32
	// quickTries is how often a rank looks for a note before it waits in the engine.
	quickTries = 2048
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

type note struct {
	stamp stamp  // written last, and again after each piece
	terms uint64 // what the collective is, or 0 if the rank refuses it
	size  int
	first uint64 // how many pieces the rank had written before
	data  [noteRoom]byte
}

// note is a rank's note for the current collective, posted or not.
func (b *board) note(rank int) *note { return b.seats[rank].note(b.now) }

func (s *seat) note(at stamp) *note { return &s.notes[at/oneCollective%notes] }

// mirror is where one of two ranks may repeat its note, before it posts that, if
// it has seen the other's note for the collective before.
func (b *board) mirror(rank int) *note { return &b.mirrors[(int(b.now/oneCollective)^rank)&1] }

func (n *note) has(goal stamp) bool { return reached(atomic.LoadUint64(&n.stamp), goal) }

// pieces is how many the note's rank has written in a collective. It is above
// abandoned if the note is for another.
func (n *note) pieces(collective stamp) uint64 { return atomic.LoadUint64(&n.stamp) - collective }

// open moves on to the next collective, if this rank's note for it is free.
func (b *board) open() bool {
	if (b.now+oneCollective)%(notes/2*oneCollective) == 0 && !b.clearHalf() {
		return false
	}
	b.now += oneCollective
	return true
}

// clearHalf reports whether nobody needs the half of the notes that comes next.
// A rank that has posted a note is done with all earlier collectives.
func (b *board) clearHalf() bool {
	goal := b.now - (notes/2-2)*oneCollective
	if !reached(b.seen, goal) {
		for i := range b.seats {
			if !b.seats[i].note(goal).has(goal) {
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

// post opens a quick collective, and posts this rank's note.
func (b *board) post(terms uint64, data []byte, size int, mutual bool) bool {
	b.mutual, b.mirrored = mutual, mutual && b.mirrors != nil && b.seen == b.now
	if !b.open() {
		return false
	}
	if b.mirrored {
		b.mirror(b.me).fill(b.now, terms, data, size)
	}
	shm.Publish(b.seats[b.me].read, b.now+oneCollective)
	b.note(b.me).fill(b.now, terms, data, size)
	b.wake()
	return true
}

// fill writes the first cache line last, since a reader may be watching it.
func (n *note) fill(now stamp, terms uint64, data []byte, size int) {
	if len(data) > noteHead {
		copy(n.data[noteHead:], data[noteHead:])
		data = data[:noteHead]
	}
	n.terms, n.size = terms, size
	shm.CopyShort(n.data[:], data)
	shm.Publish(&n.stamp, now+1)
}

// find fills found with the notes of a range of ranks, which must have that size
// or those of the parts. If one is late or wrong it leaves the rest to an exchange.
func (b *board) find(from, to int, terms uint64, size int, parts []buffer, patient bool) bool {
	tries := 1
	if patient && b.spins {
		tries = quickTries
	}
	b.found[b.me] = b.note(b.me)
	for rank := from; rank < to; rank++ {
		if rank == b.me {
			continue
		}
		if parts != nil {
			size = parts[rank].size()
		}
		n := b.note(rank)
		if b.mirrored {
			n = b.mirror(rank)
		}
		if !n.comes(b.now, tries) || n.terms != terms || n.size != size {
			b.posted = true
			return false
		}
		b.found[rank] = n
	}
	if b.mutual {
		b.seen = b.now
	}
	return true
}

func (n *note) comes(now stamp, tries int) bool {
	for ; tries > 0; tries-- {
		if n.pieces(now) < abandoned {
			return true
		}
	}
	return false
}

// fold combines the data at offset in the notes, in their order.
func (b *board) fold(dst []byte, op *reduce.Op, found []*note, offset int) {
	if len(dst) == 0 {
		return
	}
	partial := found[0].data[offset:]
	if len(found) == 1 {
		copy(dst, partial)
	}
	for _, n := range found[1:] {
		op.Apply(dst, partial, n.data[offset:])
		partial = dst
	}
}
