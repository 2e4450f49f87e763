package comm

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gomca/gomca/internal/elem"
	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/internal/runtime/observe"
)

// Kind is a kind of topology.
type Kind int

// The kinds of topology.
const (
	NoTopology Kind = iota
	Cartesian
	Graph
	DistGraph
)

func (k Kind) String() string {
	return [...]string{"no", "a Cartesian", "a graph", "a distributed-graph"}[k]
}

// Topology says who this rank's neighbours are. It is not to be changed. Ranks
// keep their order in a new topology.
type Topology struct {
	Kind Kind
	// In a grid these are equal: the lower and the upper neighbour in each dimension.
	Sources, Destinations []int

	Grid  Grid    // of a Cartesian
	Nodes [][]int // of a Graph: the neighbours of each rank

	Weighted                          bool // of a DistGraph
	SourceWeights, DestinationWeights []int

	// fault fails the neighbour collectives, on every rank. Programs make such
	// graphs only to query them, so their creation succeeds.
	fault error
}

var errUnpairedEdge = fmt.Errorf("%w: an edge of the graph is listed at only one of its ends", core.ErrTopology)

// Kind is the kind of c's topology.
func (c *Comm) Kind() Kind { return c.topology.Kind }

// Topology returns c's topology, which must be of one of those kinds.
func (c *Comm) Topology(kinds ...Kind) (*Topology, error) {
	if err := c.Check(); err != nil {
		return nil, err
	}
	if slices.Contains(kinds, c.topology.Kind) {
		return &c.topology, nil
	}
	needed := "one"
	if len(kinds) == 1 {
		needed = kinds[0].String() + " one"
	}
	return nil, fmt.Errorf("%w: the communicator has %v topology, and the call needs %s", core.ErrTopology, c.topology.Kind, needed)
}

// GraphMap is the rank that CreateGraph would give this process, or Undefined.
func (c *Comm) GraphMap(nodes [][]int) (int, error) {
	if err := c.checkIntra(); err != nil {
		return Undefined, err
	}
	if len(nodes) > c.group.Size() {
		return Undefined, fmt.Errorf("%w: the graph has %d nodes, and the communicator %d ranks", core.ErrArg, len(nodes), c.group.Size())
	}
	members := c.group.first(len(nodes))
	for _, neighbor := range slices.Concat(nodes...) {
		if err := members.checkRank(neighbor); err != nil {
			return Undefined, err
		}
	}
	return members.Rank(), nil
}

// CreateGraph gives the first ranks a topology in which nodes[i] are the
// neighbours of rank i.
func (c *Comm) CreateGraph(nodes [][]int) (*Comm, error) {
	defer observe.Begin().End()
	if err := c.checkIntra(); err != nil {
		return nil, err
	}
	a := c.agree("CreateGraph")
	rank, fault := c.GraphMap(nodes)
	a.terms, a.fault = digest(nodes...), fault
	if rank == Undefined {
		return a.create(shape{}.planned)
	}
	nodes = CloneNodes(nodes)
	t := Topology{Kind: Graph, Sources: nodes[rank], Destinations: nodes[rank], Nodes: nodes}
	return a.create(shape{group: c.group.first(len(nodes)), topology: t}.planned)
}

// CloneNodes copies a graph.
func CloneNodes(nodes [][]int) [][]int {
	clone := make([][]int, len(nodes))
	for i, neighbors := range nodes {
		clone[i] = slices.Clone(neighbors)
	}
	return clone
}

// Edge is an edge of a distributed graph.
type Edge struct{ From, To, Weight int }

func (c *Comm) checkEdges(edges []Edge) error {
	for _, e := range edges {
		if e.Weight < 0 {
			return fmt.Errorf("%w: the edge from rank %d to %d has the negative weight %d", core.ErrArg, e.From, e.To, e.Weight)
		}
		for _, end := range []int{e.From, e.To} {
			if err := c.group.checkRank(end); err != nil && end != core.ProcNull {
				return err
			}
		}
	}
	return nil
}

