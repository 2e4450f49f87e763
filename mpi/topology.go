package mpi

import (
	"slices"

	"github.com/gomca/gomca/internal/objects/comm"
)

// Topology is a kind of topology. Ranks keep their order in a new one.
type Topology int

// The kinds of topology.
const (
	NoTopology = Topology(comm.NoTopology)
	Cartesian  = Topology(comm.Cartesian)
	Graph      = Topology(comm.Graph)
	DistGraph  = Topology(comm.DistGraph)
)

// Topology is the kind of c's topology.
func (c *Comm) Topology() Topology {
	if c.inner() == nil {
		return NoTopology
	}
	return Topology(c.comm.Kind())
}

// DimsCreate replaces the zeros in dims so that their product is size. The new
// numbers fall, and are as close to each other as they can be.
func DimsCreate(size int, dims []int) error { return comm.FillDims(size, dims) }

// CartCreate lays a grid over the first ranks, with the last coordinate changing
// fastest. A dimension wraps around if periods says so; nil means that none does.
func (c *Comm) CartCreate(dims []int, periods []bool) (*Comm, error) {
	if periods == nil {
		periods = make([]bool, len(dims))
	}
	return made(c.inner().CreateCart(comm.Grid{Dims: dims, Periodic: periods}))
}

// CartGet describes the grid, and this rank's place in it.
func (c *Comm) CartGet() (dims []int, periods []bool, coords []int, err error) {
	t, err := c.inner().Topology(comm.Cartesian)
	if err != nil {
		return nil, nil, nil, err
	}
	coords, err = t.Grid.Coords(c.Rank())
	return slices.Clone(t.Grid.Dims), slices.Clone(t.Grid.Periodic), coords, err
}

// CartCoords returns the coordinates of a rank.
func (c *Comm) CartCoords(rank int) ([]int, error) {
	t, err := c.inner().Topology(comm.Cartesian)
	if err != nil {
		return nil, err
	}
	return t.Grid.Coords(rank)
}

// CartRank returns the rank at those coordinates, which wrap where the grid does.
func (c *Comm) CartRank(coords ...int) (int, error) {
	t, err := c.inner().Topology(comm.Cartesian)
	if err != nil {
		return 0, err
	}
	return t.Grid.Rank(coords)
}

// CartShift returns the ranks that many steps before and after this one in a
// dimension, or [ProcNull] beyond an edge.
func (c *Comm) CartShift(dim, steps int) (source, dest int, err error) {
	t, err := c.inner().Topology(comm.Cartesian)
	if err != nil {
		return ProcNull, ProcNull, err
	}
	return t.Grid.Shift(c.Rank(), dim, steps)
}

// CartSub splits the grid into grids of the dimensions to keep.
func (c *Comm) CartSub(keep ...bool) (*Comm, error) { return made(c.inner().CartSub(keep)) }

// GraphCreate gives the first ranks a topology in which nodes[i] are the
// neighbours of rank i. Every rank gives the whole graph.
func (c *Comm) GraphCreate(nodes [][]int) (*Comm, error) { return made(c.inner().CreateGraph(nodes)) }

// GraphGet returns what was given to [Comm.GraphCreate].
func (c *Comm) GraphGet() (nodes [][]int, err error) {
	t, err := c.inner().Topology(comm.Graph)
	if err != nil {
		return nil, err
	}
	return comm.CloneNodes(t.Nodes), nil
}

// DistGraphCreateAdjacent makes a directed graph from each rank's own
// neighbours. Both ends must list an edge, or the neighbour collectives fail. The
// weights may both be nil.
func (c *Comm) DistGraphCreateAdjacent(sources, sourceWeights, dests, destWeights []int) (*Comm, error) {
	return made(c.inner().CreateAdjacent(sources, sourceWeights, dests, destWeights))
}

// Edge is an edge of a distributed graph.
type Edge struct{ From, To, Weight int }

// DistGraphCreate makes a directed graph of the edges that all ranks give, each
// of which may join any two. A rank's neighbours are then in rising order.
func (c *Comm) DistGraphCreate(edges []Edge) (*Comm, error) {
	converted := make([]comm.Edge, len(edges))
	for i, e := range edges {
		converted[i] = comm.Edge(e)
	}
	return made(c.inner().CreateDistGraph(converted, true))
}

// Neighbors returns this rank's neighbours in any topology, in the order of the
// blocks of a neighbour collective. A grid has the lower and the upper one of
// each dimension.
func (c *Comm) Neighbors() (sources, dests []int, err error) {
	t, err := c.inner().Topology(comm.Cartesian, comm.Graph, comm.DistGraph)
	if err != nil {
		return nil, nil, err
	}
	return slices.Clone(t.Sources), slices.Clone(t.Destinations), nil
}

// DistGraphWeights returns the weights of [Comm.Neighbors], or nil if there are none.
func (c *Comm) DistGraphWeights() (sourceWeights, destWeights []int, err error) {
	t, err := c.inner().Topology(comm.DistGraph)
	if err != nil {
		return nil, nil, err
	}
	return slices.Clone(t.SourceWeights), slices.Clone(t.DestinationWeights), nil
}
