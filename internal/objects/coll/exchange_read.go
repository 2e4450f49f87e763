package coll

import "github.com/gomca/gomca/mca/shm"

// ready reports whether the next round can be read.
func (x *exchange) ready(err *error) bool {
	b, from := x.segment, x.from
	if x.read == x.wrote && x.wrote < x.writes {
		return false // the result may overwrite what is yet to be written
	}
	if x.chained {
		from = x.to - 1
		if b.me < len(b.members)-1 && !b.hasRoom() {
			return false
		}
	}
	for rank := from; rank < x.to; rank++ {
		if rank == b.me || x.length(rank) <= 0 && !x.personal {
			continue
		}
		switch pieces := b.descriptor(rank).pieces(b.now); {
		case pieces == abandoned:
			*err = x.team.failedOn(rank)
			return false
		case pieces <= uint64(x.earlier+x.read):
			return false
		}
	}
	return true
}

func (x *exchange) target(rank int) buffer {
	if x.into.bytes != nil || x.op != nil {
		return x.into
	}
	return x.in.at(rank)
}

// length is how much the next round takes from a rank, if that is above zero.
func (x *exchange) length(rank int) int {
	size := x.target(rank).size()
	if x.in.parts != nil && size <= eagerLimit {
		return 0 // it came in the descriptor
	}
	return min(x.step, size-x.read*x.step)
}

// piece is what a rank has written for this one in the next round.
func (x *exchange) piece(rank, length int) []byte {
	b := x.segment
	if rank == b.me {
		return x.own[x.read*x.step:][:length]
	}
	number := b.descriptor(rank).first + uint32(x.read)
	if x.personal || x.trades {
		return x.cell(rank, b.me, number, x.read)[:length]
	}
	return b.slotOf(rank, number)[:length]
}

func (x *exchange) consume() {
	offset := x.read * x.step
	switch length := x.length(0); {
	case x.op == nil:
		x.collect(offset)
	case x.chained:
		x.passOn(x.into.bytes[offset:][:length])
	case x.splits(x.read):
		x.consumeSplit()
	case x.trades && !x.personal && x.wrote < x.writes:
		x.foldAndRefill(x.into.bytes[offset:][:length])
	case length > 0:
		x.fold(x.into.bytes[offset:][:length])
	}
	x.read++
	if !x.trades {
		x.report()
	}
}

// spoils reports that a piece is for this rank alone, and goes back to its writer.
func (x *exchange) spoils(length int) bool { return x.alone && length > eagerLimit }

func (x *exchange) collect(offset int) {
	for rank := x.from; rank < x.to; rank++ {
		length := x.length(rank)
		if rank == x.segment.me || length <= 0 {
			continue
		}
		if target, piece := x.target(rank), x.piece(rank, length); x.spoils(length) && target.layout == nil {
			shm.Drain(target.bytes[offset:], piece)
		} else {
			target.write(piece, offset)
		}
	}
}

// fold combines the pieces in the order of the ranks. Only the last step writes
// dst, which may hold this rank's operand.
func (x *exchange) fold(dst []byte) {
	partial, last := x.piece(x.from, len(dst)), x.to-1
	if x.from == last {
		copy(dst, partial)
	} else {
		for rank, spare := x.from+1, x.segment.spare[:len(dst)]; rank < last; rank++ {
			x.op.Apply(spare, partial, x.piece(rank, len(dst)))
			partial = spare
		}
		x.op.Apply(dst, partial, x.piece(last, len(dst)))
	}
	for rank := x.from; rank < x.to && x.spoils(len(dst)); rank++ {
		if rank != x.segment.me {
			shm.Spoil(x.piece(rank, len(dst)))
		}
	}
}

// passOn is a round of a chained scan.
func (x *exchange) passOn(dst []byte) {
	b := x.segment
	lower, own := x.piece(b.me-1, len(dst)), x.piece(b.me, len(dst))
	switch {
	case b.me < len(b.members)-1:
		next := b.slotOf(b.me, b.written)[:len(dst)]
		x.op.Apply(next, lower, own)
		if x.inclusive {
			copy(dst, next)
		}
		x.post(x.read)
	case x.inclusive:
		x.op.Apply(dst, lower, own)
	}
	if x.inclusive {
		shm.Spoil(lower)
	} else {
		shm.Drain(dst, lower)
	}
}
