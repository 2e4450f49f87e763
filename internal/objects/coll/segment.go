package coll

import (
	"os"
	"sync/atomic"

	"github.com/gomca/gomca/mca/bml"
	"github.com/gomca/gomca/mca/shm"
)

// segment is the memory through which the ranks of one host run a communicator's
// collectives:
//
//	reply slots │ for each rank: read, left, descriptors │ for each rank: bodies, slots, swap slots, spare
//
// For every collective each rank posts one descriptor, which holds its data if that is
// short. Longer data passes through its slots, a piece at a time.
//
// A processor writes fastest to the cache lines that it has just read. So where
// ranks both give to and take from each other, each answers in the memory that it
// was last given: in swap slots in place of slots, and with two ranks in reply slots, which
// repeat their descriptors.
type segment struct {
	now        stamp // the current collective, with no pieces
	seen       stamp // one for which every rank is known to have posted its descriptor
	posted     bool  // the current one has this rank's descriptor, and has not ended
	owesPoll   bool  // a short call is to poll the engine before it goes on
	replying   bool  // the current one uses the reply slots
	spins      bool  // a CPU is to be had for each rank
	me         int
	members    []member
	replySlots descriptorRing
	found      [][]byte // the data in the descriptors that have been collected, by rank
	partSizes  []int    // of the current collective, if it has parts
	others     []*bml.Endpoint
	comm       *Comm

	geometry
	written uint32
	traded  uint32       // rounds in which the ranks have used swap slots
	holds   [slots]stamp // what every rank must have read before a slot is free
	cleared stamp        // what every rank is known to have read
	spare   []byte       // for partial results
	memory  []byte
	residence
}

const (
	slots = 4
	// leastCell is the room that a slot has for each rank, at least.
	leastCell = 1 << 10

	headSize   = shm.CacheLine + 2*(descriptorSize+eagerLimit)
	memberSize = shm.CacheLine + descriptors*descriptorSize
)

// member is a rank's part of a segment.
type member struct {
	descriptorRing
	read      *stamp  // how far the rank has read the others' pieces
	left      *uint64 // it will not use the segment again
	slots     []byte
	swapSlots []byte
}

// geometry is the sizes of a segment's parts.
type geometry struct {
	piece int // what a round moves for every reader
	cell  int // what it moves for one reader
	slot  int // holds either a piece, or a cell for each other rank; so does a swap slot
	front int // up to the first bodies
	share int // what each rank has from there on
	size  int
}

func geometryOf(ranks, fragment int) (g geometry) {
	page, others := os.Getpagesize(), ranks-1
	g.piece = shm.AlignUp(max(fragment, eagerLimit), shm.CacheLine)
	// Cells shrink as ranks are added, so that the segment grows slower than their square.
	g.cell = shm.AlignUp(max(min(g.piece, 4*g.piece/others), leastCell), shm.CacheLine)
	if g.cell > page {
		g.cell -= g.cell % page // so that each can be given back alone
	}
	g.slot = max(g.piece, others*g.cell)
	g.front, g.share = shm.AlignUp(headSize+ranks*memberSize, page), shm.AlignUp(descriptors*eagerLimit+g.piece+2*slots*g.slot, page)
	g.size = g.front + ranks*g.share
	return g
}

func newSegment(memory []byte, t *team, g geometry, c *Comm) *segment {
	b := &segment{
		me: t.me, spins: !c.engine.Options().Crowded, comm: c, geometry: g, memory: memory,
		found: make([][]byte, t.size()),
	}
	front, back := memory[shm.CacheLine:], memory[g.front:]
	take := func(from *[]byte, n int) (part []byte) {
		part, *from = (*from)[:n], (*from)[n:]
		return part
	}
	b.replySlots = newDescriptorRing(take(&front, 2*descriptorSize), take(&front, 2*eagerLimit))
	for rank, peer := range t.peers {
		line, share := take(&front, shm.CacheLine), take(&back, g.share)
		b.members = append(b.members, member{
			read:           shm.Word(line, 0),
			left:           shm.Word(line, 8),
			descriptorRing: newDescriptorRing(take(&front, descriptors*descriptorSize), take(&share, descriptors*eagerLimit)),
			slots:          take(&share, slots*g.slot), swapSlots: take(&share, slots*g.slot),
		})
		if rank == t.me {
			b.spare = share
		} else {
			b.others = append(b.others, c.process.Stack.HostNet().Endpoint(int(peer)))
		}
	}
	return b
}

// hasRoom reports whether this rank's next slot is free.
func (b *segment) hasRoom() bool {
	hold := b.holds[b.written%slots]
	if reached(b.cleared, hold) {
		return true
	}
	least := b.now + oneCollective
	for rank := range b.members {
		if rank == b.me {
			continue
		}
		read := atomic.LoadUint64(b.members[rank].read)
		if !reached(read, hold) {
			return false
		}
		if reached(least, read) {
			least = read
		}
	}
	b.cleared = least
	return true
}

// slotOf is where a rank puts the piece with that number, counted from its first.
func (b *segment) slotOf(rank int, number uint32) []byte {
	return b.members[rank].slots[int(number%slots)*b.slot:][:b.slot]
}

// cellOf is the part of a rank's slot or swap slot that is for another, if they are
// step bytes long.
func cellOf(piece []byte, owner, other, step int) []byte {
	if other > owner {
		other--
	}
	return piece[other*step:][:step]
}

// swapCell is where a writer puts its cell for a reader, in the round with that
// number. At each lap the two change places, so a writer may use it once it has
// read the round one lap before.
func (b *segment) swapCell(writer, reader int, round uint32) []byte {
	if round/slots%2 == 1 {
		writer, reader = reader, writer
	}
	return cellOf(b.members[writer].swapSlots[int(round%slots)*b.slot:], writer, reader, b.cell)
}

// readsNoMore frees the pieces of the current collective, as far as this rank goes.
func (b *segment) readsNoMore() { shm.Publish(b.members[b.me].read, b.now+oneCollective) }

// wake follows every store that another rank may be waiting for.
func (b *segment) wake() {
	for _, other := range b.others {
		other.Wake()
	}
}
