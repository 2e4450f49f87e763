package queue

import (
	"math/rand/v2"
	"testing"
)

func TestFIFOIsASlice(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	var q FIFO[int]
	var want []int
	for i := range 20000 {
		if len(want) == 0 || rng.IntN(100) < 55 {
			q.Push(i)
			want = append(want, i)
		} else {
			front := *q.Front()
			if got := q.Pop(); got != want[0] || front != got {
				t.Fatalf("got %d and %d, want %d", front, got, want[0])
			}
			want = want[1:]
		}
		if q.Len() != len(want) {
			t.Fatalf("the length is %d, want %d", q.Len(), len(want))
		}
	}
}

func TestSlabKnowsWhichNumbersAreInUse(t *testing.T) {
	var s Slab[string]
	a, first := s.Add()
	*first = "a"
	b, _ := s.Add()
	if a == b || *s.Get(a) != "a" || s.Get(1<<63) != nil {
		t.Fatal("numbers are mixed up")
	}
	s.Delete(a)
	if s.Get(a) != nil {
		t.Error("a deleted number is in use")
	}
	if id, item := s.Add(); id != a || *item != "" {
		t.Errorf("got number %d holding %q", id, *item)
	}
}
