package shm

import (
	"errors"
	"runtime"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// SurvivesAttach reports whether this process may try the system calls of a
// [Process] and live. A seccomp filter can kill their caller, and cannot be read,
// so under a filter a child tries them first, once. Ask early: the fork takes
// longer as the process grows.
func SurvivesAttach() bool {
	mode, err := unix.PrctlRetInt(unix.PR_GET_SECCOMP, 0, 0, 0, 0)
	if errors.Is(err, unix.EINVAL) || err == nil && mode == unix.SECCOMP_MODE_DISABLED {
		return true
	}
	return childSurvives()
}

var childSurvives = sync.OnceValue(func() bool {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	// The child has no runtime, so no signal handler may run in it.
	var all, before unix.Sigset_t
	all.Val[0] = ^all.Val[0]
	if unix.PthreadSigmask(unix.SIG_SETMASK, &all, &before) != nil {
		return false
	}
	child, errno := forkAndTry()
	_ = unix.PthreadSigmask(unix.SIG_SETMASK, &before, nil) // it has just worked
	if errno != 0 {
		return false
	}
	for {
		var status unix.WaitStatus
		_, err := unix.Wait4(int(child), &status, unix.WALL, nil)
		if !errors.Is(err, unix.EINTR) {
			return err == nil && status.Exited()
		}
	}
})

// forkAndTry starts a child that makes both calls, with nothing to copy, and exits.
// Its end sends no signal, which hides it from the program's own calls of wait.
//
//go:nosplit
//go:norace
//go:nocheckptr
func forkAndTry() (child uintptr, errno syscall.Errno) {
	child, _, errno = syscall.RawSyscall6(unix.SYS_CLONE, 0, 0, 0, 0, 0, 0)
	if errno != 0 || child != 0 {
		return child, errno
	}
	var none unix.Iovec
	vector := uintptr(unsafe.Pointer(&none))
	self, _, _ := syscall.RawSyscall6(unix.SYS_GETPID, 0, 0, 0, 0, 0, 0)
	_, _, _ = syscall.RawSyscall6(unix.SYS_PRCTL, unix.PR_SET_DUMPABLE, 0, 0, 0, 0, 0) // so that a kill leaves no core file
	_, _, _ = syscall.RawSyscall6(unix.SYS_PROCESS_VM_READV, self, vector, 1, vector, 1, 0)
	_, _, _ = syscall.RawSyscall6(unix.SYS_PROCESS_VM_WRITEV, self, vector, 1, vector, 1, 0)
	for {
		_, _, _ = syscall.RawSyscall6(unix.SYS_EXIT_GROUP, 0, 0, 0, 0, 0, 0)
	}
}
