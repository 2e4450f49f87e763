package progress

import "testing"

func TestOnlyAShortchangedPollerLeaves(t *testing.T) {
	leaves := func(share float64) (n int) {
		var b balance
		for range 200 * balanceYields {
			if b.shortchanged(share) {
				n++
			}
		}
		return n
	}
	// No process gets a million CPUs.
	if unasked, short := leaves(0), leaves(1e6); unasked != 0 || short == 0 || short > 150 {
		t.Errorf("in 200 looks it left %d times unasked, and %d times when shortchanged", unasked, short)
	}
}
