package cabi

import (
	"cmp"
	"slices"

	"github.com/gomca/gomca/internal/objects/comm"
	"github.com/gomca/gomca/internal/objects/errclass"
)

func checkDimensions(n int) error {
	if n < 0 {
		return errclass.Dims.Errorf("%v: there cannot be %d", comm.ErrDims, n)
	}
	return nil
}

func dimsCreate(size, n int, list list) error {
	r := reader{checkDimensions(n)}
	dims := r.ints(list, n)
	if r.err != nil {
		return r.err
	}
	return cmp.Or(comm.FillDims(size, dims), list.store(dims, n))
}

func topoTest(c *communicator, out *int32) error {
	*out = [...]int32{comm.NoTopology: mpiUndefined, comm.Cartesian: mpiCart, comm.Graph: mpiGraph, comm.DistGraph: mpiDistGraph}[c.Kind()]
	return nil
}

func readGrid(n int, dims, periods list) (comm.Grid, error) {
	r := reader{checkDimensions(n)}
	g := comm.Grid{Dims: r.ints(dims, n), Periodic: r.bools(periods, n)}
	return g, r.err
}

func cartCreate(c *communicator, n int, dims, periods list, out *handle) error {
	g, err := readGrid(n, dims, periods)
	if err != nil {
		return err
	}
	return c.yields(out)(c.CreateCart(g))
}

func cartMap(c *communicator, n int, dims, periods list, out *int32) error {
	g, readErr := readGrid(n, dims, periods)
	rank, err := c.CartMap(g)
	*out = int32(rank)
	return cmp.Or(readErr, err)
}

// with passes c's topology, which must be of that kind, to use.
func (c *communicator) with(kind comm.Kind, use func(*comm.Topology) error) error {
	t, err := c.Topology(kind)
	if err != nil {
		return err
	}
	return use(t)
}

func cartdimGet(c *communicator, n *int32) error {
	return c.with(comm.Cartesian, func(t *comm.Topology) error { *n = int32(len(t.Grid.Dims)); return nil })
}

func cartGet(c *communicator, room int, dims, periods, coords list) error {
	return c.with(comm.Cartesian, func(t *comm.Topology) error {
		var flags []int
		for _, periodic := range t.Grid.Periodic {
			flags = append(flags, int(truth(periodic)))
		}
		return cmp.Or(cartCoords(c, c.Rank(), room, coords), dims.store(t.Grid.Dims, room), periods.store(flags, room))
	})
}

func cartCoords(c *communicator, rank, room int, out list) error {
	return c.with(comm.Cartesian, func(t *comm.Topology) error {
		coords, err := t.Grid.Coords(rank)
		if room < len(coords) {
			return badArgument("maxdims is %d, and the grid has %d dimensions", room, len(coords))
		}
		return cmp.Or(err, out.store(coords, room))
	})
}

func cartRank(c *communicator, coords list, out *int32) error {
	return c.with(comm.Cartesian, func(t *comm.Topology) error {
		var r reader
		rank, err := t.Grid.Rank(r.ints(coords, len(t.Grid.Dims)))
		*out = int32(rank)
		return cmp.Or(r.err, err)
	})
}

func cartShift(c *communicator, dim, steps int, sourceOut, destOut *int32) error {
	return c.with(comm.Cartesian, func(t *comm.Topology) error {
		source, dest, err := t.Grid.Shift(c.Rank(), dim, steps)
		*sourceOut, *destOut = int32(source), int32(dest)
		return err
	})
}

func cartSub(c *communicator, keep list, out *handle) error {
	return c.with(comm.Cartesian, func(t *comm.Topology) error {
		var r reader
		kept := r.bools(keep, len(t.Grid.Dims))
		if r.err == nil && !slices.Contains(kept, true) { // as in MPICH, only rank 0 has a grid of no dimensions
			return c.yields(out)(c.CreateCart(comm.Grid{}))
		}
		err := c.yields(out)(c.CartSub(kept))
		return cmp.Or(r.err, err)
	})
}

func readGraph(n int, index, edges list) (nodes [][]int, err error) {
	var r reader
	ends := append([]int{0}, r.ints(index, n)...)
	if !slices.IsSorted(ends) {
		return nil, badArgument("the index of the graph falls")
	}
	all := r.ints(edges, ends[len(ends)-1])
	for i := 0; i < n && r.err == nil; i++ {
		nodes = append(nodes, all[ends[i]:ends[i+1]])
	}
	return nodes, r.err
}

