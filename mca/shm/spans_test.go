package shm

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSpansAgreeWithABitmap(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	used := make([]bool, 600)
	var s Spans
	s.Give(0, len(used))
	mark := func(block span, value bool) {
		for i := block.Start; i < block.End(); i++ {
			used[i] = value
		}
	}
	isFree := func(start, size int) bool {
		return start+size <= len(used) && !slices.Contains(used[start:start+size], true)
	}
	var live []span
	for step := range 5000 {
		size, align := 1+rng.IntN(40), 1<<rng.IntN(6)
		var old span
		if len(live) > 0 && rng.IntN(5) < 3 {
			i := rng.IntN(len(live))
			old = live[i]
			live = slices.Delete(live, i, i+1)
			mark(old, false)
		}
		var start int
		var ok bool
		switch {
		case old.Size == 0:
			start, ok = s.Take(size, align)
		case rng.IntN(2) == 0:
			start, ok = s.Exchange(old.Start, old.Size, size, align)
		default:
			s.Give(old.Start, old.Size)
			continue
		}
		possible := false
		for at := 0; at < len(used); at += align {
			possible = possible || isFree(at, size)
		}
		if ok != possible || ok && (start%align != 0 || !isFree(start, size)) {
			t.Fatalf("step %d: %d bytes at a multiple of %d gave %d, %v", step, size, align, start, ok)
		}
		kept := old
		if ok {
			kept = span{Start: start, Size: size}
		}
		if kept.Size > 0 {
			mark(kept, true)
			live = append(live, kept)
		}
	}
}

func TestSpansInSteadyUseAllocateNothing(t *testing.T) {
	var s Spans
	s.Give(0, 1<<20)
	allocations := testing.AllocsPerRun(100, func() {
		first, _ := s.Take(100, 64)
		second, _ := s.Take(100, 64)
		s.Give(first, 100)
		s.Give(second, 100)
	})
	if allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}
