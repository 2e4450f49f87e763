package coll

import (
	"time"

	"github.com/gomca/gomca/internal/runtime/builtin/collparams"
)

// Pretend gives a new communicator other parameters and hosts than the job's.
func (c *Comm) Pretend(tuning collparams.Tuning, hostOf []int) { c.tuning, c.hostOf = &tuning, hostOf }

// Age makes it seem that the board has been used until shortly before its stamps
// wrap around. No rank may be in a collective.
func (c *Comm) Age() {
	b := c.all.board
	b.now = 0
	b.now -= notes * oneCollective
	b.seen, b.cleared, *b.seats[b.me].read = b.now, b.now, b.now
	for i := range b.holds {
		b.holds[i] = b.now
	}
	for i := range b.seats[b.me].notes {
		b.seats[b.me].notes[i].stamp = b.now
	}
	if b.me == 0 {
		b.mirrors.notes[0].stamp, b.mirrors.notes[1].stamp = b.now, b.now
	}
}

// HasBoard reports whether the rank runs collectives through shared memory.
func (c *Comm) HasBoard() bool { return c.all.onHost().board != nil }

// Widen sets the size of pieces, after Pretend.
func (c *Comm) Widen(fragmentSize int) { c.tuning.FragmentSize = fragmentSize }

// Impatient has the watchdog look every millisecond or so.
func Impatient() {
	engine := watchdog.process.Engine
	engine.Lock()
	defer engine.Unlock()
	watchdog.shortest = time.Millisecond
	watchdog.hurry()
}

// Forgive keeps Finalize from comparing checksums. It needs the engine's lock.
func Forgive() { checksums.reported = ^uint64(0) }
