package progress

import (
	"runtime"

	"golang.org/x/sys/unix"

	"github.com/gomca/gomca/mca/shm"
)

// yieldCPU lets another process run, if one is waiting for this CPU.
func yieldCPU() { unix.RawSyscallNoError(unix.SYS_SCHED_YIELD, 0, 0, 0) }

// leaveCPU moves the calling thread to another of the CPUs that it may use, if there is one.
func leaveCPU() {
	moveWithin(func(allowed unix.CPUSet) unix.CPUSet {
		if cpu, known := shm.CurrentCPU(); known {
			allowed.Clear(cpu)
		}
		return allowed
	})
}

// moveTo moves the calling thread to cpu, if it may use that.
func moveTo(cpu int) {
	moveWithin(func(allowed unix.CPUSet) (target unix.CPUSet) {
		if allowed.IsSet(cpu) {
			target.Set(cpu)
		}
		return target
	})
}

// moveWithin moves the calling thread to a part of its CPUs, and leaves it free to move again.
func moveWithin(choose func(allowed unix.CPUSet) unix.CPUSet) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var allowed unix.CPUSet
	if unix.SchedGetaffinity(0, &allowed) != nil {
		return
	}
	target := choose(allowed)
	if target.Count() > 0 && unix.SchedSetaffinity(0, &target) == nil {
		_ = unix.SchedSetaffinity(0, &allowed) // it was valid a moment ago
	}
}
