package info

import (
	"maps"
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestInfoAgreesWithAMap(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	in, oracle := New(), map[string]string{}
	for step := range 2000 {
		key := strconv.Itoa(rng.IntN(12))
		if _, present := oracle[key]; rng.IntN(2) == 0 {
			if in.Delete(key) != present {
				t.Fatalf("step %d: deleting %s did not give %v", step, key, present)
			}
			delete(oracle, key)
		} else {
			oracle[key] = strconv.Itoa(step)
			in.Set(key, oracle[key])
		}
		got := map[string]string{}
		for n := range in.Len() {
			key, _ := in.Nth(n)
			got[key], _ = in.Get(key)
		}
		if !maps.Equal(got, oracle) || len(in.All()) != len(oracle) {
			t.Fatalf("step %d: got %v, want %v", step, got, oracle)
		}
	}
}
