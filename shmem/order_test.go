package shmem_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/gomca/gomca/shmem"
)

var _ = everywhere(checkFence, checkSignals, checkQuietReachesThirdParties, checkQuietPrecedesLoads)

// Over a btl the flag would overtake a large put, which goes in pieces.
func checkFence(t *testing.T, w *shmem.World) {
	passAlong(t, w, func(data shmem.Symmetric[byte], flag shmem.Symmetric[uint64], pe int, src []byte, round uint64) {
		ok(t, data.PutNBI(pe, 0, src), w.Fence())
		if round%2 == 0 {
			ok(t, flag.PutValue(pe, 0, round))
		} else {
			ok(t, shmem.Set(flag, pe, 0, round))
		}
	})
}

func checkSignals(t *testing.T, w *shmem.World) {
	passAlong(t, w, func(data shmem.Symmetric[byte], flag shmem.Symmetric[uint64], pe int, src []byte, round uint64) {
		if round%2 == 0 {
			ok(t, data.PutSignal(pe, 0, src, shmem.SignalSet(flag, 0, round)))
		} else {
			ok(t, data.PutSignalNBI(pe, 0, src, shmem.SignalAdd(flag, 0, 1)))
		}
	})
}

// passAlong has each PE send data and then a flag to the next, which looks at the
// data as soon as it sees the flag.
func passAlong(t *testing.T, w *shmem.World, send func(data shmem.Symmetric[byte], flag shmem.Symmetric[uint64], pe int, src []byte, round uint64)) {
	sizes := []int{8, 1000, 1200 << 10}
	data, freeData := alloc[byte](t, w, slices.Max(sizes))
	defer freeData()
	flag, freeFlag := alloc[uint64](t, w, 1)
	defer freeFlag()
	next, _ := neighbours(w)
	for round := uint64(1); round <= 24; round++ {
		src := bytes.Repeat([]byte{byte(round)}, sizes[round%3])
		send(data, flag, next, src, round)
		must(shmem.WaitUntil(flag, 0, shmem.EQ, round))
		if got := data.Local()[:len(src)]; got[len(got)-1] != byte(round) || !bytes.Equal(got, src) {
			t.Fatalf("round %d: the flag arrived before the %d bytes that were sent first", round, len(src))
		}
		ok(t, w.Barrier())
	}
}

// PE 0 writes to the last PE and tells PE 1, which reads from the last.
func checkQuietReachesThirdParties(t *testing.T, w *shmem.World) {
	const size = 50000
	data, free := alloc[int](t, w, size+1)
	defer free()
	last := w.NPEs() - 1
	for round := 1; round <= 20 && last > 1; round++ {
		n := []int{1, 8000, size}[round%3]
		switch w.PE() {
		case 0:
			ok(t, data.PutNBI(last, 1, slices.Repeat([]int{round}, n)), w.Quiet(), data.PutValue(1, 0, round))
		case 1:
			must(shmem.WaitUntil(data, 0, shmem.EQ, round))
			equal(t, must(data.GetValue(last, n)), round)
		}
		ok(t, w.Barrier())
	}
}

// Two PEs each count in a word of their own, and after each step quiet and read the
// other's. If a load could pass an earlier store, as it can on every processor,
// there would be two steps of which neither saw the other.
func checkQuietPrecedesLoads(t *testing.T, w *shmem.World) {
	steps := 100
	if w.Shared().NPEs() == w.NPEs() {
		steps = 200000
	}
	count, free := alloc[int32](t, w, 1)
	defer free()
	seen, all := make([]int32, steps), make([]int32, steps*w.NPEs())
	ok(t, w.Barrier())
	for step := 0; step < steps && w.PE() < 2 && w.NPEs() > 1; step++ {
		must(0, count.PutValue(w.PE(), 0, int32(step+1)))
		must(0, w.Quiet())
		seen[step] = must(count.GetValue(1-w.PE(), 0))
	}
	ok(t, shmem.Fcollect(w.Team(), all, seen))
	for step := 0; step < steps && w.NPEs() > 1; step++ {
		if missed := int(all[step]); missed < steps && int(all[steps+missed]) <= step {
			t.Fatalf("step %d of PE 0 and step %d of PE 1 each missed the other's put", step, missed)
		}
	}
}
