//go:build linux && gc && go1.26 && !go1.27

package direct

import (
	"runtime/debug"
	"slices"
	"sync/atomic"
	"syscall"
	_ "unsafe" // for linkname

	"github.com/gomca/gomca/mca/progress"
)

// Tested is true for the releases of Go, and the processors, that have direct calls.
const Tested = true

// target is what the entry calls.
var target Func //nolint:unused // the assembly reads it

// Enable returns the address of a C function, bool (*)(intptr_t, intptr_t *), that calls f.
// Only a thread that has made a cgo call may use it. The address is 0 if this build is
// not fit for direct calls. Call Enable at most once.
func Enable(engine *progress.Engine, f Func) uintptr {
	if !builtAsTested() {
		return 0
	}
	target = f
	// The runtime calls this function at the start of each collection, with the world stopped.
	registerPoolCleanup(func() {
		collections.Store((collections.Load() | 1) + 2)
		for engine.InDirectCall() {
			_, _, _ = syscall.RawSyscall(syscall.SYS_SCHED_YIELD, 0, 0, 0)
		}
		poolCleanup()
	})
	collections.Or(1) // one may be running now
	return entryAddress()
}

// builtAsTested reports that no option has changed the code that the compiler makes.
func builtAsTested() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && !slices.ContainsFunc(info.Settings, func(s debug.BuildSetting) bool {
		return slices.Contains([]string{"-gcflags", "-race", "-asan", "-msan", "-cover", "-pgo", "GOEXPERIMENT"}, s.Key)
	})
}

func marking() bool { return atomic.LoadUint32(&writeBarrier.enabled) != 0 }

func entryAddress() uintptr

// Go's source promises to keep these three names, since other packages use them.

//go:linkname writeBarrier runtime.writeBarrier
var writeBarrier struct {
	enabled uint32
	_       uint64
}

//go:linkname registerPoolCleanup sync.runtime_registerPoolCleanup
func registerPoolCleanup(func())

//go:linkname poolCleanup sync.poolCleanup
func poolCleanup()
