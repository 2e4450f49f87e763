package basic

import "github.com/gomca/gomca/mca/coll"

// byTree reports whether a gather or a scatter takes a tree.
func byTree(b *coll.Builder) bool {
	return !b.Kind.Varies() && (b.Algorithm == Binomial || auto(b) && b.Ranks > manyRanks && !large(b, b.Ranks))
}

// Gather puts each rank's block into the root's recv.
func Gather(b *coll.Builder, send, recv coll.Span, root int) {
	if byTree(b) {
		gatherBinomial(b, send, recv, root)
	} else {
		gatherLinear(b, send, recv, root)
	}
}

func gatherLinear(b *coll.Builder, send, recv coll.Span, root int) {
	if b.Rank == root {
		receiveFromOthers(b, recv.Block)
		b.Copy(recv.Block(root), send)
	} else {
		b.Send(root, send)
	}
	b.Wait()
}

func gatherBinomial(b *coll.Builder, send, recv coll.Span, root int) {
	t := treeFrom(b, root)
	subtree := b.ScratchBlocks(t.size)
	b.Copy(subtree.Block(0), send)
	for child := 1; child < t.size; child *= 2 {
		b.Receive(b.Rank+child, t.below(subtree, child))
	}
	b.Wait()
	if b.Rank == root {
		rotate(b, recv, subtree, b.Ranks-root)
	} else {
		b.Send(b.Rank-t.reach, subtree)
	}
	b.Wait()
}

func scatter(b *coll.Builder, send, recv coll.Span, root int) {
	if byTree(b) {
		scatterBinomial(b, send, recv, root)
	} else {
		scatterLinear(b, send, recv, root)
	}
}

func scatterLinear(b *coll.Builder, send, recv coll.Span, root int) {
	if b.Rank == root {
		sendToOthers(b, send.Block)
		b.Copy(recv, send.Block(root))
	} else {
		b.Receive(root, recv)
	}
	b.Wait()
}

func scatterBinomial(b *coll.Builder, send, recv coll.Span, root int) {
	t := treeFrom(b, root)
	subtree := b.ScratchBlocks(t.size)
	own := subtree.Block(0)
	if b.Rank == root {
		rotate(b, subtree, send, root)
		own = send.Block(root) // so that a root in place writes nothing
	} else {
		b.Receive(b.Rank-t.reach, subtree)
		b.Wait()
	}
	for child := t.reach / 2; child > 0; child /= 2 {
		if child < t.size {
			b.Send(b.Rank+child, t.below(subtree, child))
		}
	}
	b.Copy(recv, own)
	b.Wait()
}
