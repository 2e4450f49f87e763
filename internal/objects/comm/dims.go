package comm

import (
	"fmt"
	"math"
	"slices"

	"github.com/gomca/gomca/internal/runtime/core"
)

// FillDims replaces the zeros in dims so that their product is size. The new
// numbers fall, and the first and last are as close as they can be.
func FillDims(size int, dims []int) error {
	if size < 1 || size > math.MaxInt32 {
		return fmt.Errorf("%w: a grid cannot have %d ranks", core.ErrArg, size)
	}
	rest, open := size, 0
	for _, n := range dims {
		switch {
		case n == 0:
			open++
		case n < 0 || rest%n != 0:
			return fmt.Errorf("%w %v: they do not divide %d ranks", ErrDims, dims, size)
		default:
			rest /= n
		}
	}
	if open == 0 {
		if rest > 1 {
			return fmt.Errorf("%w %v: their product is not %d", ErrDims, dims, size)
		}
		return nil
	}
	s := factorSearch{divisors: divisorsOf(rest), trial: make([]int, open), spread: math.MaxInt}
	s.try(0, rest, rest)
	for i, n := range dims {
		if n == 0 {
			dims[i], s.best = s.best[0], s.best[1:]
		}
	}
	return nil
}

func divisorsOf(n int) (divisors []int) {
	for d := 1; d*d <= n; d++ {
		if n%d == 0 {
			divisors = append(divisors, d, n/d)
		}
	}
	slices.Sort(divisors)
	return slices.Compact(divisors)
}

// factorSearch goes through falling lists of factors, the smallest first.
type factorSearch struct {
	divisors    []int
	trial, best []int
	spread      int
}

// endsLarger settles a tie in favour of the list whose small factors are larger.
func (s *factorSearch) endsLarger() bool {
	for i, factor := range slices.Backward(s.trial) {
		if factor != s.best[i] {
			return factor > s.best[i]
		}
	}
	return false
}

// try fills the trial from place on with factors of rest, none above limit.
func (s *factorSearch) try(place, rest, limit int) {
	left := len(s.trial) - place
	if rest == 1 {
		for i := place; i < len(s.trial); i++ {
			s.trial[i] = 1
		}
		if spread := s.trial[0] - s.trial[len(s.trial)-1]; spread < s.spread || spread == s.spread && s.endsLarger() {
			s.spread, s.best = spread, slices.Clone(s.trial)
		}
		return
	}
	if left == 0 {
		return
	}
	// The next factor is at least the mean of those left, and the last at most.
	mean := int(math.Pow(float64(rest), 1/float64(left)) + 1e-6)
	for _, d := range s.divisors[1:] {
		s.trial[place] = d
		if d > limit || s.trial[0]-mean > s.spread {
			return
		}
		if d >= mean && rest%d == 0 {
			s.try(place+1, rest/d, d)
		}
	}
}
