package kernel

import (
	"errors"
	"slices"

	"github.com/gomca/gomca/mpi"
)

var errResult = errors.New("wrong result")

// collective is a call, and what it must give. Its buffers are made of equal
// blocks of float64, and a task's size is that of the larger buffer.
type collective struct {
	outBlocks, inBlocks int
	origin              func(g *group, block int) origin
	call                func(g *group) error
}

// How many blocks a buffer has.
const (
	perRank = 0
	one     = 1
	perSide = 2 // in a line of ranks
)

// origin says that a received block is the sum of one block of some ranks.
// With no ranks, nothing is received there.
type origin struct{ first, ranks, block int }

var collectives = map[string]collective{
	"barrier":   {one, one, fromNobody, func(g *group) error { return g.comm.Barrier() }},
	"bcast":     {one, one, fromRoot, bcast},
	"reduce":    {one, one, sumAtRoot, func(g *group) error { return mpi.Reduce(g.comm, g.out, g.in, mpi.Sum, g.root) }},
	"allreduce": {one, one, sum, func(g *group) error { return mpi.Allreduce(g.comm, g.out, g.in, mpi.Sum) }},
	"scan":      {one, one, sumToHere, func(g *group) error { return mpi.Scan(g.comm, g.out, g.in, mpi.Sum) }},
	"exscan":    {one, one, sumBefore, func(g *group) error { return mpi.Exscan(g.comm, g.out, g.in, mpi.Sum) }},

	"gather":     {one, perRank, eachAtRoot, func(g *group) error { return mpi.Gather(g.comm, g.out, g.in, g.root) }},
	"gatherv":    {one, perRank, eachAtRoot, func(g *group) error { return mpi.Gatherv(g.comm, g.out, g.in, g.counts, g.offsets, g.root) }},
	"scatter":    {perRank, one, rootPart, func(g *group) error { return mpi.Scatter(g.comm, g.out, g.in, g.root) }},
	"scatterv":   {perRank, one, rootPart, func(g *group) error { return mpi.Scatterv(g.comm, g.out, g.counts, g.offsets, g.in, g.root) }},
	"allgather":  {one, perRank, each, func(g *group) error { return mpi.Allgather(g.comm, g.out, g.in) }},
	"allgatherv": {one, perRank, each, func(g *group) error { return mpi.Allgatherv(g.comm, g.out, g.in, g.counts, g.offsets) }},
	"alltoall":   {perRank, perRank, eachPart, func(g *group) error { return mpi.Alltoall(g.comm, g.out, g.in) }},
	"alltoallv":  {perRank, perRank, eachPart, alltoallv},
	"alltoallw":  {perRank, perRank, eachPart, func(g *group) error { return mpi.Alltoallw(g.comm, g.outViews, g.inViews) }},

	"reducescatter":      {perRank, one, sumPart, func(g *group) error { return mpi.ReduceScatter(g.comm, g.out, g.in, g.counts, mpi.Sum) }},
	"reducescatterblock": {perRank, one, sumPart, func(g *group) error { return mpi.ReduceScatterBlock(g.comm, g.out, g.in, mpi.Sum) }},
	"neighborallgather":  {one, perSide, side, func(g *group) error { return mpi.NeighborAllgather(g.comm, g.out, g.in) }},
	"neighboralltoall":   {perSide, perSide, sidePart, func(g *group) error { return mpi.NeighborAlltoall(g.comm, g.out, g.in) }},
}

func alltoallv(g *group) error {
	return mpi.Alltoallv(g.comm, g.out, g.counts, g.offsets, g.in, g.counts, g.offsets)
}

func bcast(g *group) error {
	if g.rank == g.root {
		return mpi.Bcast(g.comm, g.out, g.root)
	}
	return mpi.Bcast(g.comm, g.in, g.root)
}

