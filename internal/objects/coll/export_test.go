package coll

import (
	"time"

	"github.com/gomca/gomca/internal/runtime/builtin/collparams"
)

// Pretend gives a new communicator other parameters and hosts than the job's.
func (c *Comm) Pretend(tuning collparams.Tuning, hostOf []int) { c.tuning, c.hostOf = &tuning, hostOf }

// Age makes it seem that the segment has been used until shortly before its stamps
// wrap around. No rank may be in a collective.
func (c *Comm) Age() {
	b := c.segment
	b.now = 0
	b.now -= descriptors * oneCollective
	b.seen, b.cleared, *b.members[b.me].read = b.now, b.now, b.now
	for i := range b.holds {
		b.holds[i] = b.now
	}
	for i := range b.members[b.me].descriptors {
		b.members[b.me].descriptors[i].stamp = b.now
	}
	if b.me == 0 {
		b.replySlots.descriptors[0].stamp, b.replySlots.descriptors[1].stamp = b.now, b.now
	}
}

// HasSegment reports whether the rank runs collectives through shared memory.
func (c *Comm) HasSegment() bool { return c.segment != nil }

// Widen sets the size of pieces, after Pretend.
func (c *Comm) Widen(fragmentSize int) { c.tuning.FragmentSize = fragmentSize }

// WatchClosely has the watchdog look every millisecond or so.
func WatchClosely() {
	engine := watchdog.process.Engine
	engine.Lock()
	defer engine.Unlock()
	watchdog.shortest = time.Millisecond
	watchdog.hurry()
}

// Forgive keeps Finalize from comparing checksums. It needs the engine's lock.
func Forgive() { checksums.reported = ^uint64(0) }
