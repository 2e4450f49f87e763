package basic

import "github.com/gomca/gomca/mca/coll"

// Parts gives each rank a part of a span.
type Parts struct {
	All coll.Span
	// Starts holds the first block of each rank's part, and then the end of the last.
	// If it is nil each rank has one block.
	Starts []int
}

func (p Parts) of(rank int) coll.Span { return p.run(rank, rank+1) }

// run returns the parts of the ranks from i up to j.
func (p Parts) run(i, j int) coll.Span {
	if p.Starts == nil {
		return p.All.Blocks(i, j)
	}
	return p.All.Blocks(p.Starts[i], p.Starts[j])
}

// Allgather gives every rank each rank's send, in its part of recv.
func Allgather(b *coll.Builder, send coll.Span, recv Parts) {
	switch {
	case b.Kind.Varies() && b.Algorithm != Ring, b.Algorithm == Linear, auto(b) && b.Ranks <= 3:
		allgatherLinear(b, send, recv)
	case b.Algorithm == Ring, auto(b) && large(b, recv.All.Len()):
		b.Copy(recv.of(b.Rank), send)
		allgatherRing(b, recv, -1)
	default:
		b.Copy(recv.of(b.Rank), send)
		allgatherBruck(b, recv)
	}
}

func allgatherLinear(b *coll.Builder, send coll.Span, recv Parts) {
	alltoallLinear(b, func(int) coll.Span { return send }, recv.of)
}

// allgatherRing passes on the parts, of which each rank has its own. The rank that
// is full, if any, has them all and is sent none.
func allgatherRing(b *coll.Builder, all Parts, full int) {
	for turn := range b.Ranks - 1 {
		if b.Wrap(b.Rank+1) != full {
			b.Send(b.Rank+1, all.of(b.Wrap(b.Rank-turn)))
		}
		if b.Rank != full {
			b.Receive(b.Rank-1, all.of(b.Wrap(b.Rank-turn-1)))
		}
		b.Wait()
	}
}

// allgatherBruck doubles the run of parts that each rank has, from its own on. A run
// that passes the last part goes as two messages.
func allgatherBruck(b *coll.Builder, all Parts) {
	n, me := b.Ranks, b.Rank
	for have := 1; have < n; have *= 2 {
		count, from := min(have, n-have), b.Wrap(me+have)
		b.Send(me-have, all.run(me, min(me+count, n)))
		if me+count > n {
			b.Send(me-have, all.run(0, me+count-n))
		}
		b.Receive(from, all.run(from, min(from+count, n)))
		if from+count > n {
			b.Receive(from, all.run(0, from+count-n))
		}
		b.Wait()
	}
}
