package shmem_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/gomca/gomca/shmem"
)

var _ = everywhere(checkEverySize, checkStrides, checkManyAtOnce, checkPointers, checkContexts, checkBadAccesses)

func checkEverySize(t *testing.T, w *shmem.World) {
	s, free := alloc[byte](t, w, 3<<20)
	defer free()
	next, previous := neighbours(w)
	for i, size := range []int{0, 1, 7, 8, 9, 4096, 4097, 8 << 10, 64 << 10, 64<<10 + 1, 1<<20 + 1, 3<<20 - 4} {
		put, get := s.Put, s.Get
		for mode := range 2 {
			seed := 100 * (2*i + mode)
			out := noise(seed+w.PE(), size)
			ok(t, put(next, 3, out))
			if mode == 1 {
				ok(t, w.Quiet())
			}
			clear(out)
			ok(t, w.Barrier())
			if !bytes.Equal(s.Local()[2:][:size+2], slices.Concat([]byte{0}, noise(seed+previous, size), []byte{0})) {
				t.Fatalf("a put of %d bytes arrived damaged", size)
			}
			ok(t, get(next, 3, out))
			if mode == 1 {
				ok(t, w.Quiet())
			}
			if !bytes.Equal(out, noise(seed+w.PE(), size)) {
				t.Fatalf("a get of %d bytes arrived damaged", size)
			}
			ok(t, w.Barrier())
			put, get = s.PutNBI, s.GetNBI
		}
	}
}

func checkStrides(t *testing.T, w *shmem.World) {
	stridesOf(t, w, func(n int) int64 { return int64(n) })
	stridesOf(t, w, func(n int) float32 { return float32(n) })
	stridesOf(t, w, func(n int) [3]byte { return [3]byte{byte(n), byte(n >> 8), 1} })
}

func stridesOf[T comparable](t *testing.T, w *shmem.World, value func(int) T) {
	s, free := alloc[T](t, w, 200)
	defer free()
	next, _ := neighbours(w)
	random, model := rand.New(rand.NewPCG(1, uint64(w.PE()))), make([]T, 200)
	for round := range 20 {
		offset, stride, own, count := random.IntN(20), 1+random.IntN(4), 1+random.IntN(3), random.IntN(40)
		src, dst, want := make([]T, count*own), make([]T, count*own), make([]T, count*own)
		for i := range src {
			src[i] = value(round*200 + i)
		}
		for i := range count {
			model[offset+i*stride], want[i*own] = src[i*own], src[i*own]
		}
		ok(t, s.PutStrided(next, offset, stride, src, own))
		clear(src)
		ok(t, w.Quiet(), s.GetStrided(next, offset, stride, dst, own))
		equal(t, dst, want)
	}
	model[199] = value(7)
	got := make([]T, 200)
	ok(t, s.PutValue(next, 199, value(7)), w.Quiet(), s.Get(next, 0, got))
	equal(t, got, model)
	equal(t, must(s.GetValue(next, 199)), value(7))
}

// More than a context keeps unfinished, and more than a link holds.
func checkManyAtOnce(t *testing.T, w *shmem.World) {
	const n = 10000
	s, free := alloc[int](t, w, n)
	defer free()
	next, _ := neighbours(w)
	out, in := make([]int, n), make([]int, n)
	for i := range out {
		out[i] = i*w.NPEs() + w.PE()
		must(0, s.PutNBI(next, i, out[i:i+1]))
	}
	ok(t, w.Quiet())
	for i := range in {
		must(0, s.GetNBI(next, i, in[i:i+1]))
	}
	ok(t, w.Quiet())
	equal(t, in, out)
}

func checkPointers(t *testing.T, w *shmem.World) {
	s, free := alloc[int](t, w, w.NPEs())
	defer free()
	want := make([]int, w.NPEs())
	for pe := range want {
		theirs := must(s.Pointer(pe))
		equal(t, theirs != nil, w.Team().Translate(pe, w.Shared()) >= 0)
		if theirs != nil {
			equal(t, cap(theirs), w.NPEs())
			theirs[w.PE()], want[pe] = 10+w.PE(), 10+pe
		}
	}
	ok(t, w.Team().Sync())
	equal(t, s.Local(), want)
}

