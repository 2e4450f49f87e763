package cpus

import (
	"os"

	"golang.org/x/sys/unix"
)

// maxCPUs is the most that a Linux kernel can be configured for.
const maxCPUs = 8192

// Allowed returns the CPUs that the calling thread may run on.
func Allowed() Set {
	mask := unix.NewCPUSet(maxCPUs)
	if unix.SchedGetaffinityDynamic(0, mask) != nil {
		return nil
	}
	var set Set
	for cpu, count := 0, mask.Count(); len(set) < count; cpu++ {
		if mask.IsSet(cpu) {
			set = append(set, cpu)
		}
	}
	return set
}

// BindThread confines the calling thread, and the processes that it starts, to
// set. The caller must have locked its goroutine to the thread.
func BindThread(set Set) error {
	mask := unix.NewCPUSet(maxCPUs)
	for _, cpu := range set {
		mask.Set(cpu)
	}
	return os.NewSyscallError("sched_setaffinity", unix.SchedSetaffinityDynamic(0, mask))
}
