package kernel

import (
	"time"

	"github.com/gomca/gomca/internal/tools/bench"
)

const (
	minPeriods = 11
	// interruption is a gap between two readings of the clock that no loop makes by itself.
	interruption = 500 * time.Nanosecond
)

// selfTimed holds the kernels that give their own figure. Those of this file take a time in place of a size.
var selfTimed = map[string]func(*task, *end) (nanos float64, err error){
	"wait": timeAfterWait,
	"lost": timeLost,
}

// periods returns the task's time, and how often it fits the given multiple of the budget.
func (t *task) periods(budgets time.Duration) (period time.Duration, n int) {
	period = time.Duration(max(1, t.bytes)) * time.Microsecond
	return period, max(minPeriods, int(budgets*t.budget/period))
}

// compute keeps the CPU busy until it has had it for the given time.
func compute(work time.Duration) {
	start := time.Now()
	for last := time.Duration(0); work > 0; {
		now := time.Since(start)
		if now-last < interruption {
			work -= now - last
		}
		last = now
	}
}

// timeAfterWait returns the median round trip to a rank that has waited.
func timeAfterWait(t *task, e *end) (float64, error) {
	period, n := t.periods(1)
	times := make([]float64, n)
	for i := range times {
		if e.leads {
			compute(period)
		}
		start := time.Now()
		if err := e.pingPong(1); err != nil {
			return 0, err
		}
		times[i] = float64(time.Since(start))
	}
	return bench.Median(times), nil
}

// timeLost returns by how much a period of work and a barrier take longer than
// the work. It is a mean, so that rare interruptions count.
func timeLost(t *task, _ *end) (float64, error) {
	period, n := t.periods(3)
	if err := t.world.Barrier(); err != nil {
		return 0, err
	}
	start := time.Now()
	for range n {
		compute(period)
		if err := t.world.Barrier(); err != nil {
			return 0, err
		}
	}
	return float64(time.Since(start))/float64(n) - float64(period), nil
}
