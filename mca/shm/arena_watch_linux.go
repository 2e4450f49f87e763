package shm

import (
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

// arenaMappings has a key for each *segment of every arena of this process.
var arenaMappings sync.Map

// InArena reports whether mem lies in an arena that this process allocates from. Unlike other
// shared memory, that loses no page without an event for a userfaultfd that watches it.
func InArena(mem []byte) bool {
	for s := range arenaMappings.Range {
		if _, ok := OffsetIn(s.(*segment).mem, mem); ok {
			return true
		}
	}
	return false
}

// announceDiscard raises that event, which punching a hole in the file does not.
func announceDiscard(block []byte) {
	if len(block) >= os.Getpagesize() {
		_ = unix.Madvise(block, unix.MADV_DONTNEED) // fails only on locked pages, and after the event
	}
}
