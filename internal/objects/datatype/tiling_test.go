package datatype

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// offsets lists the place of each byte in that many items.
func (n naive) offsets(count int) (offsets []int) {
	for item := range count {
		shift := item * n.extent()
		for _, e := range n.elements {
			for i := range e.of.size {
				offsets = append(offsets, shift+e.at+i)
			}
		}
	}
	return offsets
}

func ascending(offsets []int) bool {
	return slices.IsSorted(offsets) && len(slices.Compact(slices.Clone(offsets))) == len(offsets)
}

func TestTilingsAgreeWithTheTypeMap(t *testing.T) {
	for seed := range uint64(1500) {
		g := generator{rand.New(rand.NewPCG(seed, 0))}
		typ, plain := g.anyType(g.between(1, 3))
		tiling, want := typ.Tile(), plain.offsets(3)
		if typ.Ascending() != ascending(plain.offsets(1)) {
			t.Fatalf("seed %d: Ascending is %t", seed, typ.Ascending())
		}
		want = want[:min(len(want), tiling.Size())]
		if len(want) == 0 {
			continue
		}
		from := g.IntN(len(want))
		to := g.between(from, len(want))
		var got []int
		for _, r := range tiling.AppendRuns(nil, from, to, 0) {
			for i := range r.Count * r.Length {
				got = append(got, r.Offset+i/r.Length*r.Stride+i%r.Length)
			}
		}
		if !slices.Equal(got, want[from:to]) || tiling.Offset(from) != want[from] || tiling.Ascending() != ascending(want) {
			t.Fatalf("seed %d: the bytes from %d to %d are misplaced", seed, from, to)
		}
	}
}

func TestRescalingToTheSameSizesKeepsThePlaces(t *testing.T) {
	for seed := range uint64(500) {
		g := generator{rand.New(rand.NewPCG(seed, 0))}
		typ, _ := g.anyType(1) // deeper ones may differ, by the padding that a file lacks
		again := must(typ.Rescale(ExternalBasicSize))
		before, after := typ.Tile(), again.Tile()
		if !slices.Equal(before.AppendRuns(nil, 0, typ.Size(), 0), after.AppendRuns(nil, 0, again.Size(), 0)) {
			t.Fatalf("seed %d: the places have changed", seed)
		}
	}
}

func TestRescalingKeepsOnlyDisplacementsInBytes(t *testing.T) {
	half := func(basic *Type) (int, error) { return basic.Size() / 2, nil }
	for want, typ := range map[int]*Type{
		16: must(Vector(2, 1, 3, double)), 28: must(Hvector(2, 1, 24, double)), 5: Pair(0, double, short),
	} {
		if _, extent := must(typ.Rescale(half)).Extent(); extent != want {
			t.Errorf("got the extent %d, want %d", extent, want)
		}
	}
}
