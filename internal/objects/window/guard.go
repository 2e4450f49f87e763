package window

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/shm"
)

// A target's guard makes accumulations atomic, whatever their type, length and route.
// Taking it costs no more than one atomic instruction on the element would. It holds
// the number of the process that has it, which waits for nothing meanwhile.
var guardHolder = uint64(os.Getpid())

const (
	// guardSpins is how often a guard is tried before the CPU is offered to its holder.
	guardSpins = 256
	// guardTimeout is far longer than a running process holds a guard.
	guardTimeout = time.Second
)

func tryGuard(control []byte) bool {
	guard := shm.Word(control, guardOffset)
	for spins := 0; !atomic.CompareAndSwapUint64(guard, 0, guardHolder); spins++ {
		for ; spins < guardSpins && atomic.LoadUint64(guard) != 0; spins++ {
		}
		if spins >= guardSpins {
			return false
		}
	}
	noteGuard()
	return true
}

// takeGuard fails if the holder has died.
func takeGuard(control []byte) error {
	if tryGuard(control) {
		return nil
	}
	err := awaitProcess(func() bool { return tryGuard(control) }, func() bool {
		holder := atomic.LoadUint64(shm.Word(control, guardOffset))
		return holder != 0 && errors.Is(unix.Kill(int(holder), 0), unix.ESRCH)
	})
	if err != nil {
		return fmt.Errorf("%w: in the middle of an accumulation: %w", mca.ErrPeerLost, err)
	}
	return nil
}

// awaitProcess waits for a step of another process's that takes no time unless it loses
// its CPU. It does without the engine, which the caller may have locked.
func awaitProcess(done, gone func() bool) error {
	for began := time.Now(); !done(); {
		runtime.Gosched()
		switch {
		case time.Since(began) < guardTimeout:
			yieldCPU()
		case gone():
			return shm.ErrGone
		default:
			time.Sleep(time.Millisecond)
		}
	}
	return nil
}

func yieldCPU() { unix.RawSyscallNoError(unix.SYS_SCHED_YIELD, 0, 0, 0) }

func releaseGuard(control []byte) {
	noteGuard()
	shm.Publish(shm.Word(control, guardOffset), 0)
}
