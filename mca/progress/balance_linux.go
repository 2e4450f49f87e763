package progress

import (
	"math/rand/v2"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gomca/gomca/mca/shm"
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
	b.yields++
	if share == 0 || b.yields%balanceYields != 0 {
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

const (
	// homeYields is how many yields share one look at which CPU the poller is on.
	homeYields = 16
	// homeInterval separates two moves, each of which takes tens of microseconds.
	homeInterval = 2 * time.Millisecond
)

// homing spreads crowded ranks evenly. Linux does not, since it cannot tell a
// process that yields from one that works, and leaves five on a CPU beside three.
type homing struct {
	yields uint
	moved  time.Duration
	due    bool // the poller should move at its next yield
}

// look counts a yield, and reports whether a move to the CPU that [Options.Home] names is due.
func (h *homing) look(home int) bool {
	h.yields++
	if home == 0 || h.due || h.yields%homeYields != 1 {
		return h.due
	}
	current, known := shm.CurrentCPU()
	if known && current != home-1 {
		h.due = h.moved == 0 || time.Since(epoch)-h.moved >= homeInterval
	}
	return h.due
}

// away is look for a poller that makes the move.
func (h *homing) away(home int) (cpu int, move bool) {
	if !h.look(home) {
		return 0, false
	}
	h.due, h.moved = false, time.Since(epoch)
	return home - 1, home != 0
}