func graphCreate(c *communicator, n int, index, edges list, out *handle) error {
	nodes, err := readGraph(n, index, edges)
	if err != nil {
		return err
	}
	return c.yields(out)(c.CreateGraph(nodes))
}

func graphMap(c *communicator, n int, index, edges list, out *int32) error {
	nodes, readErr := readGraph(n, index, edges)
	rank, err := c.GraphMap(nodes)
	*out = int32(rank)
	return cmp.Or(readErr, err)
}

func graphdimsGet(c *communicator, nodes, edges *int32) error {
	return c.with(comm.Graph, func(t *comm.Topology) error {
		*nodes, *edges = int32(len(t.Nodes)), int32(len(slices.Concat(t.Nodes...)))
		return nil
	})
}

func graphGet(c *communicator, maxIndex, maxEdges int, index, edges list) error {
	return c.with(comm.Graph, func(t *comm.Topology) error {
		var ends, all []int
		for _, neighbors := range t.Nodes {
			all = append(all, neighbors...)
			ends = append(ends, len(all))
		}
		return cmp.Or(index.store(ends, maxIndex), edges.store(all, maxEdges))
	})
}

func (c *communicator) withNeighbors(rank int, use func([]int) error) error {
	return c.with(comm.Graph, func(t *comm.Topology) error {
		if uint(rank) >= uint(len(t.Nodes)) {
			return errclass.Rank.Errorf("invalid rank %d: the graph has ranks 0 to %d", rank, len(t.Nodes)-1)
		}
		return use(t.Nodes[rank])
	})
}

func graphNeighborsCount(c *communicator, rank int, n *int32) error {
	return c.withNeighbors(rank, func(neighbors []int) error { *n = int32(len(neighbors)); return nil })
}

func graphNeighbors(c *communicator, rank, room int, out list) error {
	return c.withNeighbors(rank, func(neighbors []int) error { return out.store(neighbors, room) })
}

// weights is nil for MPI_UNWEIGHTED.
func (r *reader) weights(given address, n int) []int {
	if given == mpiUnweighted {
		return nil
	}
	return r.ints(list{at: given}, n)
}

func distGraphCreate(c *communicator, n int, sourceList, degreeList, destinationList list, weightList address, out *handle) error {
	var r reader
	var edges []comm.Edge
	sources, degrees := r.ints(sourceList, n), r.ints(degreeList, n)
	for i, degree := range degrees {
		if degree < 0 {
			return badArgument("rank %d has the degree %d", sources[i], degree)
		}
		edges = append(edges, slices.Repeat([]comm.Edge{{From: sources[i]}}, degree)...)
	}
	for i, to := range r.ints(destinationList, len(edges)) {
		edges[i].To = to
	}
	for i, weight := range r.weights(weightList, len(edges)) {
		edges[i].Weight = weight
	}
	if r.err != nil {
		return r.err
	}
	return c.yields(out)(c.CreateDistGraph(edges, weightList != mpiUnweighted))
}

func distGraphCreateAdjacent(c *communicator, in int, sourceList list, inWeights address, outs int, destinationList list, outWeights address, out *handle) error {
	var r reader
	sources, sourceWeights := r.ints(sourceList, in), r.weights(inWeights, in)
	destinations, destinationWeights := r.ints(destinationList, outs), r.weights(outWeights, outs)
	if r.err != nil {
		return r.err
	}
	return c.yields(out)(c.CreateAdjacent(sources, sourceWeights, destinations, destinationWeights))
}

func distGraphNeighborsCount(c *communicator, in, out, weighted *int32) error {
	return c.with(comm.DistGraph, func(t *comm.Topology) error {
		*in, *out, *weighted = int32(len(t.Sources)), int32(len(t.Destinations)), truth(t.Weighted)
		return nil
	})
}

func distGraphNeighbors(c *communicator, maxIn int, sources list, inWeights address, maxOut int, destinations list, outWeights address) error {
	weigh := func(to address, weights []int, room int) error {
		if to == mpiUnweighted {
			return nil
		}
		return list{at: to}.store(weights, room)
	}
	return c.with(comm.DistGraph, func(t *comm.Topology) error {
		return cmp.Or(sources.store(t.Sources, maxIn), weigh(inWeights, t.SourceWeights, maxIn),
			destinations.store(t.Destinations, maxOut), weigh(outWeights, t.DestinationWeights, maxOut))
	})
}
