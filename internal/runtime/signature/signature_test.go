package signature

import (
	"math/rand/v2"
	"slices"
	"testing"
)

var basics = []*Signature{Basic("a", "int32", 4), Basic("b", "float32", 4), Basic("c", "float64", 8)}

// random returns a signature, and its basic types one by one.
func random(r *rand.Rand, depth int) (*Signature, []*Signature) {
	if depth == 0 || r.IntN(4) == 0 {
		basic := basics[r.IntN(2+r.IntN(2))]
		return basic, []*Signature{basic}
	}
	var parts []Part
	var flat []*Signature
	for i := range 1 + r.IntN(3) {
		part, its := random(r, depth-1)
		count := max(r.IntN(4), 1-i)
		parts, flat = append(parts, Part{part, count}), append(flat, slices.Repeat(its, count)...)
	}
	return Sequence("", parts...), flat
}

// start returns the basic types in so many bytes of an array, or false if those end inside one.
func start(flat []*Signature, bytes int) (types []*Signature, whole bool) {
	for i := 0; bytes > 0; i++ {
		types = append(types, flat[i%len(flat)])
		bytes -= types[i].size
	}
	return types, bytes == 0
}

func TestHashesMatchJustIfTheBasicTypesDo(t *testing.T) {
	r, matches := rand.New(rand.NewPCG(1, 2)), 0
	for range 20000 {
		send, sent := random(r, 3)
		recv, received := random(r, 3)
		bytes := 4 * r.IntN(1+r.IntN(30))
		a, whole := start(sent, bytes)
		if !whole {
			continue
		}
		b, whole := start(received, bytes)
		want := whole && slices.Equal(a, b)
		if got := send.Hash(bytes).Matches(recv.Hash(bytes)); got != want {
			t.Fatalf("%d bytes of %v and of %v match: %v", bytes, send, recv, got)
		}
		if want && bytes > 0 {
			matches++
		}
	}
	if matches < 1000 {
		t.Errorf("only %d pairs matched", matches)
	}
}

func TestGoTypes(t *testing.T) {
	type pair struct{ A, B int32 }
	type padded struct {
		Flag  uint8
		Value int32
	}
	for _, c := range []struct {
		a, b  Source
		match bool
	}{
		{Go[int]{}, Go[int64]{}, true}, {Go[pair]{}, Go[int32]{}, true}, {Go[[2]int32]{}, Go[pair]{}, true}, {Go[[4]byte]{}, Go[float64]{}, true},
		{Go[int]{}, Go[uint]{}, false}, {Go[pair]{}, Go[int64]{}, false}, {Go[padded]{}, Go[pair]{}, false}, {Go[complex64]{}, Go[float64]{}, false},
	} {
		a, b := c.a.Signature(), c.b.Signature()
		if a.Hash(1<<40).Matches(b.Hash(1<<40)) != c.match {
			t.Errorf("%v and %v match: %v", a, b, !c.match)
		}
	}
}

func TestWords(t *testing.T) {
	a, b := basics[0], basics[1]
	if got := Sequence("", Part{Sequence("", Part{Sequence("", Part{a, 2}), 3}, Part{b, 1}), 9}).String(); got != "{6 a, b}" {
		t.Error(got)
	}
}
