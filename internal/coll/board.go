package coll

import (
	"os"
	"sync/atomic"

	"github.com/gomca/gomca/internal/elem"
	"github.com/gomca/gomca/mca/bml"
	"github.com/gomca/gomca/mca/shm"
)

// board is the memory through which the ranks of one host run a communicator's
// collectives. Each rank has a seat, which only it writes:
//
//	departures │ for each seat: read, notes │ for each seat: spare, slots
//
// For every collective each rank posts one note, which holds its data if that is
// short. Longer data passes through its slots, a piece at a time.
type board struct {
	now     stamp // the current collective, with no pieces
	me      int
	seats   []seat
	others  []*bml.Endpoint
	spins   bool // a CPU is to be had for each rank
	piece   int  // the size of a slot
	cell    int  // the part of a slot for one reader
	written uint64
	holds   [slots]stamp // what every rank must have read before a slot is free
	cleared stamp        // what every rank is known to have read
	spare   []byte       // for partial results
	memory  []byte
}

const (
	// notes is how many collectives a rank can be ahead of another.
	notes     = 32
	noteSize  = 256
	noteRoom  = noteSize - 32
	slots     = 4
	seatSize  = shm.CacheLine + notes*noteSize
	leastCell = 1 << 10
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

type seat struct {
	notes *[notes]note
	read  *stamp // how far the rank has read the others' pieces
	slots []byte
}

// boardGeometry gives the size of a slot, the offset of the first spare, and the
// size of the board.
func boardGeometry(ranks, fragment int) (piece, bulk, size int) {
	page := os.Getpagesize()
	piece, bulk = shm.AlignUp(max(fragment, ranks*leastCell), shm.CacheLine), shm.AlignUp(shm.CacheLine+ranks*seatSize, page)
	return piece, bulk, shm.AlignUp(bulk+ranks*(1+slots)*piece, page)
}

func newBoard(memory []byte, t *team, fragment int, net *bml.Net, spins bool) *board {
	piece, bulk, _ := boardGeometry(t.size(), fragment)
	b := &board{me: t.me, spins: spins, piece: piece, cell: piece / t.size() &^ (shm.CacheLine - 1), memory: memory}
	for rank, peer := range t.peers {
		control, data := memory[shm.CacheLine+rank*seatSize:][:seatSize], memory[bulk+rank*(1+slots)*piece:]
		b.seats = append(b.seats, seat{
			read:  shm.Word(control, 0),
			notes: (*[notes]note)(elem.Slice[note](control[shm.CacheLine:])),
			slots: data[piece:][:slots*piece],
		})
		if rank == t.me {
			b.spare = data[:piece]
		} else {
			b.others = append(b.others, net.Endpoint(int(peer)))
		}
	}
	return b
}

func (b *board) departures() *uint64 { return shm.Word(b.memory, 0) }

// note is a rank's note for the current collective, posted or not.
func (b *board) note(rank int) *note { return b.seats[rank].note(b.now) }

func (s *seat) note(at stamp) *note { return &s.notes[at/oneCollective%notes] }

func (n *note) has(goal stamp) bool { return reached(atomic.LoadUint64(&n.stamp), goal) }

// open moves on to the next collective, if this rank's note for it is free.
func (b *board) open() bool {
	next := b.now + oneCollective
	if next/oneCollective%(notes/2) == 0 && !b.clearHalf(next) {
		return false
	}
	b.now = next
	return true
}

// clearHalf reports whether nobody needs the half of the notes that next begins.
// A rank that has posted a note is done with all earlier collectives.
func (b *board) clearHalf(next stamp) bool {
	goal := next - (notes/2-1)*oneCollective
	for i := range b.seats {
		if !b.seats[i].note(goal).has(goal) {
			return false
		}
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

// hasRoom reports whether this rank's next slot is free.
func (b *board) hasRoom() bool {
	hold := b.holds[b.written%slots]
	if reached(b.cleared, hold) {
		return true
	}
	least := b.now + oneCollective
	for rank := range b.seats {
		if rank == b.me {
			continue
		}
		read := atomic.LoadUint64(b.seats[rank].read)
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

// slot is where a rank puts the piece with that number, counted from its first.
func (b *board) slot(rank int, number uint64) []byte {
	return b.seats[rank].slots[int(number%slots)*b.piece:][:b.piece]
}

// wake follows every store that another rank may be waiting for.
func (b *board) wake() {
	for _, other := range b.others {
		other.Wake()
	}
}
