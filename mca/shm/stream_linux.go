package shm

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

const sendFlags = unix.MSG_DONTWAIT | unix.MSG_NOSIGNAL

// Recv reads from a socket without blocking, allocating or telling Go's
// scheduler.
func Recv(fd int, p []byte) (int, error) {
	return result(unix.RawSyscall6(unix.SYS_RECVFROM, uintptr(fd), uintptr(unsafe.Pointer(unsafe.SliceData(p))), uintptr(len(p)), unix.MSG_DONTWAIT, 0, 0))
}

// Send is like Recv, for writing head and then tail, which may be empty.
func Send(fd int, head, tail []byte) (int, error) {
	if len(tail) == 0 {
		return result(send(fd, head))
	}
	parts := [2]unix.Iovec{{Base: unsafe.SliceData(head), Len: uint64(len(head))}, {Base: &tail[0], Len: uint64(len(tail))}}
	message := unix.Msghdr{Iov: &parts[0], Iovlen: 2}
	return result(unix.RawSyscall(unix.SYS_SENDMSG, uintptr(fd), uintptr(unsafe.Pointer(&message)), sendFlags))
}

func send(fd int, p []byte) (n, _ uintptr, errno unix.Errno) {
	return unix.RawSyscall6(unix.SYS_SENDTO, uintptr(fd), uintptr(unsafe.Pointer(unsafe.SliceData(p))), uintptr(len(p)), sendFlags, 0, 0)
}

// SendDirect is a Send that makes no error value, and so can be part of a direct call.
func SendDirect(fd int, p []byte) { _, _, _ = send(fd, p) }

func result(n, _ uintptr, errno unix.Errno) (int, error) {
	if errno != 0 {
		return 0, errno
	}
	return int(n), nil
}
