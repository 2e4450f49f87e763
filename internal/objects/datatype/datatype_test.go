package datatype

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/gomca/gomca/internal/runtime/core"
)

var (
	char   = Basic(1, 1, 1)
	short  = Basic(2, 2, 2)
	single = Basic(3, 4, 4)
	double = Basic(4, 8, 8)
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// naive is a type map as the standard writes it: every element and every marker.
type naive struct {
	elements      []element
	lower, higher []int
	ends          []int // of the items that it was made of, with their padding
}

type element struct {
	at int
	of *Type
}

func (n naive) trueBounds() (low, high, align int) {
	for i, e := range n.elements {
		if i == 0 {
			low, high = e.at, e.at
		}
		low, high, align = min(low, e.at), max(high, e.at+e.of.size), max(align, e.of.align)
	}
	return low, high, align
}

func (n naive) bounds() (lower, extent int) {
	if n.lower != nil {
		return slices.Min(n.lower), slices.Max(n.higher) - slices.Min(n.lower)
	}
	low, high, align := n.trueBounds()
	high = slices.Max(append([]int{high}, n.ends...))
	for extent = high - low; extent > 0 && extent%align != 0; extent++ {
	}
	return low, extent
}

func (n naive) extent() int { _, extent := n.bounds(); return extent }

// place adds count items of old.
func (n *naive) place(old naive, at, count int) {
	for lower, extent := old.bounds(); count > 0; count, at = count-1, at+extent {
		if len(old.elements) > 0 {
			n.ends = append(n.ends, at+lower+extent)
		}
		for _, e := range old.elements {
			n.elements = append(n.elements, element{at + e.at, e.of})
		}
		for i := range old.lower {
			n.lower, n.higher = append(n.lower, at+old.lower[i]), append(n.higher, at+old.higher[i])
		}
	}
}

// box takes the items of an array whose indices are all wanted.
func box(old naive, sizes []int, order int, wanted func(dim, index int) bool) (n naive) {
	total := 1
	for _, size := range sizes {
		total *= size
	}
	for item := range total {
		keep, rest := true, item
		for dim := range sizes {
			if order == OrderC {
				dim = len(sizes) - 1 - dim
			}
			keep, rest = keep && wanted(dim, rest%sizes[dim]), rest/sizes[dim]
		}
		if keep {
			n.place(old, item*old.extent(), 1)
		}
	}
	n.lower, n.higher = []int{0}, []int{total * old.extent()}
	return n
}

type generator struct{ *rand.Rand }

func (g generator) between(low, high int) int { return low + g.IntN(high-low+1) }

func (g generator) list(n, low, high int) (list []int) {
	for range n {
		list = append(list, g.between(low, high))
	}
	return list
}

func (g generator) anyType(depth int) (*Type, naive) {
	if depth == 0 {
		basic := []*Type{char, short, single, double}[g.IntN(4)]
		return basic, naive{elements: []element{{0, basic}}}
	}
	old, oldMap := g.anyType(depth - 1)
	most := 3
	if len(oldMap.elements) < 4 {
		most = 20
	}
	var n naive
	count, length, stride, inBytes := g.IntN(most+1), g.IntN(most+1), g.between(-4, 2*most), g.IntN(2) == 0
	lengths, places, unit := g.list(count, 0, 3), g.list(count, -10, 30), oldMap.extent()
	if inBytes {
		unit = 1
	}
	choose := func(inExtents, h func() (*Type, error)) *Type {
		if inBytes {
			return must(h())
		}
		return must(inExtents())
	}
	switch g.IntN(9) {
	case 0:
		n.place(oldMap, 0, count)
		return must(Contiguous(count, old)), n
	case 1:
		for i := range count {
			n.place(oldMap, i*stride*unit, length)
		}
		return choose(func() (*Type, error) { return Vector(count, length, stride, old) },
			func() (*Type, error) { return Hvector(count, length, stride, old) }), n
	case 2:
		for i := range count {
			n.place(oldMap, places[i]*unit, lengths[i])
		}
		return choose(func() (*Type, error) { return Indexed(lengths, places, old) },
			func() (*Type, error) { return Hindexed(lengths, places, old) }), n
	case 3:
		for i := range count {
			n.place(oldMap, places[i]*unit, length%5)
		}
		return choose(func() (*Type, error) { return IndexedBlock(length%5, places, old) },
			func() (*Type, error) { return HindexedBlock(length%5, places, old) }), n
	case 4:
		types := make([]*Type, min(count, 4))
		for i := range types {
			types[i], oldMap = g.anyType(g.IntN(depth))
			n.place(oldMap, places[i], lengths[i])
		}
		return must(Struct(lengths[:len(types)], places[:len(types)], types)), n
	case 5:
		lower, extent := g.between(-8, 8), g.between(-16, 48)
		return must(Resized(old, lower, extent)), naive{elements: oldMap.elements, lower: []int{lower}, higher: []int{lower + extent}}
	case 6:
		return g.subarray(old, oldMap)
	case 7:
		return g.darray(old, oldMap)
	}
	return Dup(old), oldMap
}

func (g generator) order() int { return []int{OrderC, OrderFortran}[g.IntN(2)] }

func (g generator) subarray(old *Type, oldMap naive) (*Type, naive) {
	sizes, order := g.list(g.between(1, 3), 1, 5), g.order()
	var subsizes, starts []int
	for i, size := range sizes {
		subsizes = append(subsizes, g.between(1, size))
		starts = append(starts, g.between(0, size-subsizes[i]))
	}
	return must(Subarray(sizes, subsizes, starts, order, old)),
		box(oldMap, sizes, order, func(dim, i int) bool { return starts[dim] <= i && i < starts[dim]+subsizes[dim] })
}

func (g generator) darray(old *Type, oldMap naive) (*Type, naive) {
	sizes, order := g.list(g.between(1, 2), 1, 11), g.order()
	grid, kinds, blocks := g.list(len(sizes), 1, 3), g.list(len(sizes), DistributeNone, DistributeCyclic), g.list(len(sizes), 1, 3)
	used, coords, rank, ranks := slices.Clone(blocks), make([]int, len(sizes)), 0, 1
	for i, size := range sizes {
		switch usual := g.IntN(2) == 0; {
		case kinds[i] == DistributeNone:
			grid[i] = 1
		case kinds[i] == DistributeBlock && usual:
			blocks[i], used[i] = DefaultBlock, (size+grid[i]-1)/grid[i]
		case kinds[i] == DistributeBlock:
			blocks[i] += size / grid[i]
			used[i] = blocks[i]
		case usual:
			blocks[i], used[i] = DefaultBlock, 1
		}
		coords[i] = g.IntN(grid[i])
		rank, ranks = rank*grid[i]+coords[i], ranks*grid[i]
	}
	return must(Darray(ranks, rank, sizes, kinds, blocks, grid, order, old)),
		box(oldMap, sizes, order, func(dim, i int) bool { return i/used[dim]%grid[dim] == coords[dim] })
}

func (g generator) noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(g.Uint32())}).Read(data)
	return data
}

