package progress

import (
	"math/rand/v2"
	"time"

	"golang.org/x/sys/unix"
)

// balanceYields is how many yields of a crowded poller share one look at its CPU time.
const balanceYields = 512

// balance notices that a poller is on a CPU with more than its part of the others.
// Linux can leave three processes that yield on one CPU, and one on the next, for
// seconds, and each message then waits for a further switch.
type balance struct {
	yields     uint
	wall, used time.Duration // at the last look
}

// shortchanged counts a yield, and reports whether to try another CPU. It does
// so by chance, or two that share a CPU would both leave it.
func (b *balance) shortchanged(share float64) bool {
	if b.yields++; share == 0 || b.yields%balanceYields != 0 {
		return false
	}
	var clock unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &clock) // every process has this clock
	wall, used := time.Since(epoch), time.Duration(clock.Nano())
	elapsed, got := wall-b.wall, used-b.used
	b.wall, b.used = wall, used
	polledThroughout := elapsed < balanceYields*20*time.Microsecond
	return polledThroughout && float64(got) < 0.8*share*float64(elapsed) && rand.N(2) == 0
}
