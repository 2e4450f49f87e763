package progress

import (
	"runtime"

	"golang.org/x/sys/unix"

	"github.com/gomca/gomca/mca/shm"
)

// yieldCPU lets another process run, if one is waiting for this CPU.
func yieldCPU() { unix.RawSyscallNoError(unix.SYS_SCHED_YIELD, 0, 0, 0) }

// leaveCPU moves the calling thread to another of the CPUs that it may use, if
// there is one, and leaves it free to move again.
func leaveCPU() {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var allowed unix.CPUSet
	cpu, ok := shm.CurrentCPU()
	if !ok || unix.SchedGetaffinity(0, &allowed) != nil || allowed.Count() < 2 {
		return
	}
	others := allowed
	if others.Clear(cpu); unix.SchedSetaffinity(0, &others) == nil {
		_ = unix.SchedSetaffinity(0, &allowed) // it was valid a moment ago
	}
}