// pieces cuts a length at random, and visits the pieces in any order.
func (g generator) pieces(size int, visit func(begin, end int)) {
	cuts := append(g.list(g.IntN(5), 0, size), 0, size)
	slices.Sort(cuts)
	for _, i := range g.Perm(len(cuts) - 1) {
		visit(cuts[i], cuts[i+1])
	}
}

func TestAgainstANaivePacker(t *testing.T) {
	for seed := range uint64(6000) {
		g := generator{rand.New(rand.NewPCG(seed, 0))}
		typ, one := g.anyType(g.between(1, 3))
		lower, extent := typ.Extent()
		low, span := typ.TrueExtent()
		wantLower, wantExtent := one.bounds()
		wantLow, wantHigh, _ := one.trueBounds()
		if got, want := [4]int{lower, extent, low, low + span}, [4]int{wantLower, wantExtent, wantLow, wantHigh}; got != want {
			t.Fatalf("seed %d: the bounds are %v, want %v", seed, got, want)
		}
		count := g.IntN(4)
		if len(one.elements) < 20 && g.IntN(3) == 0 {
			count = g.IntN(3 * tile)
		}
		var all naive
		all.place(one, 0, count)
		if problem := errors.Join(checkPacking(g, must(typ.Array(count)), all), checkElements(g, typ, count, all)); problem != nil {
			t.Fatalf("seed %d: %v", seed, problem)
		}
	}
}

