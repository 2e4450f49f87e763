package coll

import (
	"os"
	"sync/atomic"

	"github.com/gomca/gomca/internal/elem"
	"github.com/gomca/gomca/mca/bml"
	"github.com/gomca/gomca/mca/shm"
)

// board is the memory through which the ranks of one host run a communicator's
// collectives:
//
//	departures, mirrors │ for each rank: read, notes │ for each rank: spare, slots, trays
//
// For every collective each rank posts one note, which holds its data if that is
// short. Longer data passes through its slots, a piece at a time.
//
// A processor writes fastest to the cache lines that it has just read. So where
// ranks both give to and take from each other, each answers in the memory that it
// was last given: in trays in place of slots, and with two ranks in mirrors, which
// repeat their notes.
type board struct {
	now     stamp // the current collective, with no pieces
	seen    stamp // one for which every rank is known to have posted its note
	posted  bool  // this rank's note for the current one, but no exchange has begun
	spins   bool  // a CPU is to be had for each rank
	me      int
	seats   []seat
	mirrors *[2]note
	found   []*note // by rank, in a quick collective
	others  []*bml.Endpoint

	piece   int // the size of a slot or a tray
	cell    int // the part of one that is for one reader
	written uint64
	traded  uint64       // rounds in which the ranks have used trays
	holds   [slots]stamp // what every rank must have read before a slot is free
	cleared stamp        // what every rank is known to have read
	spare   []byte       // for partial results
	memory  []byte
}

const (
	// notes is how many collectives a rank can be ahead of another.
	notes      = 32
	noteSize   = 256
	noteRoom   = noteSize - 32
	slots      = 4
	headSize   = shm.CacheLine + 2*noteSize
	seatPieces = 1 + 2*slots
	seatSize   = shm.CacheLine + notes*noteSize
	leastCell  = 1 << 10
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
	trays []byte
}

// boardGeometry gives the size of a slot, the offset of the first spare, and the
// size of the board.
func boardGeometry(ranks, fragment int) (piece, bulk, size int) {
	page := os.Getpagesize()
	piece, bulk = shm.AlignUp(max(fragment, ranks*leastCell), shm.CacheLine), shm.AlignUp(headSize+ranks*seatSize, page)
	return piece, bulk, shm.AlignUp(bulk+ranks*seatPieces*piece, page)
}

func newBoard(memory []byte, t *team, fragment int, net *bml.Net, spins bool) *board {
	piece, bulk, _ := boardGeometry(t.size(), fragment)
	b := &board{me: t.me, spins: spins, piece: piece, cell: piece / (t.size() - 1) &^ (shm.CacheLine - 1), memory: memory}
	if b.found = make([]*note, t.size()); t.size() == 2 {
		b.mirrors = (*[2]note)(elem.Slice[note](memory[shm.CacheLine:]))
	}
	for rank, peer := range t.peers {
		control, data := memory[headSize+rank*seatSize:][:seatSize], memory[bulk+rank*seatPieces*piece:]
		b.seats = append(b.seats, seat{
			read:  shm.Word(control, 0),
			notes: (*[notes]note)(elem.Slice[note](control[shm.CacheLine:])),
			slots: data[piece:][:slots*piece],
			trays: data[(1+slots)*piece:][:slots*piece],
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

// pieces is how many the note's rank has written in a collective. It is above
// abandoned if the note is for another.
func (n *note) pieces(collective stamp) uint64 { return atomic.LoadUint64(&n.stamp) - collective }

// mirror is where one of two ranks may repeat its note, before it posts that, if
// it has seen the other's note for the collective before.
func (b *board) mirror(rank int) *note { return &b.mirrors[(int(b.now/oneCollective)^rank)&1] }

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

// cellOf is the part of a rank's slot or tray that is for another, if they are
// step bytes long.
func cellOf(piece []byte, owner, other, step int) []byte {
	if other > owner {
		other--
	}
	return piece[other*step:][:step]
}

// tray is where a writer puts its cell for a reader, in the round with that
// number. At each lap the two change places, so a writer may use it once it has
// read the round one lap before.
func (b *board) tray(writer, reader int, round uint64) []byte {
	if round/slots%2 == 1 {
		writer, reader = reader, writer
	}
	return cellOf(b.seats[writer].trays[int(round%slots)*b.piece:], writer, reader, b.cell)
}

// wake follows every store that another rank may be waiting for.
func (b *board) wake() {
	for _, other := range b.others {
		other.Wake()
	}
}
