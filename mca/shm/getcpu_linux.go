package shm

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// CurrentCPU returns the CPU that the calling thread is running on.
func CurrentCPU() (cpu int, ok bool) {
	var number uint32
	_, _, errno := unix.RawSyscall(unix.SYS_GETCPU, uintptr(unsafe.Pointer(&number)), 0, 0)
	return int(number), errno == 0
}
