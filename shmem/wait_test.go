package shmem_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gomca/gomca/shmem"
)

var _ = everywhere(checkFlagsAgainstAModel, checkWaitingForEachPE)

func checkFlagsAgainstAModel(t *testing.T, w *shmem.World) {
	flagsOf[int32](t, w)
	flagsOf[uint32](t, w)
	flagsOf[int64](t, w)
	flagsOf[uint64](t, w)
}

func flagsOf[T shmem.Integer](t *testing.T, w *shmem.World) {
	s, free := alloc[T](t, w, 6)
	defer free()
	random := rand.New(rand.NewPCG(4, 0))
	small := func() T { return T(random.IntN(3) - 1) }
	for range 60 {
		f := shmem.Flags[T]{Of: s, Offset: random.IntN(3), Count: random.IntN(4), Value: small()}
		f.Cmp = []shmem.Comparison{shmem.EQ, shmem.NE, shmem.LT, shmem.LE, shmem.GT, shmem.GE}[random.IntN(6)]
		vector, masked := random.IntN(2) == 0, random.IntN(2) == 0
		raised, taking := []int{99}, 0
		for i := range f.Count {
			a, b, skip := small(), f.Value, masked && random.IntN(2) == 0
			s.Local()[f.Offset+i] = a
			if vector {
				b = small()
				f.Values = append(f.Values, b)
			}
			if masked {
				f.Skip = append(f.Skip, skip)
			}
			holds := map[shmem.Comparison]bool{shmem.EQ: a == b, shmem.NE: a != b, shmem.LT: a < b, shmem.LE: a <= b, shmem.GT: a > b, shmem.GE: a >= b}
			if !skip {
				taking++
				if holds[f.Cmp] {
					raised = append(raised, i)
				}
			}
		}
		equal(t, must(f.TestSome([]int{99})), raised)
		equal(t, must(f.TestAll()), len(raised)-1 == taking)
		if len(raised) == 1 {
			equal(t, must(f.TestAny()), -1)
		}
		if taking == 0 {
			equal(t, must(f.WaitAny()), -1)
			equal(t, must(f.WaitSome(nil)), nil)
			ok(t, f.WaitAll())
		}
		turns := []int{99}
		for range raised[1:] {
			turns = append(turns, must(f.WaitAny()))
		}
		slices.Sort(turns[1:])
		equal(t, turns, raised)
	}
	s.Local()[5] = ^T(0)
	equal(t, must(shmem.WaitUntil(s, 5, shmem.NE, 0)), ^T(0))

	refused(t, errorOf(shmem.WaitUntil(s, 6, shmem.EQ, 1)), shmem.ErrRange, "offset 6")
	refused(t, errorOf(shmem.Test(s, 0, 0, 1)), shmem.ErrArg, "comparison")
	refused(t, shmem.Flags[T]{Of: s, Count: -1, Cmp: shmem.EQ}.WaitAll(), shmem.ErrArg, "count")
	refused(t, shmem.Flags[T]{Of: s, Count: 2, Cmp: shmem.EQ, Values: []T{1}}.WaitAll(), shmem.ErrArg, "1 values for 2 flags")
	refused(t, shmem.Flags[T]{Of: s, Count: 2, Cmp: shmem.EQ, Skip: []bool{}}.WaitAll(), shmem.ErrArg, "mask")
	refused(t, shmem.Flags[T]{Cmp: shmem.EQ}.WaitAll(), shmem.ErrFreed, "did not come from")
}

func checkWaitingForEachPE(t *testing.T, w *shmem.World) {
	s, free := alloc[int](t, w, w.NPEs())
	defer free()
	for round, gather := range []func(shmem.Flags[int]) []int{
		func(f shmem.Flags[int]) []int { return []int{must(f.WaitAny())} },
		func(f shmem.Flags[int]) []int { return must(f.WaitSome(nil)) },
		func(f shmem.Flags[int]) []int { return must(f.TestSome(nil)) },
	} {
		for pe := range w.NPEs() {
			ok(t, shmem.Add(s, pe, w.PE(), 1))
		}
		f := shmem.Flags[int]{Of: s, Count: w.NPEs(), Cmp: shmem.GT, Value: round, Skip: make([]bool, w.NPEs())}
		for slices.Contains(f.Skip, false) {
			for _, pe := range gather(f) {
				equal(t, f.Skip[pe], false)
				f.Skip[pe] = true
			}
		}
		equal(t, slices.Min(s.Local()) > round, true)
	}
	for pe := range w.NPEs() {
		ok(t, shmem.Add(s, pe, w.PE(), 1))
	}
	ok(t, shmem.Flags[int]{Of: s, Count: w.NPEs(), Cmp: shmem.EQ, Value: 4}.WaitAll())
	equal(t, s.Local(), slices.Repeat([]int{4}, w.NPEs()))
}