func checkPacking(g generator, array Array, all naive) error {
	if low, high, _ := all.trueBounds(); array.Low != low || array.High != high {
		return errors.New("the array has the wrong bounds")
	}
	memory := g.noise(array.High - array.Low)
	buffer, want := array.Buffer(memory), []byte{}
	for _, e := range all.elements {
		want = append(want, memory[e.at-array.Low:][:e.of.size]...)
	}
	got := make([]byte, buffer.Size())
	g.pieces(len(got), func(begin, end int) { buffer.Read(got[begin:end], begin) })
	if !bytes.Equal(got, want) || array.Size != len(want) {
		return errors.New("it packs wrongly")
	}
	// Elements that overlap agree, since they were packed from one memory.
	buffer.Bytes = make([]byte, len(memory))
	unpacked := make([]byte, len(memory))
	for _, e := range all.elements {
		copy(unpacked[e.at-array.Low:][:e.of.size], memory[e.at-array.Low:])
	}
	g.pieces(len(got), func(begin, end int) { buffer.Write(got[begin:end], begin) })
	if !bytes.Equal(buffer.Bytes, unpacked) {
		return errors.New("it unpacks wrongly")
	}
	return nil
}

func checkElements(g generator, typ *Type, count int, all naive) error {
	rest := all.elements
	for basic, times := range typ.Signature(count) {
		if times > len(rest) || slices.ContainsFunc(rest[:times], func(e element) bool { return e.of != basic }) {
			return errors.New("its signature is wrong")
		}
		rest = rest[times:]
	}
	if len(all.elements) == 0 {
		return nil
	}
	first := all.elements[0].of
	if mixed := slices.ContainsFunc(all.elements, func(e element) bool { return e.of != first }); len(rest) > 0 || mixed == (typ.Uniform() == first) {
		return errors.New("its signature is short, or it is wrongly uniform")
	}
	elements, size := g.IntN(len(all.elements)), 0
	for _, e := range all.elements[:elements] {
		size += e.of.size
	}
	got, exact := typ.Elements(size)
	if _, nextExact := typ.Elements(size + 1); got != elements || !exact || typ.Bytes(elements) != size || nextExact != (all.elements[elements].of == char) {
		return errors.New("it counts elements wrongly")
	}
	return nil
}

func TestHugeTypesCostNothing(t *testing.T) {
	inner := must(Vector(1<<30, 1, 2, char))
	huge := must(Vector(1<<25, 3, 4, inner))
	if elements, _ := huge.Elements(huge.Size() - 1); huge.Size() != 3<<55 || elements != 3<<55-1 {
		t.Errorf("it has %d bytes, and %d elements before the last", huge.Size(), elements)
	}
	// With a stride of 0, a little memory packs into more bytes than 32 bits can count.
	buffer, got := must(must(Hvector(1<<40, 3, 0, char)).Array(1)).Buffer([]byte{0, 1, 2}), make([]byte, 4)
	buffer.Read(got, 3<<39+1)
	if !bytes.Equal(got, []byte{1, 2, 0, 1}) {
		t.Errorf("got %v", got)
	}
}

