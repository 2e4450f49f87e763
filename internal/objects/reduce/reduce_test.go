package reduce

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gomca/gomca/internal/elem"
)

// hold compares an operation with f, at lengths around the vector step, at an odd
// address, and with each operand as the destination.
func hold[T number](t *testing.T, k Kind, edges []T, f func(a, b T) T) {
	t.Helper()
	narrow := *For(k, elem.Kind[T]())
	narrow.vector = vectorFor(k, elem.Kind[T](), false)
	holdOp(t, k, &narrow, edges, f)
	holdOp(t, k, For(k, elem.Kind[T]()), edges, f)
}

func holdOp[T number](t *testing.T, k Kind, op *Op, edges []T, f func(a, b T) T) {
	t.Helper()
	random := rand.New(rand.NewPCG(uint64(k), 0))
	for _, n := range []int{0, 1, 15, 16, 17, 127, 128, 129, 777} {
		a, b, want := make([]T, n+1)[1:], make([]T, n), make([]T, n)
		for i := range want {
			a[i], b[i] = edges[random.IntN(len(edges))], edges[random.IntN(len(edges))]
			want[i] = f(a[i], b[i])
		}
		for into := range 3 {
			operands := [][]T{make([]T, n), append(make([]T, 1, n+1), a...)[1:], slices.Clone(b)}
			op.Apply(elem.Bytes(operands[into]), elem.Bytes(operands[1]), elem.Bytes(operands[2]))
			for i, got := range operands[into] {
				bothNaN := got != got && want[i] != want[i]
				if !bothNaN && !bytes.Equal(elem.Bytes([]T{got}), elem.Bytes(want[i:i+1])) {
					t.Fatalf("%v of %T, element %d of %d: %v and %v give %v, want %v", k, got, i, n, a[i], b[i], got, want[i])
				}
			}
		}
	}
}

func holdNumber[T number](t *testing.T, edges []T) {
	hold(t, Sum, edges, func(a, b T) T { return a + b })
	hold(t, Prod, edges, func(a, b T) T { return a * b })
}

func holdReal[T Real](t *testing.T, edges []T) {
	holdNumber(t, edges)
	hold(t, Min, edges, func(a, b T) T { return min(a, b) })
	hold(t, Max, edges, func(a, b T) T { return max(a, b) })
}

func holdInteger[T Integer](t *testing.T) {
	top := T(1) << (8*elem.Size[T]() - 1)
	edges := []T{0, 0, 1, 2, 77, top, top - 1, top >> 1, ^T(0), ^T(5)}
	number := map[bool]T{true: 1}
	holdReal(t, edges)
	hold(t, LAnd, edges, func(a, b T) T { return number[a != 0 && b != 0] })
	hold(t, LOr, edges, func(a, b T) T { return number[a != 0 || b != 0] })
	hold(t, LXor, edges, func(a, b T) T { return number[a != 0] ^ number[b != 0] })
	hold(t, BAnd, edges, func(a, b T) T { return a & b })
	hold(t, BOr, edges, func(a, b T) T { return a | b })
	hold(t, BXor, edges, func(a, b T) T { return a ^ b })
}

func floats[T float32 | float64]() []T {
	return []T{0, T(math.Copysign(0, -1)), 1, -1, 0.1, -3e38, 3e38, 1e-44, T(math.Inf(1)), T(math.Inf(-1)), T(math.NaN())}
}

func TestOperationsMatchGo(t *testing.T) {
	for _, holdType := range []func(*testing.T){
		holdInteger[int8], holdInteger[int16], holdInteger[int32], holdInteger[int64], holdInteger[int],
		holdInteger[uint8], holdInteger[uint16], holdInteger[uint32], holdInteger[uint64], holdInteger[uint], holdInteger[uintptr],
	} {
		holdType(t)
	}
	holdReal(t, floats[float32]())
	holdReal(t, floats[float64]())
	holdNumber(t, []complex64{0, 1, 2i, -3 + 0.5i})
	holdNumber(t, []complex128{0, 1, 2i, -3 + 0.5i})
}

func TestUnfitOperationsDoNotExist(t *testing.T) {
	for _, op := range []*Op{For(0, Int32), For(kinds, Int32), For(BAnd, Float64), For(Min, Complex64), For(Sum, elem.Kind[string]())} {
		if op != nil {
			t.Errorf("got an operation with ID %#x", op.ID)
		}
	}
}

func TestLocations(t *testing.T) {
	nan := float32(math.NaN())
	a := []Loc[float32]{{1, 5}, {2, 5}, {3, 5}, {3, 5}, {nan, 5}, {0, 5}}
	b := []Loc[float32]{{2, 0}, {1, 9}, {3, 4}, {3, 6}, {0, 1}, {nan, 7}}
	pack := func(pairs []Loc[float32]) (packed []byte) {
		for _, p := range pairs {
			packed = slices.Concat(packed, elem.Bytes([]float32{p.Value}), elem.Bytes([]int16{int16(p.Index)}))
		}
		return packed
	}
	for k, want := range map[Kind][]Loc[float32]{
		MinLoc: {a[0], b[1], b[2], a[3], a[4], b[5]},
		MaxLoc: {b[0], a[1], b[2], a[3], a[4], b[5]},
	} {
		got, packed := make([]Loc[float32], len(a)), pack(a)
		For(k, Float32).Apply(elem.Bytes(got), elem.Bytes(a), elem.Bytes(b))
		Located[float32, int16](k == MaxLoc).Apply(packed, packed, pack(b))
		if !bytes.Equal(pack(got), pack(want)) || !bytes.Equal(packed, pack(want)) {
			t.Errorf("%v gave %v and, packed, %x; want %v", k, got, packed, want)
		}
	}
}
