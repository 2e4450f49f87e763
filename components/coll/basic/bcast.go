package basic

import "github.com/gomca/gomca/mca/coll"

// Barrier doubles the run of ranks that each has heard from.
func Barrier(b *coll.Builder) {
	for distance := 1; distance < b.Ranks; distance *= 2 {
		b.Sendrecv(b.Rank+distance, coll.Span{}, b.Rank-distance, coll.Span{})
	}
}

// Bcast copies the root's buf, a whole vector, to every rank. It may cut the data.
func Bcast(b *coll.Builder, buf coll.Span, root int) {
	if b.Algorithm != ScatterAllgather && (!auto(b) || b.Ranks <= 4 || !large(b, 1)) {
		BcastBinomial(b, buf, root)
		return
	}
	b.Cut(b.Ranks)
	scatterLinear(b, buf, buf.Block(b.Rank), root)
	allgatherRing(b, Parts{All: buf}, root)
}

// BcastBinomial passes buf down a tree.
func BcastBinomial(b *coll.Builder, buf coll.Span, root int) {
	t := treeFrom(b, root)
	if b.Rank != root {
		b.Receive(b.Rank-t.reach, buf)
		b.Wait()
	}
	for child := t.reach / 2; child > 0; child /= 2 {
		if child < t.size {
			b.Send(b.Rank+child, buf)
		}
	}
	b.Wait()
}
