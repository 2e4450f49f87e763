package cabi

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// The oracle walks each triplet.
func TestSoftCountIsTheLargestAllowed(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		most, want := 1+random.IntN(12), -1
		var triplets []string
		for range 1 + random.IntN(3) {
			first, last, step := random.IntN(24)-4, random.IntN(24)-4, 1+random.IntN(5)
			if last < first {
				step = -step
			}
			triplets = append(triplets, fmt.Sprintf("%d: %d:%d", first, last, step))
			for n := first; min(first, last) <= n && n <= max(first, last); n += step {
				if n <= most {
					want = max(want, n)
				}
			}
		}
		soft := strings.Join(triplets, ",")
		if got, err := softCount(soft, most); (err != nil) != (want < 0) || err == nil && got != want {
			t.Fatalf("%q up to %d: got %d and %v, want %d", soft, most, got, err, want)
		}
	}
}

func TestSoftCountRefusesNonsense(t *testing.T) {
	for _, soft := range []string{",", "1:", "a", "1:2:0", "1:5:-1", "1:2:3:4", "99999999999"} {
		if n, err := softCount(soft, 8); err == nil {
			t.Errorf("%q gave %d", soft, n)
		}
	}
}
