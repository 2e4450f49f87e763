package bench

import (
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gomca/gomca/internal/cpus"
	"github.com/gomca/gomca/mca/shm"
)

const (
	floorBatches = 15
	floorTrips   = 200
	floorLimit   = 20 * time.Millisecond // for a loaded machine

	floorDone = ^uint64(0)
)

// Floor returns the nanoseconds that one cache line takes from the first core
// to the second, or 0 if there is only one. No message can go faster.
func Floor() (float64, error) {
	cores := cpus.Split(cpus.Allowed(), cpus.Core)
	if len(cores) < 2 || runtime.GOMAXPROCS(0) < 2 {
		return 0, nil
	}
	// Each batch has lines of its own, since the time depends on the address.
	mem := make([]byte, floorBatches*2*shm.CacheLine)
	lines := func(batch int) (ping, pong *uint64) {
		return shm.Word(mem, 2*batch*shm.CacheLine), shm.Word(mem, (2*batch+1)*shm.CacheLine)
	}
	var times []float64
	var sides errgroup.Group
	sides.Go(pinned(cores[0], func() {
		deadline := time.Now().Add(floorLimit)
		for batch := range floorBatches {
			ping, pong := lines(batch)
			if start := time.Now(); batch == 0 || start.Before(deadline) {
				serve(ping, pong)
				times = append(times, float64(time.Since(start))/(2*floorTrips))
			}
			shm.Publish(ping, floorDone)
		}
	}))
	sides.Go(pinned(cores[1], func() {
		for batch := range floorBatches {
			echo(lines(batch))
		}
	}))
	err := sides.Wait()
	return slices.Min(times), err
}

func serve(ping, pong *uint64) {
	for trip := uint64(1); trip <= floorTrips; trip++ {
		shm.Publish(ping, trip)
		for atomic.LoadUint64(pong) != trip {
		}
	}
}

func echo(ping, pong *uint64) {
	for last := uint64(0); last != floorDone; {
		if trip := atomic.LoadUint64(ping); trip != last {
			shm.Publish(pong, trip)
			last = trip
		}
	}
}

// pinned runs f on a core. It runs f even if it cannot be bound there, since
// the other side waits for it.
func pinned(core cpus.Set, f func()) func() error {
	return func() error {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		allowed := cpus.Allowed()
		err := cpus.BindThread(core[:1])
		f()
		if err != nil {
			return err
		}
		return cpus.BindThread(allowed)
	}
}
