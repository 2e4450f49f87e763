package shm

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// Recvmsg is a recvmsg(2) that must not block. Unlike unix.Recvmsg, it
// allocates nothing, so a doorbell can use it.
func Recvmsg(fd int, message *unix.Msghdr, flags int) (int, error) {
	n, _, errno := unix.RawSyscall(unix.SYS_RECVMSG, uintptr(fd), uintptr(unsafe.Pointer(message)), uintptr(flags))
	if errno != 0 {
		return 0, errno
	}
	return int(n), nil
}