func checkContexts(t *testing.T, w *shmem.World) {
	const goroutines, rounds = 4, 50
	s, free := alloc[int](t, w, goroutines)
	defer free()
	backwards := must(w.Team().SplitStrided(w.NPEs()-1, -1, w.NPEs()))
	var group sync.WaitGroup
	for g := range goroutines {
		group.Go(func() {
			c := must(backwards.NewContext())
			own, target := s.On(c), (backwards.PE()+1)%w.NPEs()
			for round := range rounds {
				must(0, own.PutValue(target, g, round))
				must(0, c.Quiet())
				if got := must(own.GetValue(target, g)); got != round {
					t.Errorf("got %d after a quiet, want %d", got, round)
				}
			}
			must(0, own.PutNBI(target, g, []int{w.PE()}))
			must(0, c.Destroy())
		})
	}
	group.Wait()
	ok(t, w.Team().Sync())
	next, _ := neighbours(w)
	equal(t, s.Local(), slices.Repeat([]int{next}, goroutines))

	c := must(backwards.NewContext())
	if c.Team() != backwards {
		t.Error("a context forgot its team")
	}
	ok(t, backwards.Destroy())
	refused(t, s.On(c).PutValue(0, 0, 1), shmem.ErrContext, "destroyed")
	refused(t, c.Quiet(), shmem.ErrContext, "destroyed")
	refused(t, s.On(nil).PutValue(0, 0, 1), shmem.ErrContext, "nil")
}

func checkBadAccesses(t *testing.T, w *shmem.World) {
	before, freeBefore := alloc[uint64](t, w, 8)
	defer freeBefore()
	s, free := alloc[uint64](t, w, 8)
	defer free()
	freed, freeNow := alloc[uint64](t, w, 8)
	freeNow()
	next, _ := neighbours(w)
	ones := []uint64{1, 1, 1}
	for name, access := range map[string]func(s shmem.Symmetric[uint64], pe, offset int) error{
		"Put":        func(s shmem.Symmetric[uint64], pe, offset int) error { return s.Put(pe, offset, ones[:1]) },
		"GetNBI":     func(s shmem.Symmetric[uint64], pe, offset int) error { return s.GetNBI(pe, offset, ones[:1]) },
		"PutValue":   func(s shmem.Symmetric[uint64], pe, offset int) error { return s.PutValue(pe, offset, 1) },
		"GetValue":   func(s shmem.Symmetric[uint64], pe, offset int) error { return errorOf(s.GetValue(pe, offset)) },
		"PutStrided": func(s shmem.Symmetric[uint64], pe, offset int) error { return s.PutStrided(pe, offset, 2, ones[:1], 1) },
		"Add":        func(s shmem.Symmetric[uint64], pe, offset int) error { return shmem.Add(s, pe, offset, 1) },
		"Swap":       func(s shmem.Symmetric[uint64], pe, offset int) error { return errorOf(shmem.Swap(s, pe, offset, 1)) },
		"FetchNBI":   func(s shmem.Symmetric[uint64], pe, offset int) error { return shmem.FetchNBI(s, pe, offset, &ones[0]) },
		"the data of a PutSignal": func(s shmem.Symmetric[uint64], pe, offset int) error {
			return s.PutSignal(pe, offset, ones[:1], shmem.SignalAdd(before, 0, 1))
		},
		"the signal of a PutSignal": func(s shmem.Symmetric[uint64], pe, offset int) error {
			return before.PutSignal(pe, 0, ones, shmem.SignalSet(s, offset, 1))
		},
	} {
		t.Run(name, func(t *testing.T) {
			for _, offset := range []int{-1, 8, 9, 1 << 61, math.MaxInt, math.MinInt} {
				refused(t, access(s, next, offset), shmem.ErrRange, "in an object of 8")
			}
			refused(t, access(s, -1, 0), shmem.ErrPE, "PEs 0 to")
			refused(t, access(s, w.NPEs(), 0), shmem.ErrPE, "PEs 0 to")
			refused(t, access(freed, next, 0), shmem.ErrFreed, "freed")
			refused(t, access(shmem.Symmetric[uint64]{}, next, 0), shmem.ErrFreed, "did not come from")
		})
	}
	refused(t, s.Put(next, 6, ones), shmem.ErrRange, "3 elements at offset 6")
	refused(t, s.Get(next, 6, ones), shmem.ErrRange, "3 elements at offset 6")
	refused(t, s.PutStrided(next, 0, 4, ones, 1), shmem.ErrRange, "9 elements at offset 0")
	refused(t, s.GetStrided(next, 0, math.MaxInt/2+1, ones, 1), shmem.ErrRange, "at offset 0")
	refused(t, s.PutStrided(next, 7, -1, ones, 1), shmem.ErrArg, "strides")
	refused(t, s.GetStrided(next, 0, 1, ones, 0), shmem.ErrArg, "strides")
	refused(t, shmem.FetchAddNBI(s, next, 0, 1, nil), shmem.ErrArg, "result")
	ok(t, s.Put(next, 8, nil), w.Barrier())
	equal(t, slices.Concat(before.Local(), s.Local(), ones), append(make([]uint64, 16), 1, 1, 1))
	equal(t, freed.Local(), nil)
}
