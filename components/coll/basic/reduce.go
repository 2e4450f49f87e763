package basic

import (
	"math/bits"

	"github.com/gomca/gomca/mca/coll"
)

// Reduce combines the ranks' send, a whole vector, into the root's recv. It may cut the data.
func Reduce(b *coll.Builder, send, recv coll.Span, root int) {
	if b.Ranks == 1 || b.Algorithm != ScatterGather && (!auto(b) || b.Ranks <= 4 || !large(b, 1)) {
		ReduceBinomial(b, send, recv, root)
		return
	}
	b.Cut(b.Ranks)
	mine := recv.Block(root)
	if b.Rank != root {
		mine = b.Scratch(send.Block(b.Rank))
	}
	reduceScatterLinear(b, send, mine)
	gatherLinear(b, mine, recv, root)
}

// ReduceBinomial combines up a tree. If the order of the ranks matters, its top is
// rank 0, which passes the result on to the root.
func ReduceBinomial(b *coll.Builder, send, recv coll.Span, root int) {
	top := root
	if !b.Commutative {
		top = 0
	}
	t, partial := treeFrom(b, top), send
	if t.size > 1 {
		sum, theirs := recv, b.Scratch(send)
		if b.Rank != root {
			sum = b.Scratch(send)
		}
		for child := 1; child < t.size; child *= 2 {
			b.Receive(b.Rank+child, theirs)
			b.Wait()
			b.Reduce(sum, partial, theirs)
			partial = sum
		}
	}
	switch {
	case b.Rank != top:
		b.Send(b.Rank-t.reach, partial)
	case b.Rank != root:
		b.Send(root, partial)
	default:
		b.Copy(recv, partial)
	}
	b.Wait()
	if b.Rank == root && root != top {
		b.Receive(top, recv)
		b.Wait()
	}
}

// Allreduce is [Reduce] for every rank, and gives all of them the same bits.
func Allreduce(b *coll.Builder, send, recv coll.Span) {
	switch {
	case b.Ranks == 1:
		b.Copy(recv, send)
	case b.Algorithm == ScatterAllgather, auto(b) && b.Ranks > 2 && large(b, 1):
		b.Cut(b.Ranks)
		reduceScatterLinear(b, send, recv.Block(b.Rank))
		allgatherLinear(b, recv.Block(b.Rank), Parts{All: recv})
	default:
		allreduceDoubling(b, send, recv)
	}
}

// allreduceDoubling swaps partial results among a power of two of the ranks. To get
// there, some even ranks first leave their part to the next.
func allreduceDoubling(b *coll.Builder, send, recv coll.Span) {
	me, active := b.Rank, 1<<(bits.Len(uint(b.Ranks))-1)
	extra := b.Ranks - active
	paired := me < 2*extra
	if paired && me%2 == 0 {
		b.Send(me+1, send)
		b.Wait()
		b.Receive(me+1, recv)
		b.Wait()
		return
	}
	partial, theirs, place := send, b.Scratch(send), me-extra
	if paired {
		b.Receive(me-1, theirs)
		b.Wait()
		b.Reduce(recv, theirs, send)
		partial, place = recv, me/2
	}
	for bit := 1; bit < active; bit *= 2 {
		other := place ^ bit
		peer := min(2*other+1, other+extra)
		b.Sendrecv(peer, partial, peer, theirs)
		if other < place {
			b.Reduce(recv, theirs, partial)
		} else {
			b.Reduce(recv, partial, theirs)
		}
		partial = recv
	}
	if paired {
		b.Send(me-1, recv)
		b.Wait()
	}
}

func reduceScatter(b *coll.Builder, send, recv coll.Span) {
	switch {
	case b.Ranks == 1:
		b.Copy(recv, send)
	case b.Algorithm == Linear, auto(b) && (b.Ranks <= 4 || large(b, 1)):
		reduceScatterLinear(b, send, recv)
	default:
		all := b.Scratch(send)
		allreduceDoubling(b, send, all)
		b.Copy(recv, all.Block(b.Rank))
	}
}

// reduceScatterLinear sends each block straight to the rank that combines it.
func reduceScatterLinear(b *coll.Builder, send, recv coll.Span) {
	operands := make([]coll.Span, b.Ranks)
	for rank := range operands {
		operands[rank] = send.Block(b.Rank)
		if rank != b.Rank {
			operands[rank] = b.Scratch(recv)
		}
	}
	sendToOthers(b, send.Block)
	receiveFromOthers(b, func(rank int) coll.Span { return operands[rank] })
	b.Wait()
	partial, sum, last := operands[0], operands[0], b.Ranks-1
	if b.Rank == 0 {
		sum = operands[1]
	}
	for _, operand := range operands[1:last] {
		b.Reduce(sum, partial, operand)
		partial = sum
	}
	b.Reduce(recv, partial, operands[last])
}
