package shm

import (
	"bytes"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
)

func TestBlocksAreZeroedDistinctAndVisibleToOthers(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	var a Arena
	var remote *Remote
	var live [][]byte
	for step := range 1500 {
		if len(live) > 0 && rng.IntN(5) < 2 {
			i := rng.IntN(len(live))
			if block := live[i]; bytes.Count(block, block[:1]) != len(block) || block[0] == 0 {
				t.Fatalf("step %d: a block was overwritten", step)
			}
			if err := a.Free(live[i]); err != nil {
				t.Fatal(err)
			}
			if a.Free(live[i]) == nil {
				t.Fatal("a block was freed twice")
			}
			live = slices.Delete(live, i, i+1)
			continue
		}
		n := 1 + rng.IntN(1<<rng.IntN(21))
		if step == 700 {
			n = window + 5
		}
		block, err := a.Alloc(n)
		if err != nil || len(block) != n || bytes.Count(block, []byte{0}) != n {
			t.Fatalf("step %d: %d bytes, not all zero, or %v", step, len(block), err)
		}
		if remote == nil {
			remote = NewRemote(a.File())
		}
		offset, ok := a.Locate(block)
		theirs, err := remote.Bytes(offset, n)
		if !ok || err != nil {
			t.Fatal(ok, err)
		}
		copy(theirs, bytes.Repeat([]byte{byte(1 + step%255)}, n))
		live = append(live, block)
	}
	if _, ok := a.Locate(make([]byte, 10)); ok || a.Free(make([]byte, 10)) == nil {
		t.Error("Go memory was taken for the arena's")
	}
	if _, err := remote.Bytes(1<<40, 8); err == nil {
		t.Error("memory past the end was mapped")
	}
	if err := remote.Close(); err != nil {
		t.Error(err)
	}
}

func TestMoreThanTheHostHasIsRefused(t *testing.T) {
	if _, err := new(Arena).Alloc(1 << 55); err == nil {
		t.Error("no error")
	}
}

func TestSpansMergeWhenGivenBack(t *testing.T) {
	var s Spans
	s.Give(0, 300)
	for _, want := range []int{0, 100, 200} {
		if got, ok := s.Take(100, 4); !ok || got != want {
			t.Fatalf("got %d, %v; want %d", got, ok, want)
		}
	}
	s.Give(0, 100)
	s.Give(200, 100)
	if _, ok := s.Take(101, 1); ok {
		t.Fatal("took a range that is in use")
	}
	s.Give(100, 100)
	if _, ok := s.Take(300, 1); !ok {
		t.Error("the ranges did not merge")
	}
}

func TestAFileThatCanShrinkIsNotMapped(t *testing.T) {
	f, err := os.CreateTemp(t.TempDir(), "")
	if err != nil || f.Truncate(4096) != nil {
		t.Fatal(err)
	}
	defer f.Close()
	if _, err := Map(f, 0, 4096); err == nil {
		t.Error("no error")
	}
}
