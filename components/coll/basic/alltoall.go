package basic

import "github.com/gomca/gomca/mca/coll"

// bruckLimit is the longest block that is worth forwarding to save messages.
const bruckLimit = 256

func alltoall(b *coll.Builder, send, recv coll.Span) {
	if !b.Kind.Varies() && (b.Algorithm == Bruck || auto(b) && b.Ranks > manyRanks && !b.AtLeast(bruckLimit+1)) {
		alltoallBruck(b, send, recv)
	} else {
		alltoallLinear(b, send.Block, recv.Block)
	}
}

func alltoallLinear(b *coll.Builder, send, recv func(rank int) coll.Span) {
	sendToOthers(b, send)
	receiveFromOthers(b, recv)
	b.Copy(recv(b.Rank), send(b.Rank))
	b.Wait()
}

// alltoallBruck numbers blocks by the distance that they have to go, and in each turn
// moves those that have one bit set.
func alltoallBruck(b *coll.Builder, send, recv coll.Span) {
	n := b.Ranks
	held, out, in := b.ScratchBlocks(n), b.ScratchBlocks(n/2), b.ScratchBlocks(n/2)
	rotate(b, held, send, b.Rank)
	for bit := 1; bit < n; bit *= 2 {
		count := 0
		for first := bit; first < n; first += 2 * bit {
			run := min(bit, n-first)
			b.Copy(out.Blocks(count, count+run), held.Blocks(first, first+run))
			count += run
		}
		b.Sendrecv(b.Rank+bit, out.Blocks(0, count), b.Rank-bit, in.Blocks(0, count))
		for first := bit; first < n; first += 2 * bit {
			run, at := min(bit, n-first), (first-bit)/2
			b.Copy(held.Blocks(first, first+run), in.Blocks(at, at+run))
		}
	}
	for distance := range n {
		b.Copy(recv.Block(b.Wrap(b.Rank-distance)), held.Block(distance))
	}
}
