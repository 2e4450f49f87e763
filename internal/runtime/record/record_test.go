package record

import (
	"math"
	"testing"
)

func TestASampleStandsForAllCollectives(t *testing.T) {
	const calls, sites = 1 << 22, 4 // a loop's sites take turns
	var weights [sites]float64
	reported := 0
	for number := range uint64(calls) {
		if i := (Instance{Number: number}); i.sampled() {
			weights[number%sites] += float64(i.Weight())
			reported++
		}
	}
	for site, weight := range weights {
		if math.Abs(weight/(calls/sites)-1) > 0.2 || reported > 12*allUpTo {
			t.Errorf("site %d stands for %.0f of %d calls, with %d reported in all", site, weight, calls/sites, reported)
		}
	}
}
