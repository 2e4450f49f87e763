package intervals

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestTreeAgreesWithASortedList(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var tree Tree[int]
	oracle := map[int]Interval[int]{}
	for step := range 3000 {
		start := 10 * rng.IntN(100)
		if _, present := oracle[start]; present || rng.IntN(4) == 0 {
			tree.Delete(start)
			delete(oracle, start)
		} else {
			oracle[start] = Interval[int]{start, rng.IntN(10), step}
			tree.Insert(oracle[start])
		}

		place, size := rng.IntN(1000), rng.IntN(11)
		var wantFloor Interval[int]
		var wantFound bool
		var want, got []Interval[int]
		for _, start := range slices.Sorted(maps.Keys(oracle)) {
			if start <= place {
				wantFloor, wantFound = oracle[start], true
			}
			if oracle[start].Size >= size && len(want) < 5 {
				want = append(want, oracle[start])
			}
		}
		tree.AtLeast(size, func(i Interval[int]) bool {
			got = append(got, i)
			return len(got) < 5
		})
		if !slices.Equal(got, want) {
			t.Fatalf("step %d: the first of size %d are %v, want %v", step, size, got, want)
		}
		if floor, found := tree.Floor(place); floor != wantFloor || found != wantFound {
			t.Fatalf("step %d: the floor of %d is %v, want %v", step, place, floor, wantFloor)
		}
	}
}
