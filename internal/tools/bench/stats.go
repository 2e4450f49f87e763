package bench

import (
	"math"
	"slices"
)

// floorTolerance is the factor by which two floors may differ and be the same.
// A moved CPU changes the floor by a factor of two or more.
const floorTolerance = 1.7

// sample is one job's figure for a task.
type sample struct {
	value  float64
	floors [2]float64 // before and after the task
}

func (s sample) at(floor float64) bool {
	return max(s.floors[0], s.floors[1]) <= floor*floorTolerance && min(s.floors[0], s.floors[1])*floorTolerance >= floor
}

func atFloor(samples []sample, floor float64) []sample {
	return slices.DeleteFunc(slices.Clone(samples), func(s sample) bool { return !s.at(floor) })
}

// commonFloor returns the floor at which most contenders have a sample, and
// among such floors the one with most samples.
func commonFloor(contenders [][]sample) (floor float64) {
	var best []int
	for _, candidate := range slices.Concat(contenders...) {
		present, total := 0, 0
		for _, samples := range contenders {
			count := len(atFloor(samples, candidate.floors[0]))
			present += min(count, 1)
			total += count
		}
		if score := []int{present, total}; slices.Compare(score, best) > 0 {
			floor, best = candidate.floors[0], score
		}
	}
	return floor
}

// Median returns the middle of values, or 0 if there are none.
func Median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// spread returns half the range of values, as a share of their median.
func spread(values []float64) float64 {
	middle := Median(values)
	if middle == 0 {
		return 0
	}
	return (slices.Max(values) - slices.Min(values)) / 2 / middle
}

// geometricMean returns 0 if there are no values.
func geometricMean(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	sum := 0.0
	for _, v := range values {
		sum += math.Log(v)
	}
	return math.Exp(sum / float64(len(values)))
}
