package coll

import (
	"slices"
	"sync/atomic"

	"github.com/gomca/gomca/mca/shm"
)

// residents keeps the memory of a process's segments from growing with their
// number: only those in recent use keep the pages that long data has touched.
// The rest give them back, and touch them afresh when they need them.
type residents struct {
	segments []*segment // the longest unused first
	limit    int
}

// resident is this process's. It needs the engine's lock.
var resident = residents{limit: 4}

const (
	// maxResidents bounds the limit, which grows when a program comes back to a segment.
	maxResidents = 64
	// idleMemory is how much a segment may touch before it counts as resident.
	idleMemory = 8 << 10
)

// residence is a segment's entry among the residents.
type residence struct {
	touched int   // about how many bytes, counted up to idleMemory
	lookAt  stamp // its collective at the last look
	trimmed bool  // it has given its pages back before
}

// touch precedes the use of memory for data of that length, which a descriptor's head cannot hold.
func (b *segment) touch(length int) {
	if b.isResident() {
		return
	}
	b.touched += max(length, eagerLimit)
	if b.isResident() {
		resident.admit(b)
	}
}

func (b *segment) isResident() bool { return b.touched >= idleMemory }

func (r *residents) admit(b *segment) {
	if b.trimmed {
		r.limit = min(r.limit+1, maxResidents)
	}
	// Two tries for each newcomer keep the work constant, and still catch up with
	// segments that were in use at their turn.
	for tries := 0; tries < 2 && len(r.segments) >= r.limit; tries++ {
		oldest := r.segments[0]
		r.segments = slices.Delete(r.segments, 0, 1)
		if oldest.lookAt != oldest.now || !oldest.trim() {
			oldest.lookAt = oldest.now
			r.segments = append(r.segments, oldest)
		}
	}
	b.lookAt = b.now
	r.segments = append(r.segments, b)
}

func (r *residents) forget(b *segment) {
	if i := slices.Index(r.segments, b); i >= 0 {
		r.segments = slices.Delete(r.segments, i, i+1)
	}
}

// trim gives back the pages that this rank is the next to write, unless some rank
// may still read them.
func (b *segment) trim() bool {
	if b.comm.active || b.comm.blocked || b.posted || !b.allHaveRead() {
		return false
	}
	own, current := &b.members[b.me], pageOf(b.now)*eagerLimit
	shm.Release(own.bodies[:current])
	shm.Release(own.bodies[current+eagerLimit:])
	shm.Release(own.slots)
	shm.Release(b.spare)
	for round := b.traded; round != b.traded+slots; round++ {
		if round/slots%2 == 0 {
			shm.Release(own.swapSlots[int(round%slots)*b.slot:][:b.slot])
			continue
		}
		for rank := range b.members {
			if rank != b.me {
				shm.Release(b.swapCell(b.me, rank, round))
			}
		}
	}
	b.touched, b.trimmed = 0, true
	return true
}

// allHaveRead reports that of all that this rank wrote, the others can need only
// its latest descriptor.
func (b *segment) allHaveRead() bool {
	for rank := range b.members {
		read := atomic.LoadUint64(b.members[rank].read)
		unread := slices.ContainsFunc(b.holds[:], func(hold stamp) bool { return !reached(read, hold) })
		if rank != b.me && (unread || !b.descriptor(rank).has(b.now)) {
			return false
		}
	}
	return true
}