func fromNobody(*group, int) origin     { return origin{} }
func fromRoot(g *group, _ int) origin   { return origin{g.root, 1, 0}.when(g.rank != g.root) }
func sum(g *group, _ int) origin        { return origin{0, g.size, 0} }
func sumAtRoot(g *group, _ int) origin  { return sum(g, 0).when(g.rank == g.root) }
func sumToHere(g *group, _ int) origin  { return origin{0, g.rank + 1, 0} }
func sumBefore(g *group, _ int) origin  { return origin{0, g.rank, 0} }
func sumPart(g *group, _ int) origin    { return origin{0, g.size, g.rank} }
func rootPart(g *group, _ int) origin   { return origin{g.root, 1, g.rank} }
func each(_ *group, b int) origin       { return origin{b, 1, 0} }
func eachAtRoot(g *group, b int) origin { return each(g, b).when(g.rank == g.root) }
func eachPart(g *group, b int) origin   { return origin{b, 1, g.rank} }

func side(g *group, b int) origin {
	rank := g.rank - 1 + 2*b
	return origin{rank, 1, 0}.when(rank >= 0 && rank < g.size)
}

func sidePart(g *group, b int) origin {
	o := side(g, b)
	o.block = 1 - b
	return o
}

func (o origin) when(receives bool) origin {
	if !receives {
		return origin{}
	}
	return o
}

// group is one rank's part in a collective. Element i of what it sends is
// rank + size*i, and the first of each block grows by one with every call.
type group struct {
	collective
	comm              *mpi.Comm
	rank, size, root  int
	count             int // elements in a block
	out, in           []float64
	seq               float64
	counts, offsets   []int
	outViews, inViews []mpi.View
}

func (c collective) open(t *task) loop {
	g := &group{collective: c, comm: t.world, rank: t.world.Rank(), size: t.world.Size()}
	if c.outBlocks == perRank {
		g.outBlocks = g.size
	}
	if c.inBlocks == perRank {
		g.inBlocks = g.size
	}
	g.count = max(1, t.bytes/word/max(g.outBlocks, g.inBlocks))
	g.out, g.in = buffer[float64](t, g.outBlocks*g.count), buffer[float64](t, g.inBlocks*g.count)
	for i := range g.out {
		g.out[i] = float64(g.rank + g.size*i)
	}
	for rank := range g.size {
		g.counts, g.offsets = append(g.counts, g.count), append(g.offsets, rank*g.count)
	}
	g.outViews, g.inViews = views(g.out, g.count), views(g.in, g.count)
	if c.inBlocks == perSide {
		line, err := t.world.CartCreate([]int{g.size}, []bool{false})
		g.comm, t.err, t.cleanup = line, errors.Join(t.err, err), append(t.cleanup, line.Free)
	}
	return loop{g.run, func() error { return g.check(g.count) }, 1}
}

func views(buf []float64, count int) (blocks []mpi.View) {
	for block := range slices.Chunk(buf, count) {
		blocks = append(blocks, mpi.ViewOf(block))
	}
	return blocks
}

// run moves the root on with every call, so that no rank can run far ahead.
func (g *group) run(n int) error {
	for range n {
		g.seq++
		g.root++
		if g.root == g.size {
			g.root = 0
		}
		for block := range g.outBlocks {
			g.out[block*g.count]++
		}
		if err := g.call(g); err != nil {
			return err
		}
		if err := g.check(1); err != nil {
			return err
		}
	}
	return nil
}

// check looks at the first elements of each received block.
func (g *group) check(elements int) error {
	for block := range g.inBlocks {
		o := g.origin(g, block)
		for i := 0; i < elements && o.ranks > 0; i++ {
			mean := float64(o.first+g.size*(o.block*g.count+i)) + float64(o.ranks-1)*0.5
			if i == 0 {
				mean += g.seq
			}
			if g.in[block*g.count+i] != mean*float64(o.ranks) {
				return errResult
			}
		}
	}
	return nil
}
