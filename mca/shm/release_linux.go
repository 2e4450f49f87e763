package shm

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Release gives the whole pages in shared memory back to the system, where that
// allows it. Their contents are then unspecified, in every process that maps them.
func Release(mem []byte) {
	page := os.Getpagesize()
	skip := int(-uintptr(unsafe.Pointer(unsafe.SliceData(mem))) & uintptr(page-1))
	if whole := (len(mem) - skip) &^ (page - 1); whole > 0 {
		_ = unix.Madvise(mem[skip:][:whole], unix.MADV_REMOVE) // the pages then only stay
	}
}