func TestPairsAndContents(t *testing.T) {
	pair := Pair(9, short, double)
	if _, extent := pair.Extent(); pair.Size() != 10 || extent != 16 || pair.ID() != 9 || Dup(pair).Uniform() != pair {
		t.Errorf("a pair has %d bytes and an extent of %d", pair.Size(), extent)
	}
	mixed := must(Struct([]int{1, 2}, []int{0, 8}, []*Type{char, pair}))
	box := must(Subarray([]int{4, 5}, []int{2, 3}, []int{1, 0}, OrderC, char))
	for _, c := range [][2]Contents{
		{pair.Contents(false), {Combiner: Named}},
		{mixed.Contents(false), {ByStruct, []int{2, 1, 2}, []int{0, 8}, nil, []*Type{char, pair}}},
		{mixed.Contents(true), {ByStruct, nil, nil, []int{2, 1, 2, 0, 8}, []*Type{char, pair}}},
		{box.Contents(false), {BySubarray, []int{2, 4, 5, 2, 3, 1, 0, OrderC}, nil, nil, []*Type{char}}},
		{box.Contents(true), {BySubarray, []int{2, OrderC}, nil, []int{4, 5, 2, 3, 1, 0}, []*Type{char}}},
	} {
		if !reflect.DeepEqual(c[0], c[1]) {
			t.Errorf("got %+v, want %+v", c[0], c[1])
		}
	}
}

func errorOf[T any](_ T, err error) error { return err }

func TestBadArguments(t *testing.T) {
	one := []int{1}
	for class, errs := range map[error][]error{
		core.ErrCount: {
			errorOf(Contiguous(-1, char)), errorOf(Vector(1, -1, 1, char)), errorOf(IndexedBlock(-1, nil, char)),
			errorOf(Indexed(one, nil, char)), errorOf(Struct(one, one, nil)), errorOf(double.Array(-1)), errorOf(double.Array(1 << 61)),
			errorOf(Contiguous(1<<61, double)), errorOf(Vector(3, 1, 1<<60, double)), errorOf(Vector(1<<32, 1<<32, 0, char)),
			errorOf(Hindexed(one, []int{-1 << 63}, char)), errorOf(Resized(char, 1<<62, 1<<62)),
			errorOf(Subarray([]int{1 << 32, 1 << 32}, []int{1, 1}, []int{0, 0}, OrderC, char)),
		},
		core.ErrArg: {
			errorOf(Subarray(one, one, one, OrderC, char)), errorOf(Subarray(one, one, nil, OrderC, char)),
			errorOf(Subarray(nil, nil, nil, OrderC, char)), errorOf(Subarray(one, one, []int{0}, 0, char)),
			errorOf(Darray(2, 0, one, []int{DistributeBlock}, one, one, OrderC, char)),
			errorOf(Darray(2, 0, []int{5}, []int{DistributeBlock}, []int{2}, []int{2}, OrderC, char)),
			errorOf(Darray(1, 0, one, []int{DistributeCyclic}, []int{0}, one, OrderC, char)),
		},
	} {
		for i, err := range errs {
			if !errors.Is(err, class) {
				t.Errorf("case %d of %q: got %v", i, class, err)
			}
		}
	}
}

func BenchmarkPack(b *testing.B) {
	places := rand.New(rand.NewPCG(1, 1)).Perm(8192)[:4096]
	for name, typ := range map[string]*Type{
		"4 doubles": must(Vector(4, 1, 2, double)), "doubles": must(Vector(4096, 1, 2, double)),
		"blocks of 64": must(Vector(512, 8, 16, double)), "indexed": must(IndexedBlock(1, places, double)),
		"structs": must(Contiguous(3276, Pair(0, short, double))),
	} {
		array := must(typ.Array(1))
		buffer, packed := array.Buffer(make([]byte, array.High-array.Low)), make([]byte, array.Size)
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(packed)))
			for b.Loop() {
				buffer.Read(packed, 0)
			}
		})
	}
}

// Open MPI gives these extents too.
func TestAnExtentCoversThePaddingOfItsLastItem(t *testing.T) {
	padded := must(Hvector(2, 1, 5, single)) // 9 bytes, and 3 of padding
	for want, typ := range map[int]*Type{
		12: padded,
		16: must(Hvector(2, 1, 3, padded)),
		20: must(Struct([]int{1, 1}, []int{0, 7}, []*Type{char, padded})),
	} {
		if _, extent := typ.Extent(); extent != want {
			t.Errorf("the extent is %d, want %d", extent, want)
		}
	}
}
