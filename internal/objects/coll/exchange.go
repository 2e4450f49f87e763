package coll

import (
	"slices"

	"github.com/gomca/gomca/internal/objects/reduce"
	"github.com/gomca/gomca/mca/shm"
)

// exchange is one rank's part in a collective on a board. It goes in rounds: in
// each the rank writes a piece of its own, and reads a piece from each of a range
// of ranks. It checks their notes first, so ranks that disagree get an error.
type exchange struct {
	board *board
	team  *team
	terms uint64
	size  int
	step  int // how much of a buffer or a block a round moves

	out           buffer // for every reader, or else
	cells         blocks // one for each
	personal      bool
	total, offset int  // the length of all cells, and where in them this rank's begins
	tabled        bool // the writer's note tells those two
	trades        bool // every rank writes as many rounds as it reads, in trays
	writes        int

	from, to  int
	in        blocks // where each rank's data goes, or else
	into      buffer // where the one writer's goes, or the combination of all
	op        *reduce.Op
	own       []byte // this rank's operand
	chained   bool   // only the rank before is read, and its piece is passed on
	inclusive bool   // in a chain, into gets this rank's operand too
	alone     bool   // no other rank reads the same pieces
	rounds    int

	// A second exchange can go on under the note of a first.
	continued bool
	earlier   int // the rounds of the first, in the second

	begun                bool
	checked, wrote, read int
}

// exchange adds one that so far neither writes nor reads. The ranks must agree on
// size, unless the reader has blocks that vary.
func (s *schedule) exchange(t *team, size int) *exchange {
	s.add(runExchange, int32(len(s.exchanges)))
	s.exchanges = slices.Grow(s.exchanges, 1)[:len(s.exchanges)+1] // close has zeroed it
	x := &s.exchanges[len(s.exchanges)-1]
	x.board, x.team, x.size, x.step, x.terms = t.board, t, size, t.board.piece, s.terms
	return x
}

func (x *exchange) reads(from, to int) *exchange {
	x.from, x.checked, x.to = from, from, to
	return x
}

func (x *exchange) roundsFor(length int) int {
	if length <= x.step {
		return min(length, 1)
	}
	return (length + x.step - 1) / x.step
}

// inNote reports whether the data of the rank that gave that size is in its note.
func (x *exchange) inNote(size int) bool {
	if x.personal {
		return x.total <= noteRoom
	}
	return size <= noteRoom && x.earlier == 0
}

// burst bounds the pieces that one poll moves, with the engine locked.
const burst = 32

// advance returns how many pieces it moved. It takes and gives the schedule's error.
func (x *exchange) advance(err *error) (work int, done bool) {
	if !x.begun {
		if x.earlier > 0 && *err != nil {
			return 1, true // the first has ended the collective
		}
		if x.begun = x.begin(*err != nil); !x.begun {
			return 0, false
		}
		work++
	}
	for before := -1; *err == nil && work > before && work < burst; {
		before = work
		if x.wrote < x.writes && x.hasRoom() {
			x.write()
			if work++; x.trades {
				continue // a lap ahead, it can refill each tray as it empties it
			}
		}
		if *err = x.check(); *err == nil && x.checked == x.to && x.read < x.rounds && x.ready(err) {
			x.consume()
			work++
		}
	}
	if *err != nil {
		x.abandon()
		return work, true
	}
	if x.wrote < x.writes || x.checked < x.to || x.read < x.rounds {
		return work, false
	}
	if x.trades {
		x.board.traded += uint32(x.rounds)
	}
	if kindOf(x.terms).mutual() && x.to-x.from == len(x.board.seats) {
		x.board.seen = x.board.now
	}
	return work, true
}

func (x *exchange) hasRoom() bool {
	if x.trades {
		return x.wrote-x.read < slots
	}
	return x.board.hasRoom()
}

// begin posts the note, with the first piece if it can.
func (x *exchange) begin(refuses bool) bool {
	b := x.board
	if x.earlier > 0 {
		x.checked = x.to
		x.report()
		return true
	}
	if b.posted {
		if b.posted, x.wrote = false, x.writes; x.rounds == 0 {
			x.report()
		}
		return true
	}
	if !b.open() {
		return false
	}
	n := b.note(b.me)
	if refuses {
		n.terms = 0
		return true
	}
	n.terms, n.size, n.first = x.terms, x.size, b.written
	if length := max(x.size, x.total); length > noteHead {
		b.touch(length)
	} else if x.tabled {
		b.touch(x.writes * x.step)
	}
	if x.rounds == 0 || x.trades {
		x.report()
	}
	switch {
	case x.tabled && x.from == x.to:
		x.postTable()
	case x.writes > 0 && x.inNote(x.size):
		x.fillNote()
		x.wrote = 1
	}
	if x.wrote < x.writes && x.hasRoom() {
		x.write()
	} else {
		shm.Publish(&n.stamp, b.now+uint64(x.wrote))
		b.wake()
	}
	return true
}

func (x *exchange) fillNote() {
	if own, page := &x.board.seats[x.board.me], pageOf(x.board.now); x.personal {
		copy(own.room(page, x.total), x.cells.data)
	} else {
		x.out.read(own.room(page, x.size), 0)
	}
}

func (x *exchange) write() {
	b, offset := x.board, x.wrote*x.step
	if !x.personal && !x.trades {
		x.out.read(b.slotOf(b.me, b.written)[:min(x.step, x.out.size()-offset)], offset)
	}
	for rank := 0; (x.personal || x.trades) && rank < len(b.seats); rank++ {
		block := x.out
		if x.personal {
			block = x.cells.at(rank)
		}
		if length := min(x.step, block.size()-offset); rank != b.me && length > 0 {
			block.read(x.cell(b.me, rank, b.written, x.wrote)[:length], offset)
		}
	}
	x.post(x.wrote)
	x.wrote++
}

// cell is what a writer has for one reader in a round, for which it used the slot
// with that number unless they trade.
func (x *exchange) cell(writer, reader int, number uint32, round int) []byte {
	if x.trades {
		return x.board.tray(writer, reader, x.board.traded+uint32(round))
	}
	return cellOf(x.board.slotOf(writer, number), writer, reader, shm.AlignUp(x.step, shm.CacheLine))
}

// post hands over the piece of a round.
func (x *exchange) post(round int) {
	b := x.board
	through := b.now + uint64(x.earlier+round+1)
	if !x.trades {
		b.holds[b.written%slots] = through
		b.written++
	}
	shm.Publish(&b.note(b.me).stamp, through)
	b.wake()
}

// check compares the notes that have come with this rank's.
func (x *exchange) check() error {
	for b := x.board; x.checked < x.to; x.checked++ {
		if x.checked == b.me {
			continue
		}
		n, want := b.note(x.checked), x.size
		if !n.has(b.now) {
			break
		}
		if x.in.parts != nil {
			want = x.in.parts[x.checked].size()
		}
		if n.terms != x.terms || n.size != want {
			return x.team.disagreement(x.checked, n, x.terms, want)
		}
		if x.tabled {
			x.checked++
			return x.readTable(x.from)
		}
	}
	return nil
}

// report tells the writers how far this rank has read.
func (x *exchange) report() {
	b, through := x.board, uint64(x.earlier+x.read)
	if (x.read == x.rounds || x.trades) && !x.continued {
		through = oneCollective
	}
	shm.Publish(b.seats[b.me].read, b.now+through)
	b.wake()
}

// abandon lets go of every rank that waits for this one.
func (x *exchange) abandon() {
	b := x.board
	shm.Publish(&b.note(b.me).stamp, b.now+abandoned)
	b.readsNoMore()
	b.wake()
}
