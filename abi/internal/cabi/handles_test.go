package cabi

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestAHandleIsNeverReissuedAndAlwaysFindsItsObject(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	numbers := table[int]{kind: typeKind}
	numbers.define(mpiInt, new(-1))
	var live []handle
	issued := map[handle]int{}
	for step := range 60000 {
		if len(live) > 0 && rng.IntN(5) < 2 {
			i := max(rng.IntN(2*len(live))-len(live), 0) // often the same one, so that a slot is reused
			h := live[len(live)-1-i]
			live[len(live)-1-i] = live[len(live)-1]
			live = live[:len(live)-1]
			if found := numbers.find(h); found == nil || *found != issued[h] {
				t.Fatalf("step %d: %#x has lost its object", step, h)
			}
			numbers.remove(h)
			continue
		}
		h := numbers.add(&step)
		if _, again := issued[h]; again || h.predefined() || h > math.MaxInt32 {
			t.Fatalf("step %d: got the handle %#x", step, h)
		}
		issued[h] = step
		live = append(live, h)
	}
	valid := 0
	for h := range issued {
		if numbers.find(h) != nil {
			valid++
		}
	}
	if valid != len(live) || *numbers.find(mpiInt) != -1 || numbers.find(0) != nil {
		t.Errorf("%d handles are valid, and %d should be", valid, len(live))
	}
}

func TestASlotWhoseNumbersHaveRunOutRests(t *testing.T) {
	numbers := table[int]{kind: typeKind}
	stale := numbers.add(new(int))
	numbers.remove(stale)
	for range 3 << serialBits / (2 * predefinedHandles) {
		h := numbers.add(new(int))
		if h == stale || h>>serialBits != handle(typeKind) {
			t.Fatalf("got the handle %#x", h)
		}
		numbers.remove(h)
	}
}
