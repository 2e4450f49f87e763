package coll

import (
	"slices"
	"sync/atomic"

	"github.com/gomca/gomca/mca/shm"
)

// residents keeps the memory of a process's boards from growing with their
// number: only those in recent use keep the pages that long data has touched.
// The rest give them back, and touch them afresh when they need them.
type residents struct {
	boards []*board // the longest unused first
	limit  int
}

// resident is this process's. It needs the engine's lock.
var resident = residents{limit: 4}

const (
	// maxResidents bounds the limit, which grows when a program comes back to a board.
	maxResidents = 64
	// idleMemory is how much a board may touch before it counts as resident.
	idleMemory = 8 << 10
)

// residence is a board's entry among the residents.
type residence struct {
	touched int   // about how many bytes, counted up to idleMemory
	lookAt  stamp // its collective at the last look
	trimmed bool  // it has given its pages back before
}

// touch precedes the use of memory for data of that length, which a note's head cannot hold.
func (b *board) touch(length int) {
	if b.touched >= idleMemory {
		return
	}
	b.touched += max(length, noteRoom)
	if b.touched >= idleMemory {
		resident.admit(b)
	}
}

func (r *residents) admit(b *board) {
	if b.trimmed {
		r.limit = min(r.limit+1, maxResidents)
	}
	// Two tries for each newcomer keep the work constant, and still catch up with
	// boards that were in use at their turn.
	for tries := 0; tries < 2 && len(r.boards) >= r.limit; tries++ {
		oldest := r.boards[0]
		r.boards = slices.Delete(r.boards, 0, 1)
		if oldest.lookAt != oldest.now || !oldest.trim() {
			oldest.lookAt = oldest.now
			r.boards = append(r.boards, oldest)
		}
	}
	b.lookAt = b.now
	r.boards = append(r.boards, b)
}

func (r *residents) forget(b *board) {
	if i := slices.Index(r.boards, b); i >= 0 {
		r.boards = slices.Delete(r.boards, i, i+1)
	}
}

// trim gives back the pages that this rank is the next to write, unless some rank
// may still read them.
func (b *board) trim() bool {
	if b.comm.active || b.comm.lingering || !b.allHaveRead() {
		return false
	}
	own, current := &b.seats[b.me], pageOf(b.now)*noteRoom
	shm.Release(own.bodies[:current])
	shm.Release(own.bodies[current+noteRoom:])
	shm.Release(own.slots)
	shm.Release(b.spare)
	for round := b.traded; round != b.traded+slots; round++ {
		if round/slots%2 == 0 {
			shm.Release(own.trays[int(round%slots)*b.slot:][:b.slot])
			continue
		}
		for rank := range b.seats {
			if rank != b.me {
				shm.Release(b.tray(b.me, rank, round))
			}
		}
	}
	b.touched, b.trimmed = 0, true
	return true
}

// allHaveRead reports that of all that this rank wrote, the others can need only
// its latest note.
func (b *board) allHaveRead() bool {
	for rank := range b.seats {
		read := atomic.LoadUint64(b.seats[rank].read)
		unread := slices.ContainsFunc(b.holds[:], func(hold stamp) bool { return !reached(read, hold) })
		if rank != b.me && (unread || !b.note(rank).has(b.now)) {
			return false
		}
	}
	return true
}
