package comm

import (
	"fmt"
	"slices"
	"sync"

	"github.com/gomca/gomca/internal/runtime/core"
)

// Group is an ordered set of processes. It never changes.
type Group struct {
	peers []int32 // the rank in the job of each member
	self  int32   // that of this process, member or not
	rank  int
	ranks func() map[int32]int // the inverse of peers
}

func newGroup(self int32, peers []int32) *Group {
	g := &Group{peers: peers, self: self, rank: slices.Index(peers, self)}
	if g.rank < 0 {
		g.rank = Undefined
	}
	g.ranks = sync.OnceValue(func() map[int32]int {
		ranks := make(map[int32]int, len(peers))
		for rank, peer := range peers {
			ranks[peer] = rank
		}
		return ranks
	})
	return g
}

// ErrNoGroup is the error for a nil group.
var ErrNoGroup = fmt.Errorf("%w: it is nil, or has been freed", ErrGroup)

// EmptyGroup has no members.
var EmptyGroup = newGroup(-1, nil)

// Size is the number of members.
func (g *Group) Size() int { return len(g.peers) }

// Rank is this process's rank, or Undefined.
func (g *Group) Rank() int { return g.rank }

func (g *Group) jobRanks() []int {
	ranks := make([]int, len(g.peers))
	for i, peer := range g.peers {
		ranks[i] = int(peer)
	}
	return ranks
}

func (g *Group) digest() int { return digest(g.jobRanks()) }

// Peers gives each member's rank in the job. It is not to be changed.
func (g *Group) Peers() []int32 { return g.peers }

func (g *Group) rankOf(peer int32) int {
	if rank, ok := g.ranks()[peer]; ok {
		return rank
	}
	return Undefined
}

func (g *Group) has(peer int32) bool { return g.rankOf(peer) != Undefined }

func (g *Group) checkRank(rank int) error {
	if uint(rank) >= uint(g.Size()) {
		return fmt.Errorf("%w %d: the group has ranks 0 to %d", core.ErrRank, rank, g.Size()-1)
	}
	return nil
}

func (g *Group) without(unwanted func(peer int32) bool) *Group {
	return newGroup(g.self, slices.DeleteFunc(slices.Clone(g.peers), unwanted))
}

func concat(a, b *Group) *Group {
	return newGroup(max(a.self, b.self), slices.Concat(a.peers, b.peers)) // EmptyGroup's self is no rank
}

// first returns the group of the first n members.
func (g *Group) first(n int) *Group { return newGroup(g.self, g.peers[:n]) }

// Incl returns the group whose rank i is ranks[i] of g.
func (g *Group) Incl(ranks []int) (*Group, error) {
	taken := make([]bool, g.Size())
	for _, rank := range ranks {
		if err := g.checkRank(rank); err != nil {
			return nil, err
		}
		if taken[rank] {
			return nil, fmt.Errorf("%w %d: it is listed twice", core.ErrRank, rank)
		}
		taken[rank] = true
	}
	return g.pick(ranks), nil
}

func (g *Group) pick(ranks []int) *Group {
	peers := make([]int32, len(ranks))
	for i, rank := range ranks {
		peers[i] = g.peers[rank]
	}
	return newGroup(g.self, peers)
}

// Excl returns g without those ranks.
func (g *Group) Excl(ranks []int) (*Group, error) {
	listed, err := g.Incl(ranks)
	if err != nil {
		return nil, err
	}
	return g.Difference(listed), nil
}

// AppendRange adds first, first+stride and so on, as far as last, to a list for
// Incl or Excl.
func (g *Group) AppendRange(ranks []int, first, last, stride int) ([]int, error) {
	if stride == 0 || stride > 0 && last < first || stride < 0 && last > first {
		return nil, fmt.Errorf("%w: a stride of %d does not lead from rank %d to %d", core.ErrArg, stride, first, last)
	}
	for rank := first; min(first, last) <= rank && rank <= max(first, last); rank += stride {
		if err := g.checkRank(rank); err != nil {
			return nil, err
		}
		ranks = append(ranks, rank)
	}
	if len(ranks) > g.Size() {
		return nil, fmt.Errorf("%w: the ranges overlap", core.ErrRank)
	}
	return ranks, nil
}

// Union returns g, followed by the other members of other.
func (g *Group) Union(other *Group) *Group { return concat(g, other.Difference(g)) }

// Intersection returns the members of g that other has too.
func (g *Group) Intersection(other *Group) *Group {
	return g.without(func(peer int32) bool { return !other.has(peer) })
}

// Difference returns the members of g that other lacks.
func (g *Group) Difference(other *Group) *Group { return g.without(other.has) }

// Translate gives, for each of those ranks of g, the rank in other or Undefined.
// ProcNull stays so.
func (g *Group) Translate(ranks []int, other *Group) ([]int, error) {
	translated := slices.Clone(ranks)
	for i, rank := range ranks {
		if rank == core.ProcNull {
			continue
		}
		if err := g.checkRank(rank); err != nil {
			return nil, err
		}
		translated[i] = other.rankOf(g.peers[rank])
	}
	return translated, nil
}

// Likeness is the result of a comparison.
type Likeness int

// From most alike to least.
const (
	Identical Likeness = iota
	Congruent
	Similar
	Unequal
)

// Compare tells how alike two groups are.
func (g *Group) Compare(other *Group) Likeness {
	switch {
	case slices.Equal(g.peers, other.peers):
		return Identical
	case g.Size() == other.Size() && g.Difference(other).Size() == 0:
		return Similar
	}
	return Unequal
}

// checkPart returns an error unless part is made of members of g.
func (g *Group) checkPart(part *Group) error {
	if part == nil {
		return ErrNoGroup
	}
	if strangers := part.Difference(g); strangers.Size() > 0 {
		return fmt.Errorf("%w: it holds rank %d of the job, which the communicator lacks", ErrGroup, strangers.peers[0])
	}
	return nil
}
