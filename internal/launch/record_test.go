package launch

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"
)

func TestAnotherHostsClockIsFoundWithinATrip(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, ahead := range []time.Duration{0, time.Microsecond, -3 * time.Millisecond, time.Hour} {
		c, quickest := clock{least: math.MinInt64, most: math.MaxInt64}, time.Hour
		for range clockTrips {
			there, back := time.Duration(random.Int64N(1e6)), time.Duration(random.Int64N(1e6))
			c.bound(c.asked+there+ahead, c.asked+there+back)
			c.asked, quickest = c.asked+there+back, min(quickest, there+back)
		}
		if (c.ahead-ahead).Abs() > quickest || ahead == 0 && c.ahead != 0 {
			t.Errorf("a clock that is %v ahead is taken to be %v, with a trip of %v", ahead, c.ahead, quickest)
		}
	}
}
