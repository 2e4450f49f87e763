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
	now              stamp // the current collective, with no pieces
	seen             stamp // one for which every rank is known to have posted its note
	posted           bool  // this rank's note for the current one, but no exchange has begun
	spins            bool  // a CPU is to be had for each rank
	me               int
	seats            []seat
	mirrors          []note
	mutual, mirrored bool    // the quick collective is
	found            []*note // by rank, in a quick collective
	others           []*bml.Endpoint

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
	slots = 4
	// leastCell is the room that a slot has for each rank, at least.
	leastCell = 1 << 10

	headSize   = shm.CacheLine + 2*noteSize
	seatSize   = shm.CacheLine + notes*noteSize
	seatPieces = 1 + 2*slots
)

// seat is a rank's part of a board. Go would check a pointer to an array by
// reading its first line, and take that from its writer.
type seat struct {
	notes []note
	read  *stamp // how far the rank has read the others' pieces
	slots []byte
	trays []byte
}

// boardGeometry gives the size of a slot, the offset of the first spare, and the
// size of the board.
func boardGeometry(ranks, fragment int) (piece, bulk, size int) {
	page := os.Getpagesize()
	piece, bulk = shm.AlignUp(max(fragment, ranks*leastCell, noteSize), shm.CacheLine), shm.AlignUp(headSize+ranks*seatSize, page)
	return piece, bulk, shm.AlignUp(bulk+ranks*seatPieces*piece, page)
}

func newBoard(memory []byte, t *team, fragment int, net *bml.Net, spins bool) *board {
	piece, bulk, _ := boardGeometry(t.size(), fragment)
	b := &board{me: t.me, spins: spins, piece: piece, cell: piece / (t.size() - 1) &^ (shm.CacheLine - 1), memory: memory}
	if b.found = make([]*note, t.size()); t.size() == 2 {
		b.mirrors = elem.Slice[note](memory[shm.CacheLine:headSize])
	}
	for rank, peer := range t.peers {
		control, data := memory[headSize+rank*seatSize:][:seatSize], memory[bulk+rank*seatPieces*piece:]
		b.seats = append(b.seats, seat{
			read:  shm.Word(control, 0),
			notes: elem.Slice[note](control[shm.CacheLine:]),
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
