package coll

import (
	"sync/atomic"

	"github.com/gomca/gomca/internal/elem"
	"github.com/gomca/gomca/internal/objects/reduce"
	"github.com/gomca/gomca/mca/shm"
)

const (
	// notes is how many collectives a rank can be ahead of another.
	notes    = 256
	noteSize = shm.CacheLine
	// A note holds up to noteHead bytes itself, and up to noteRoom in its body,
	// whose pages a program with short data never touches.
	noteHead = noteSize - 32
	noteRoom = 2<<10 + shm.CacheLine

	// quickTries is how often a rank looks for a note before it polls the engine.
	quickTries = 2048
	// pollEvery quick collectives share one poll of the engine, which lets messages
	// advance, and keeps the engine's helper from competing for the CPU.
	pollEvery = 16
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
	first uint32 // how many pieces the rank had written before
	long  bool   // the data is in the body
	head  [noteHead]byte
}

// pad is some notes and their bodies. Go would check a pointer to an array by
// reading its first line, and take that from its writer.
type pad struct {
	notes  []note
	bodies []byte
}

func newPad(notes, bodies []byte) pad { return pad{elem.Slice[note](notes), bodies} }

func (p *pad) data(page int) []byte {
	if n := &p.notes[page]; !n.long {
		return n.head[:]
	}
	return p.bodies[page*noteRoom:][:noteRoom]
}

// room returns where a note is to hold that many bytes.
func (p *pad) room(page, length int) []byte {
	p.notes[page].long = length > noteHead
	return p.data(page)[:length]
}

func pageOf(collective stamp) int { return int(collective / oneCollective % notes) }

// note is a rank's note for the current collective, posted or not.
func (b *board) note(rank int) *note { return &b.seats[rank].notes[pageOf(b.now)] }

// mirrorOf is the page of mirrors where one of two ranks may repeat its note. It
// does so before it posts that, and if it has seen the other's for the collective
// before.
func (b *board) mirrorOf(rank int) int { return (pageOf(b.now) ^ rank) & 1 }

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
			if !b.seats[i].notes[pageOf(goal)].has(goal) {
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
	b.mutual, b.mirrored = mutual, mutual && len(b.seats) == 2 && b.seen == b.now
	if !b.open() {
		return false
	}
	if len(data) > noteHead {
		b.touch(len(data))
	}
	if b.mirrored {
		b.mirrors.fill(b.mirrorOf(b.me), b.now, terms, data, size)
	}
	if kindOf(terms) != Scatterv { // whose readers do not know yet
		b.readsNoMore()
	}
	b.found[b.me] = b.seats[b.me].fill(pageOf(b.now), b.now, terms, data, size)
	b.wake()
	if b.spins && pageOf(b.now)%pollEvery == 0 {
		return b.comm.linger(0)
	}
	return true
}

// fill posts a note, and returns its copy of the data. It comes to the note's own
// line last, since a reader may be watching that.
func (p *pad) fill(page int, now stamp, terms uint64, data []byte, size int) []byte {
	n := &p.notes[page]
	room, long := n.head[:], len(data) > noteHead
	if long {
		room = p.bodies[page*noteRoom:][:noteRoom]
	}
	shm.CopyShort(room, data)
	n.terms, n.size, n.long = terms, size, long
	shm.Publish(&n.stamp, now+1)
	return room
}

// find fills found from the notes of a range of ranks, which must have that size or
// those of the parts. If one is late or wrong it leaves the rest to an exchange.
func (b *board) find(from, to int, terms uint64, size int, parts []buffer, patient bool) bool {
	for rank := from; rank < to; rank++ {
		if rank == b.me {
			continue
		}
		if parts != nil {
			size = parts[rank].size()
		}
		p, page := &b.seats[rank].pad, pageOf(b.now)
		if b.mirrored {
			p, page = &b.mirrors, b.mirrorOf(rank)
		}
		if n := &p.notes[page]; !b.comes(n, patient) || n.terms != terms || n.size != size {
			b.posted = true
			return false
		}
		b.found[rank] = p.data(page)
	}
	if b.mutual {
		b.seen = b.now
	}
	return true
}

func (b *board) comes(n *note, patient bool) bool {
	now := b.now
	if here := n.pieces(now) < abandoned; here || !patient {
		return here
	}
	for tries := 0; b.spins && tries < quickTries; tries++ {
		if n.pieces(now) < abandoned {
			return true
		}
	}
	for yields := 0; !b.spins && b.comm.linger(yields); yields++ {
		if n.pieces(now) < abandoned {
			return true
		}
	}
	return false
}

// fold combines the data at offset in what was found, in its order.
func fold(dst []byte, op *reduce.Op, found [][]byte, offset int) {
	if len(dst) == 0 {
		return
	}
	partial := found[0][offset:]
	if len(found) == 1 {
		copy(dst, partial)
	}
	for _, data := range found[1:] {
		op.Apply(dst, partial, data[offset:])
		partial = dst
	}
}
