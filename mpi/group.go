package mpi

import (
	"sync/atomic"

	"github.com/gomca/gomca/internal/objects/comm"
)

// Group is an ordered set of processes. Its methods send no message. A nil or
// freed one has no members, and its calls give [ErrGroup].
type Group struct{ group atomic.Pointer[comm.Group] }

func newGroup(group *comm.Group) *Group {
	if group == nil {
		return nil
	}
	g := new(Group)
	g.group.Store(group)
	return g
}

// EmptyGroup returns a group with no members.
func EmptyGroup() *Group { return newGroup(comm.EmptyGroup) }

func (g *Group) inner() *comm.Group {
	if g == nil {
		return nil
	}
	return g.group.Load()
}

// Size is the number of members.
func (g *Group) Size() int {
	if group := g.inner(); group != nil {
		return group.Size()
	}
	return 0
}

// Rank is this process's rank in the group, or [Undefined].
func (g *Group) Rank() int {
	if group := g.inner(); group != nil {
		return group.Rank()
	}
	return Undefined
}

// Incl returns the group whose rank i is ranks[i] of g.
func (g *Group) Incl(ranks ...int) (*Group, error) { return g.choose((*comm.Group).Incl, ranks, nil) }

// Excl returns g without those ranks.
func (g *Group) Excl(ranks ...int) (*Group, error) { return g.choose((*comm.Group).Excl, ranks, nil) }

// Range is the ranks First, First+Stride and so on, as far as Last.
type Range struct{ First, Last, Stride int }

// RangeIncl is [Group.Incl] of the ranks of the ranges.
func (g *Group) RangeIncl(ranges ...Range) (*Group, error) {
	return g.choose((*comm.Group).Incl, nil, ranges)
}

// RangeExcl is [Group.Excl] of the ranks of the ranges.
func (g *Group) RangeExcl(ranges ...Range) (*Group, error) {
	return g.choose((*comm.Group).Excl, nil, ranges)
}

func (g *Group) choose(how func(*comm.Group, []int) (*comm.Group, error), ranks []int, ranges []Range) (_ *Group, err error) {
	group := g.inner()
	if group == nil {
		return nil, comm.ErrNoGroup
	}
	for _, r := range ranges {
		ranks, err = group.AppendRange(ranks, r.First, r.Last, r.Stride)
		if err != nil {
			return nil, err
		}
	}
	chosen, err := how(group, ranks)
	return newGroup(chosen), err
}

// Union returns g, followed by the other members of other.
func (g *Group) Union(other *Group) (*Group, error) { return g.combine((*comm.Group).Union, other) }

// Intersection returns the members of g that other has too.
func (g *Group) Intersection(other *Group) (*Group, error) {
	return g.combine((*comm.Group).Intersection, other)
}

// Difference returns the members of g that other lacks.
func (g *Group) Difference(other *Group) (*Group, error) {
	return g.combine((*comm.Group).Difference, other)
}

func (g *Group) pair(other *Group) (a, b *comm.Group, err error) {
	a, b = g.inner(), other.inner()
	if a == nil || b == nil {
		err = comm.ErrNoGroup
	}
	return a, b, err
}

func (g *Group) combine(how func(a, b *comm.Group) *comm.Group, other *Group) (*Group, error) {
	a, b, err := g.pair(other)
	if err != nil {
		return nil, err
	}
	return newGroup(how(a, b)), nil
}

// TranslateRanks gives, for each of those ranks of g, the same process's rank in
// other, or [Undefined].
func (g *Group) TranslateRanks(ranks []int, other *Group) ([]int, error) {
	a, b, err := g.pair(other)
	if err != nil {
		return nil, err
	}
	return a.Translate(ranks, b)
}

// Likeness is the result of a comparison.
type Likeness int

// From most alike to least.
const (
	Identical = Likeness(comm.Identical) // one communicator, or groups of the same members in the same order
	Congruent = Likeness(comm.Congruent) // two communicators of identical groups
	Similar   = Likeness(comm.Similar)   // the same members in another order
	Unequal   = Likeness(comm.Unequal)
)

// Compare tells how alike two groups are.
func (g *Group) Compare(other *Group) (Likeness, error) {
	a, b, err := g.pair(other)
	if err != nil {
		return Unequal, err
	}
	return Likeness(a.Compare(b)), nil
}

// Free makes later calls fail. It is optional: a group is ordinary Go memory.
func (g *Group) Free() error {
	if g == nil || g.group.Swap(nil) == nil {
		return comm.ErrNoGroup
	}
	return nil
}
