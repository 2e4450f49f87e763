package coll

import "github.com/gomca/gomca/mca/shm"

// In an allreduce of two ranks, each refills the cell that it has just read, and so
// sends it back. They split each whole group of pieces, so that a piece is folded once:
//
//	first lap    a rank gets the other's operand for its half, and returns the result
//	second lap   it gets the result for the other's half, and returns its next operand
//
// Both ranks fold the pieces after the last whole group.

const (
	// groupPieces is how many pieces, and so how many rounds, make two laps.
	groupPieces = 2 * slots
	// stride is about what a processor can fetch from another while it stores as much.
	stride = 2 << 10
)

// splits reports whether a round lies in a whole group.
func (x *exchange) splits(round int) bool {
	return x.trades && !x.personal && x.op != nil && (round/groupPieces+1)*groupPieces*x.step <= len(x.own)
}

// splitOffset is where the piece that a rank folds lies, for a round of either lap.
func (x *exchange) splitOffset(round, rank int) int {
	return (round - round%groupPieces + rank*slots + round%slots) * x.step
}

// operandOffset is where the piece begins that this rank gives in a round.
func (x *exchange) operandOffset(round int) int {
	if x.splits(round) {
		return x.splitOffset(round, 1-x.segment.me)
	}
	return round * x.step
}

func (x *exchange) consumeSplit() {
	me := x.segment.me
	cell := x.piece(1-me, x.step)
	if x.read%groupPieces < slots {
		offset := x.splitOffset(x.read, me)
		dst := x.into.bytes[offset:][:x.step]
		x.foldPair(dst, x.own[offset:], cell, dst)
	} else {
		dst := x.into.bytes[x.splitOffset(x.read, 1-me):][:x.step]
		if x.wrote == x.writes {
			shm.Drain(dst, cell)
			return
		}
		takeAndRefill(dst, cell, x.own[x.operandOffset(x.wrote):])
	}
	x.post(x.wrote)
	x.wrote++
}

// takeAndRefill copies cell to dst, and then the start of next to cell.
func takeAndRefill(dst, cell, next []byte) {
	step := stride
	if shm.Overwrites(len(cell)) {
		step = len(cell)
	}
	for at := 0; at < len(cell); at += step {
		part := cell[at:min(at+step, len(cell))]
		shm.Copy(dst[at:], part)
		n := min(len(part), len(next))
		shm.Fill(part, next[:n])
		next = next[n:]
	}
}

// foldAndRefill is fold and then write.
func (x *exchange) foldAndRefill(dst []byte) {
	me := x.segment.me
	x.foldPair(dst, x.piece(me, len(dst)), x.piece(1-me, len(dst)), x.own[x.wrote*x.step:])
	x.post(x.wrote)
	x.wrote++
}

// foldPair combines this rank's operand with the other's in cell, and refills cell
// from next, a stride at a time. Next may be dst itself.
func (x *exchange) foldPair(dst, own, cell, next []byte) {
	lower, higher := own, cell
	if x.segment.me == 1 {
		lower, higher = cell, own
	}
	step := max(stride-stride%x.op.Size, x.op.Size)
	for at := 0; at < len(dst); at += step {
		end := min(at+step, len(dst))
		x.op.Apply(dst[at:end], lower[at:], higher[at:])
		shm.Copy(cell[at:end], next)
		next = next[min(end-at, len(next)):]
	}
}