func distGraph(in, out []Edge, weighted bool) Topology {
	t := Topology{Kind: DistGraph, Weighted: weighted}
	for _, e := range in {
		t.Sources, t.SourceWeights = append(t.Sources, e.From), append(t.SourceWeights, e.Weight)
	}
	for _, e := range out {
		t.Destinations, t.DestinationWeights = append(t.Destinations, e.To), append(t.DestinationWeights, e.Weight)
	}
	if !weighted {
		t.SourceWeights, t.DestinationWeights = nil, nil
	}
	return t
}

// CreateAdjacent makes a distributed graph from each rank's own neighbours. It
// is weighted unless both lists of weights are nil.
func (c *Comm) CreateAdjacent(sources, sourceWeights, destinations, destinationWeights []int) (*Comm, error) {
	defer observe.Begin().End()
	if err := c.checkIntra(); err != nil {
		return nil, err
	}
	a, weighted := c.agree("CreateAdjacent"), sourceWeights != nil || destinationWeights != nil
	a.tally = []int{0} // each edge cancels out, if both its ends list it
	edges := func(neighbors, weights []int, sign int) []Edge {
		list := make([]Edge, len(neighbors))
		if weighted && len(weights) != len(neighbors) {
			a.fault = fmt.Errorf("%w: %d weights for %d neighbors", core.ErrCount, len(weights), len(neighbors))
			return nil
		}
		for i, neighbor := range neighbors {
			e := &list[i]
			e.From, e.To = c.rank, neighbor
			if sign < 0 {
				e.From, e.To = neighbor, c.rank
			}
			if weighted {
				e.Weight = weights[i]
			}
			if neighbor != core.ProcNull {
				a.tally[0] += sign * digest([]int{e.From, e.To})
			}
		}
		return list
	}
	in, out := edges(sources, sourceWeights, -1), edges(destinations, destinationWeights, 1)
	a.fault = cmp.Or(a.fault, c.checkEdges(in), c.checkEdges(out))
	return a.create(func() (shape, error) {
		t := distGraph(in, out, weighted)
		if a.tally[0] != 0 {
			t.fault = errUnpairedEdge
		}
		return shape{group: c.group, topology: t}, nil
	})
}

// CreateDistGraph makes a distributed graph of the edges that all ranks give.
// Each rank's neighbours are in rising order.
func (c *Comm) CreateDistGraph(edges []Edge, weighted bool) (*Comm, error) {
	defer observe.Begin().End()
	if err := c.checkIntra(); err != nil {
		return nil, err
	}
	a, byEnd := c.agree("CreateDistGraph"), map[int][]Edge{}
	a.tally = make([]int, c.group.Size()) // how many edges each rank is to hear of
	a.fault = c.checkEdges(edges)
	if a.fault == nil {
		for _, e := range edges {
			for _, end := range slices.Compact([]int{e.From, e.To}) {
				if end != core.ProcNull {
					byEnd[end] = append(byEnd[end], e)
					a.tally[end]++
				}
			}
		}
	}
	return a.create(func() (shape, error) {
		mine, err := a.deliverEdges(byEnd)
		slices.SortFunc(mine, func(a, b Edge) int {
			return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To), cmp.Compare(a.Weight, b.Weight))
		})
		in := slices.DeleteFunc(slices.Clone(mine), func(e Edge) bool { return e.To != c.rank })
		out := slices.DeleteFunc(mine, func(e Edge) bool { return e.From != c.rank })
		return shape{group: c.group, topology: distGraph(in, out, weighted)}, err
	})
}

func (a *agreement) deliverEdges(byEnd map[int][]Edge) ([]Edge, error) {
	var sends []core.Request
	for end, edges := range byEnd {
		sends = append(sends, a.link.Isend(elem.Bytes(edges), end, a.tag))
	}
	mine := make([]Edge, a.tally[a.among.Rank()])
	for room := mine; len(room) > 0; {
		status, err := receive(a.link, room, core.AnySource, a.tag)
		if err != nil {
			return nil, err
		}
		room = room[status.Count:]
	}
	return mine, core.WaitAll(sends, nil)
}
