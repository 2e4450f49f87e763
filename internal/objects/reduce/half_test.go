package reduce

import (
	"math"
	"testing"
)

func TestHalvesRoundToTheNearest(t *testing.T) {
	for h, want := range map[half]float64{0x3c00: 1, 0xc000: -2, 0x7bff: 65504, 0x0001: 0x1p-24, 0x0400: 0x1p-14, 0xfc00: math.Inf(-1)} {
		if h.float() != want || halfOf(want) != h {
			t.Errorf("%#x is %v, and %v is %#x", h, h.float(), want, halfOf(want))
		}
	}
	for h := range half(halfInfinity) {
		tie := (h.float() + min((h+1).float(), 1<<16)) / 2
		if halfOf(h.float()) != h || halfOf(math.Nextafter(tie, 0)) != h || halfOf(math.Nextafter(tie, 1<<17)) != h+1 || halfOf(tie) != h+h&1 {
			t.Fatalf("the numbers from %#x to the next are rounded wrongly", h)
		}
	}
	if !math.IsNaN(halfOf(math.NaN()).float()) {
		t.Error("NaN is lost")
	}
}
