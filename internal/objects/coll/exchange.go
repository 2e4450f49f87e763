package coll

import (
	"slices"

	"github.com/gomca/gomca/internal/objects/reduce"
	"github.com/gomca/gomca/mca/shm"
)

// exchange is one rank's part in a collective in a segment. Beside the eager stages, it
// moves long data in rounds: in each the rank writes a piece of its own, and reads a
// piece from each of a range of ranks.
type exchange struct {
	segment *segment
	team    *team
	eager   eager
	step    int // how much of a buffer or a block a round moves

	out      buffer // for every reader, or else
	cells    blocks // one for each
	personal bool
	trades   bool // every rank writes as many rounds as it reads, in swap slots
	writes   int

	from, to  int
	in        blocks // where each rank's data goes, or else
	into      buffer // where the one writer's goes, or the combination of all
	op        *reduce.Op
	own       []byte // this rank's operand
	chained   bool   // only the rank before is read, and its piece is passed on
	inclusive bool   // in a chain, into gets this rank's operand too
	alone     bool   // no other rank reads the same pieces
	rounds    int

	// A second exchange can go on under the descriptor of a first.
	continued bool
	earlier   int // the rounds of the first, in the second

	begun, collected bool
	wrote, read      int
}

// exchange adds one that so far neither writes nor reads.
func (s *schedule) exchange() *exchange {
	s.add(runExchange, int32(len(s.exchanges)))
	s.exchanges = slices.Grow(s.exchanges, 1)[:len(s.exchanges)+1] // close has zeroed it
	x := &s.exchanges[len(s.exchanges)-1]
	x.segment, x.team, x.step = s.comm.segment, s.comm.local, s.comm.segment.piece
	x.eager.terms, x.eager.op = s.terms, s.op
	return x
}

func (x *exchange) roundsFor(length int) int {
	if length <= x.step {
		return min(length, 1)
	}
	return (length + x.step - 1) / x.step
}

// burst bounds the pieces that one poll moves, with the engine locked.
const burst = 32

// advance returns how many pieces it moved. It takes and gives the schedule's error.
func (x *exchange) advance(err *error) (work int, done bool) {
	if !x.begun {
		if x.earlier > 0 && *err != nil {
			return 1, true // the first has ended the collective
		}
		x.begun = x.begin(*err != nil)
		if !x.begun {
			return 0, false
		}
		work++
	}
	for before := -1; *err == nil && work > before && work < burst; {
		before = work
		if x.wrote < x.writes && x.hasRoom() {
			x.write()
			work++
			if x.trades {
				continue // a lap ahead, it can refill each swap slot as it empties it
			}
		}
		if !x.collected {
			*err = x.takeDescriptors()
		}
		if x.collected && x.read < x.rounds && x.ready(err) {
			x.consume()
			work++
		}
	}
	if *err != nil {
		x.abandon()
		return work, true
	}
	if x.wrote < x.writes || !x.collected || x.read < x.rounds {
		return work, false
	}
	if x.trades {
		x.segment.traded += uint32(x.rounds)
	}
	x.segment.end(&x.eager)
	return work, true
}

func (x *exchange) hasRoom() bool {
	if x.trades {
		return x.wrote-x.read < slots
	}
	return x.segment.hasRoom()
}

// begin posts the descriptor, with the first piece if it can.
func (x *exchange) begin(refuses bool) bool {
	b := x.segment
	if x.earlier > 0 {
		x.collected = true
		x.report()
		return true
	}
	b.measureParts(&x.eager)
	if b.posted {
		return true
	}
	e := &x.eager
	if refuses {
		*e = eager{}
	}
	e.reads = e.reads || x.continued || x.rounds > 0 && !x.trades
	if !b.prepare(e) {
		return false
	}
	if !refuses && x.writes > 0 && x.hasRoom() {
		x.write()
	} else {
		shm.Publish(&b.descriptor(b.me).stamp, b.now)
		b.wake()
	}
	if e.long {
		b.touch(max(x.writes, x.rounds) * x.step)
	} else if len(e.give) > inlineLimit {
		b.touch(len(e.give))
	}
	return true
}

func (x *exchange) write() {
	b, offset := x.segment, x.operandOffset(x.wrote)
	if !x.personal && !x.trades {
		x.out.read(b.slotOf(b.me, b.written)[:min(x.step, x.out.size()-offset)], offset)
	}
	for rank := 0; (x.personal || x.trades) && rank < len(b.members); rank++ {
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
		return x.segment.swapCell(writer, reader, x.segment.traded+uint32(round))
	}
	return cellOf(x.segment.slotOf(writer, number), writer, reader, shm.AlignUp(x.step, shm.CacheLine))
}

// post hands over the piece of a round.
func (x *exchange) post(round int) {
	b := x.segment
	through := b.now + uint64(x.earlier+round+1)
	if !x.trades {
		b.holds[b.written%slots] = through
		b.written++
	}
	shm.Publish(&b.descriptor(b.me).stamp, through)
	b.wake()
}

// takeDescriptors delivers the descriptors once all have come, unless one disagrees with this rank's.
func (x *exchange) takeDescriptors() error {
	b, e := x.segment, &x.eager
	switch b.collect(e, 0) {
	case arrived:
		b.deliver(e)
		b.deliverParts(e)
		x.collected = true
		if !e.long {
			x.rounds = 0
		}
	case differs:
		if e.next < e.to {
			p, page := b.sourceOf(e.next)
			return x.team.disagreement(e.next, &p.descriptors[page], e.terms, b.sizeOf(e, e.next))
		}
		_, length, _ := b.lookUp(b.found[e.from])
		return lengthError(rankName(x.team.name(e.from)), length, e.length)
	}
	return nil
}

// report tells the writers how far this rank has read.
func (x *exchange) report() {
	b, through := x.segment, uint64(x.earlier+x.read)
	if (x.read == x.rounds || x.trades) && !x.continued {
		through = oneCollective
	}
	shm.Publish(b.members[b.me].read, b.now+through)
	b.wake()
}

// abandon lets go of every rank that waits for this one.
func (x *exchange) abandon() {
	b := x.segment
	shm.Publish(&b.descriptor(b.me).stamp, b.now+abandoned)
	b.posted = false
	b.readsNoMore()
	b.wake()
}
