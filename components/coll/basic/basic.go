// Package basic is the coll that runs every collective over messages, and so serves
// whatever the others decline.
//
// Other components may build on its algorithms, among any group of ranks. Each leaves
// no message under way. Reductions combine in an order that only the shape decides,
// and take a recv that is send or lies apart from it.
package basic

import "github.com/gomca/gomca/mca/coll"

// Component is coll/basic. Its aliases are Open MPI's components that it stands for.
var Component = coll.Component{
	Name: "basic", Aliases: []string{"tuned", "libnbc", "self", "inter"}, Priority: 10,
	Open: coll.Planner(plan).Open,
}

// The values of coll_KIND_algorithm, and so of [coll.Tuning.Algorithm].
const (
	Linear            = "linear"
	Binomial          = "binomial"
	Bruck             = "bruck"
	Ring              = "ring"
	Dissemination     = "dissemination"
	RecursiveDoubling = "recursive_doubling"
	ScatterAllgather  = "scatter_allgather"
	ScatterGather     = "scatter_gather"
)

func plan(b *coll.Builder) bool {
	send, recv := b.Buffers()
	switch b.Kind {
	case coll.Barrier:
		Barrier(b)
	case coll.Bcast:
		Bcast(b, recv, b.Root)
	case coll.Gather, coll.Gatherv:
		Gather(b, send, recv, b.Root)
	case coll.Scatter, coll.Scatterv:
		scatter(b, send, recv, b.Root)
	case coll.Allgather, coll.Allgatherv:
		Allgather(b, send, Parts{All: recv})
	case coll.Alltoall, coll.Alltoallv:
		alltoall(b, send, recv)
	case coll.Reduce:
		Reduce(b, send, recv, b.Root)
	case coll.Allreduce:
		Allreduce(b, send, recv)
	case coll.ReduceScatterBlock, coll.ReduceScatter:
		reduceScatter(b, send, recv)
	case coll.Scan, coll.Exscan:
		scan(b, send, recv)
	default:
		return false
	}
	return true
}

// manyRanks is where a message to each rank begins to cost more than a tree.
const manyRanks = 16

func auto(b *coll.Builder) bool { return b.Algorithm == "" }

// large reports that the call's size, that many times over, is worth cutting into a
// block for each rank.
func large(b *coll.Builder, times int) bool {
	total := max(b.LargeSize, b.LargeSize/manyRanks*b.Ranks)
	return b.AtLeast((total + times - 1) / times)
}

// tree is a rank's part in a binomial tree. Its place counts from the root. Its
// children are at the powers of two below reach, and its parent reach before it.
type tree struct {
	place, reach int
	size         int // of its subtree, which holds the places from its own on
}

func treeFrom(b *coll.Builder, root int) tree {
	t := tree{place: b.Wrap(b.Rank - root), reach: 1}
	for t.reach < b.Ranks && t.place&t.reach == 0 {
		t.reach *= 2
	}
	t.size = min(t.reach, b.Ranks-t.place)
	return t
}

// below returns the blocks of a child's subtree, given those of the rank's own.
func (t tree) below(subtree coll.Span, child int) coll.Span {
	return subtree.Blocks(child, min(2*child, t.size))
}

// sendToOthers and receiveFromOthers go around the ring in opposite directions, so
// that the ranks do not all turn to the same one first.
func sendToOthers(b *coll.Builder, part func(rank int) coll.Span) {
	for distance := 1; distance < b.Ranks; distance++ {
		to := b.Wrap(b.Rank + distance)
		b.Send(to, part(to))
	}
}

func receiveFromOthers(b *coll.Builder, part func(rank int) coll.Span) {
	for distance := 1; distance < b.Ranks; distance++ {
		from := b.Wrap(b.Rank - distance)
		b.Receive(from, part(from))
	}
}

// rotate copies from to to, beginning with the block at start.
func rotate(b *coll.Builder, to, from coll.Span, start int) {
	rest := from.Len() - start
	b.Copy(to.Blocks(0, rest), from.Blocks(start, from.Len()))
	b.Copy(to.Blocks(rest, to.Len()), from.Blocks(0, start))
}
