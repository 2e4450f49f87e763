package comm

import (
	"fmt"
	"slices"

	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/internal/runtime/observe"
)

// Grid is a Cartesian topology. The last coordinate changes fastest.
type Grid struct {
	Dims     []int
	Periodic []bool
}

// size checks the grid against the ranks that it may take.
func (g Grid) size(ranks int) (int, error) {
	if len(g.Periodic) != len(g.Dims) {
		return 0, fmt.Errorf("%w: %d periods for %d dimensions", ErrDims, len(g.Periodic), len(g.Dims))
	}
	size := 1
	for _, n := range g.Dims {
		switch {
		case n < 1:
			return 0, fmt.Errorf("%w %v: each must be at least 1", ErrDims, g.Dims)
		case n > ranks/size:
			return 0, fmt.Errorf("%w %v: the communicator has only %d ranks", ErrDims, g.Dims, ranks)
		}
		size *= n
	}
	return size, nil
}

// Coords returns the coordinates of a rank.
func (g Grid) Coords(rank int) ([]int, error) {
	coords, rest := make([]int, len(g.Dims)), rank
	for i, n := range slices.Backward(g.Dims) {
		coords[i], rest = rest%n, rest/n
	}
	if rank < 0 || rest > 0 {
		return nil, fmt.Errorf("%w %d: it is outside the grid %v", core.ErrRank, rank, g.Dims)
	}
	return coords, nil
}

// Rank returns the rank at those coordinates, which wrap where the grid is periodic.
func (g Grid) Rank(coords []int) (int, error) {
	if len(coords) != len(g.Dims) {
		return 0, fmt.Errorf("%w: %d coordinates for %d dimensions", ErrDims, len(coords), len(g.Dims))
	}
	rank := g.rankAt(coords)
	if rank == core.ProcNull {
		return 0, fmt.Errorf("%w: the coordinates %v are outside the grid %v", core.ErrArg, coords, g.Dims)
	}
	return rank, nil
}

func (g Grid) rankAt(coords []int) (rank int) {
	for i, n := range g.Dims {
		if uint(coords[i]) >= uint(n) && !g.Periodic[i] {
			return core.ProcNull
		}
		rank = rank*n + (coords[i]%n+n)%n
	}
	return rank
}

// Shift returns the ranks that many steps before and after rank in one
// dimension, or ProcNull beyond an edge.
func (g Grid) Shift(rank, dim, steps int) (source, dest int, err error) {
	if uint(dim) >= uint(len(g.Dims)) {
		return core.ProcNull, core.ProcNull, fmt.Errorf("%w: the grid %v has no dimension %d", ErrDims, g.Dims, dim)
	}
	coords, err := g.Coords(rank)
	if err != nil {
		return core.ProcNull, core.ProcNull, err
	}
	if g.Periodic[dim] {
		steps %= g.Dims[dim]
	}
	here := coords[dim]
	coords[dim] = here - steps
	source = g.rankAt(coords)
	coords[dim] = here + steps
	return source, g.rankAt(coords), nil
}

// shape lays the grid over a group of its size, which holds this process.
func (g Grid) shape(group *Group) shape {
	t := Topology{Kind: Cartesian, Grid: Grid{slices.Clone(g.Dims), slices.Clone(g.Periodic)}}
	for dim := range g.Dims {
		lower, upper, _ := g.Shift(group.Rank(), dim, 1)
		t.Sources = append(t.Sources, lower, upper)
	}
	t.Destinations = t.Sources
	return shape{group: group, topology: t}
}

// CartMap is the rank that CreateCart would give this process, or Undefined.
func (c *Comm) CartMap(g Grid) (int, error) {
	if err := c.checkIntra(); err != nil {
		return Undefined, err
	}
	size, err := g.size(c.group.Size())
	return c.group.first(size).Rank(), err
}

// CreateCart lays a grid over the first ranks.
func (c *Comm) CreateCart(g Grid) (*Comm, error) {
	defer observe.Begin().End()
	if err := c.checkIntra(); err != nil {
		return nil, err
	}
	a := c.agree("CreateCart")
	size, fault := g.size(c.group.Size())
	a.terms, a.fault = digest(g.Dims, indicesOf(g.Periodic)), fault
	if c.rank >= size {
		return a.create(shape{}.planned)
	}
	return a.create(g.shape(c.group.first(size)).planned)
}

func indicesOf(flags []bool) (indices []int) {
	for i, set := range flags {
		if set {
			indices = append(indices, i)
		}
	}
	return indices
}

// CartSub splits a grid into grids of the dimensions to keep.
func (c *Comm) CartSub(keep []bool) (*Comm, error) {
	defer observe.Begin().End()
	t, err := c.Topology(Cartesian)
	if err != nil {
		return nil, err
	}
	a, kept := c.agree("CartSub"), indicesOf(keep)
	a.terms = digest(kept)
	if len(keep) != len(t.Grid.Dims) {
		a.fault = fmt.Errorf("%w: %d flags for %d dimensions", ErrDims, len(keep), len(t.Grid.Dims))
		return a.create(shape{}.planned)
	}
	var sub Grid
	for _, dim := range kept {
		sub.Dims, sub.Periodic = append(sub.Dims, t.Grid.Dims[dim]), append(sub.Periodic, t.Grid.Periodic[dim])
	}
	size, _ := sub.size(c.group.Size())
	ranks := make([]int, size)
	coords, _ := t.Grid.Coords(c.rank)
	for i := range ranks {
		subCoords, _ := sub.Coords(i)
		for j, dim := range kept {
			coords[dim] = subCoords[j]
		}
		ranks[i] = t.Grid.rankAt(coords)
	}
	return a.create(sub.shape(c.group.pick(ranks)).planned)
}
