package shmem_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/gomca/gomca/shmem"
)

var _ = everywhere(checkHeapAgainstAModel, checkFullHeap, checkBadAllocations)

func checkHeapAgainstAModel(t *testing.T, w *shmem.World) {
	type object struct {
		shmem.Symmetric[byte]
		data []byte
	}
	var live []object
	next, previous := neighbours(w)
	random := rand.New(rand.NewPCG(5, 0))
	for step := range 60 {
		size, i := random.IntN(1<<random.IntN(18)), random.IntN(len(live)+1)
		switch {
		case i == len(live) || step%3 == 0:
			align := 1 << random.IntN(22)
			i, live = len(live), append(live, object{must(shmem.AllocAligned[byte](w, size, align)), make([]byte, size)})
			if size > 0 {
				equal(t, reflect.ValueOf(live[i].Local()).Pointer()%uintptr(align), 0)
			}
		case step%3 == 1:
			old := live[i]
			live[i] = object{must(old.Realloc(size)), append(old.data, make([]byte, size)...)[:size]}
			refused(t, old.Put(0, 0, nil), shmem.ErrFreed, "freed")
		default:
			ok(t, live[i].Free())
			live = slices.Delete(live, i, i+1)
			continue
		}
		for _, o := range live {
			if !bytes.Equal(o.Local(), o.data) {
				t.Fatalf("step %d: an object of %d bytes has changed", step, len(o.data))
			}
		}
		ok(t, w.Barrier(), live[i].Put(next, 0, noise(step*10+w.PE(), size)))
		live[i].data = noise(step*10+previous, size)
	}
	for _, o := range live {
		ok(t, o.Free())
	}
}

func checkFullHeap(t *testing.T, w *shmem.World) {
	s := must(shmem.Alloc[byte](w, suiteHeap*3/4))
	s.Local()[0] = 7
	refused(t, errorOf(shmem.Alloc[byte](w, suiteHeap/2)), shmem.ErrNoMemory, "12582912 are in use")
	s, err := s.Realloc(suiteHeap + 1)
	refused(t, err, shmem.ErrNoMemory, "SHMEM_SYMMETRIC_SIZE")
	s = must(s.Realloc(suiteHeap)) // so every earlier check has given back all it took
	equal(t, s.Local()[0], 7)
	ok(t, s.Free())
}

func checkBadAllocations(t *testing.T, w *shmem.World) {
	refused(t, errorOf(shmem.Alloc[*int](w, 1)), shmem.ErrType, "*int")
	refused(t, errorOf(shmem.Alloc[struct{}](w, 1)), shmem.ErrArg, "0 bytes")
	refused(t, errorOf(shmem.Alloc[int](w, math.MaxInt/4)), shmem.ErrNoMemory, "SHMEM_SYMMETRIC_SIZE")
	refused(t, errorOf(shmem.AllocAligned[int](w, 1, 24)), shmem.ErrArg, "power of two")
	refused(t, errorOf(shmem.AllocAligned[int](w, 1, 2*shmem.MaxAlign)), shmem.ErrArg, "power of two")
	pair := []shmem.Symmetric[int]{must(shmem.Alloc[int](w, 1)), must(shmem.Alloc[int](w, 1))}
	if first := w.PE() == 0; w.NPEs() > 1 {
		odd := min(w.PE(), 1)
		refused(t, errorOf(shmem.Alloc[int](w, 1+odd)), shmem.ErrMismatch, "the size in bytes is 8 on one and 16 on another")
		refused(t, errorOf(pair[0].Realloc(1+odd)), shmem.ErrMismatch, "the size in bytes")
		refused(t, pair[odd].Free(), shmem.ErrMismatch, "offset")
		if err := errorOf(shmem.Alloc[int](w, odd-1)); first {
			refused(t, err, shmem.ErrArg, "-1 elements")
			refused(t, pair[0].Free(), shmem.ErrMismatch, "one called Alloc while another called Free")
		} else {
			refused(t, err, shmem.ErrMismatch, "Alloc failed on PE 0")
			refused(t, errorOf(shmem.Alloc[int](w, 1)), shmem.ErrMismatch, "one called Alloc while another called Free")
		}
	}
	ok(t, pair[0].Free(), pair[1].Free())
	refused(t, pair[0].Free(), shmem.ErrFreed, "freed")
	refused(t, shmem.Symmetric[int]{}.Free(), shmem.ErrFreed, "did not come from")
}
