package ring

import (
	"testing"
	"time"
)

func TestTheQuickerWayIsChosen(t *testing.T) {
	for name, c := range map[string]struct{ byRing, bySlot time.Duration }{
		"near": {160, 200}, "near and slow": {300, 360}, "distant": {680, 380}, "distant and quick": {500, 300},
	} {
		var slot replySlot
		const batches = 1000
		quick := 0
		for range batches {
			trip := c.bySlot
			if slot.near {
				trip = c.byRing
			}
			if trip == min(c.byRing, c.bySlot) {
				quick++
			}
			slot.choose(trip)
		}
		if quick < batches*9/10 {
			t.Errorf("%s: only %d of %d batches went the quicker way", name, quick, batches)
		}
	}
}
