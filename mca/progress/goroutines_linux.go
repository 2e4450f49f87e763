package progress

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"
)

// spareProcessors are for the library's own goroutines, some of which block in system calls.
const spareProcessors = 8

var (
	// guest says that the waiters are threads of a program in another language.
	// To yield to goroutines costs such a thread two switches of threads.
	guest      atomic.Bool
	processors sync.Mutex
)

// HostThreads is for a library inside a program in another language, and says how
// many of that program's threads call it. Each keeps one of Go's processors between
// its calls, so there must be more processors than those. It needs no engine.
func HostThreads(threads int) {
	processors.Lock()
	defer processors.Unlock()
	guest.Store(true)
	if runtime.GOMAXPROCS(0) < threads+spareProcessors {
		runtime.GOMAXPROCS(2*threads - 1 + spareProcessors) // with room to grow, since a change stops the world
	}
}

// yieldToGoroutines lets a goroutine run that may be waiting for this one's place.
func yieldToGoroutines() {
	if guest.Load() {
		yieldCPU()
	} else {
		runtime.Gosched()
	}
}

// networkVisits lets goroutines run that wait for a descriptor. While any goroutine
// can run, Go looks at descriptors only every 10 ms. So a poller blocks now and then
// on one that it has just made ready, and Go finds the others along with it.
type networkVisits struct {
	visiting sync.Mutex
	event    *os.File
	raw      syscall.RawConn
	signaled bool
	signal   func(fd uintptr) (done bool)
}

var eventIncrement = []byte{1, 0, 0, 0, 0, 0, 0, 0}

func newNetworkVisits() (*networkVisits, error) {
	fd, err := unix.Eventfd(0, unix.EFD_CLOEXEC|unix.EFD_NONBLOCK)
	if err != nil {
		return nil, fmt.Errorf("create an eventfd: %w", err)
	}
	v := &networkVisits{event: os.NewFile(uintptr(fd), "eventfd")}
	v.raw, err = v.event.SyscallConn()
	if err != nil {
		return nil, errors.Join(err, v.event.Close())
	}
	// Each write raises an edge, and the count is too wide to fill, so nobody reads.
	v.signal = func(fd uintptr) bool {
		if v.signaled {
			return true
		}
		v.signaled = true
		_, err := unix.Write(int(fd), eventIncrement)
		return err != nil
	}
	return v, nil
}

// visit is called with the engine unlocked.
func (v *networkVisits) visit() {
	v.visiting.Lock()
	defer v.visiting.Unlock()
	v.signaled = false
	_ = v.raw.Read(v.signal) // fails only once closed
}

func (v *networkVisits) close() { _ = v.event.Close() } // it holds no data, and may be closed already
