package coll

import "github.com/gomca/gomca/internal/runtime/builtin/collparams"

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
