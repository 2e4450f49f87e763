package shmem_test

import (
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/gomca/gomca/shmem"
)

var _ = everywhere(checkAtomicsAgainstAModel, checkFloatAtomics, checkContendedCounters, checkLocks)

func checkAtomicsAgainstAModel(t *testing.T, w *shmem.World) {
	atomicsOf[int32](t, w)
	atomicsOf[uint32](t, w)
	atomicsOf[int](t, w)
	atomicsOf[uint64](t, w)
}

func atomicsOf[T shmem.Integer](t *testing.T, w *shmem.World) {
	type symmetric = shmem.Symmetric[T]
	var old T // what a compare-and-swap expects
	operations := []struct {
		model func(word, v T) T
		apply func(symmetric, int, int, T) error
		fetch func(symmetric, int, int, T) (T, error)
		begin func(symmetric, int, int, T, *T) error
	}{
		{func(_, v T) T { return v }, shmem.Set[T], shmem.Swap[T], shmem.SwapNBI[T]},
		{func(w, v T) T { return w + v }, shmem.Add[T], shmem.FetchAdd[T], shmem.FetchAddNBI[T]},
		{func(w, v T) T { return w & v }, shmem.And[T], shmem.FetchAnd[T], shmem.FetchAndNBI[T]},
		{func(w, v T) T { return w | v }, shmem.Or[T], shmem.FetchOr[T], shmem.FetchOrNBI[T]},
		{func(w, v T) T { return w ^ v }, shmem.Xor[T], shmem.FetchXor[T], shmem.FetchXorNBI[T]},
		{func(w, _ T) T { return w }, nil,
			func(s symmetric, pe, at int, _ T) (T, error) { return shmem.Fetch(s, pe, at) },
			func(s symmetric, pe, at int, _ T, dst *T) error { return shmem.FetchNBI(s, pe, at, dst) }},
		{func(w, v T) T { return map[bool]T{true: v, false: w}[w == old] }, nil,
			func(s symmetric, pe, at int, v T) (T, error) { return shmem.CompareSwap(s, pe, at, old, v) },
			func(s symmetric, pe, at int, v T, dst *T) error { return shmem.CompareSwapNBI(s, pe, at, old, v, dst) }},
	}
	s, free := alloc[T](t, w, 3)
	defer free()
	next, _ := neighbours(w)
	random, model := rand.New(rand.NewPCG(2, uint64(w.PE()))), make([]T, 3)
	for step := range 6 * 3 * len(operations) {
		op, at, v := operations[step%len(operations)], random.IntN(3), T(random.Uint64())
		var got T
		old = model[at] + T(step%2)
		switch {
		case step%3 == 0 && op.apply != nil:
			ok(t, op.apply(s, next, at, v), w.Quiet())
			got = model[at]
		case step%3 == 1:
			ok(t, op.begin(s, next, at, v, &got), w.Quiet())
		default:
			got = must(op.fetch(s, next, at, v))
		}
		equal(t, got, model[at])
		model[at] = op.model(model[at], v)
	}
	got := make([]T, 3)
	ok(t, s.Get(next, 0, got))
	equal(t, got, model)
}

func checkFloatAtomics(t *testing.T, w *shmem.World) {
	floatAtomicsOf[float32](t, w)
	floatAtomicsOf[float64](t, w)
}

func floatAtomicsOf[T float32 | float64](t *testing.T, w *shmem.World) {
	s, free := alloc[T](t, w, 2)
	defer free()
	next, _ := neighbours(w)
	ok(t, shmem.Set(s, next, 1, -1.5), w.Fence())
	equal(t, must(shmem.Swap(s, next, 1, 0.25)), -1.5)
	equal(t, must(shmem.Fetch(s, next, 1)), 0.25)
	ok(t, w.Barrier())
	equal(t, s.Local(), []T{0, 0.25})
}

// Every PE, with PE 0 among them, updates words of PE 0's for the same stretch of
// time, so that the slow ways meet the quick ones.
func checkContendedCounters(t *testing.T, w *shmem.World) {
	wide, freeWide := alloc[uint64](t, w, 3)
	defer freeWide()
	narrow, freeNarrow := alloc[uint32](t, w, 1)
	defer freeNarrow()
	random := rand.NewPCG(3, uint64(w.PE()))
	var rounds, tickets, mask uint64
	for began := time.Now(); rounds < 100 || time.Since(began) < 100*time.Millisecond; rounds++ {
		tickets += must(shmem.FetchAdd(wide, 0, 0, 1))
		for guess, found := uint64(1), uint64(0); guess != found; {
			guess = found
			found = must(shmem.CompareSwap(wide, 0, 1, guess, guess+1))
		}
		for range 8 {
			v := random.Uint64()
			mask ^= v
			must(0, shmem.Xor(wide, 0, 2, v))
			must(0, shmem.Add(narrow, 0, 0, 1))
		}
	}
	sums, masks := []uint64{rounds, tickets}, []uint64{mask}
	ok(t, w.Barrier(), shmem.Reduce(w.Team(), sums, sums, shmem.Sum), shmem.Reduce(w.Team(), masks, masks, shmem.BitXor))
	n := sums[0]
	equal(t, sums[1], n*(n-1)/2) // no ticket was given twice
	if w.PE() == 0 {
		equal(t, wide.Local(), []uint64{n, n, masks[0]})
		equal(t, narrow.Local()[0], uint32(8*n))
	}
}

func checkLocks(t *testing.T, w *shmem.World) {
	const goroutines, rounds = 2, 50
	words, free := alloc[int64](t, w, 3)
	defer free()
	locks := []shmem.Lock{shmem.LockAt(words, 0), shmem.LockAt(words, 1)}
	var group sync.WaitGroup
	for range goroutines {
		group.Go(func() {
			for round := range rounds {
				if round%4 != 0 || !must(locks[1].TryLock()) {
					must(0, locks[1].Lock())
				}
				must(0, words.PutNBI(0, 2, []int64{must(words.GetValue(0, 2)) + 1}))
				must(0, locks[1].Unlock())
			}
		})
	}
	group.Wait()
	ok(t, w.Barrier())
	equal(t, must(words.GetValue(0, 2)), int64(goroutines*rounds*w.NPEs()))

	taken := []int{0}
	if must(locks[0].TryLock()) {
		taken[0] = 1
	}
	mine := slices.Clone(taken)
	ok(t, shmem.Reduce(w.Team(), taken, taken, shmem.Sum))
	equal(t, taken[0], 1)
	if mine[0] == 1 {
		equal(t, must(locks[0].TryLock()), false)
		ok(t, locks[0].Unlock())
	}
	refused(t, locks[0].Unlock(), shmem.ErrLock, "does not hold")
	refused(t, shmem.LockAt(words, 3).Lock(), shmem.ErrRange, "offset 3")
	ok(t, w.Barrier())
	equal(t, words.Local()[:2], []int64{0, 0})
}
