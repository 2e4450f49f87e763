package profile

import (
	"cmp"
	"maps"
	"slices"
)

// byRank is an amount for some of the ranks. The zero value is empty.
type byRank map[int]float64

func (b *byRank) add(rank int, amount float64) {
	if *b == nil {
		*b = byRank{}
	}
	(*b)[rank] += amount
}

func (b byRank) sum() float64 { return b.of(slices.Collect(maps.Keys(b))) }

func (b byRank) of(ranks []int) (sum float64) {
	for _, rank := range ranks {
		sum += b[rank]
	}
	return sum
}

// falling lists the ranks from the one with most.
func (b byRank) falling() []int {
	return slices.SortedFunc(maps.Keys(b), func(x, y int) int { return cmp.Or(cmp.Compare(b[y], b[x]), x-y) })
}

// leaders lists, in order, the ranks that have over a third as much as the one with most.
func (b byRank) leaders() []int {
	ranks := b.falling()
	if len(ranks) == 0 {
		return nil
	}
	most := b[ranks[0]]
	ranks = slices.DeleteFunc(ranks, func(rank int) bool { return b[rank] < most/3 })
	slices.Sort(ranks)
	return ranks
}

// culprits are the leaders, if they are at most half of the job and have most of the sum.
func (b byRank) culprits(size int) []int {
	if ranks := b.leaders(); 2*len(ranks) <= size && b.of(ranks) >= 0.6*b.sum() {
		return ranks
	}
	return nil
}
