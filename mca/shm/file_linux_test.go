package shm

import (
	"bytes"
	"runtime"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

// refuseFallocate makes the calling thread answer fallocate as gVisor does.
func refuseFallocate(t *testing.T) {
	runtime.LockOSThread() // never unlocked, so that the thread ends with the test
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS}, // the call's number
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: unix.SYS_FALLOCATE, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EOPNOTSUPP)},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		t.Skip("cannot filter system calls:", err)
	}
	if _, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(&program))); errno != 0 {
		t.Skip("cannot filter system calls:", errno)
	}
}

func TestFreeWorksWhereHolesCannotBePunched(t *testing.T) {
	refuseFallocate(t)
	const size = 8 << 20
	var a Arena
	block, err := a.Alloc(size)
	if err != nil {
		t.Fatal(err)
	}
	block[0], block[size/2+1], block[size-1] = 1, 2, 3
	if err := a.Free(block); err != nil {
		t.Fatal(err)
	}
	var stat unix.Stat_t
	if err := unix.Fstat(int(a.File().Fd()), &stat); err != nil || stat.Blocks*512 > size*3/4 {
		t.Errorf("freeing committed %d bytes (%v)", stat.Blocks*512, err)
	}
	again, err := a.Alloc(size)
	if err != nil || &again[0] != &block[0] || bytes.Count(again, []byte{0}) != size {
		t.Errorf("the block did not come back zeroed (%v)", err)
	}
}
