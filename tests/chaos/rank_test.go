package chaos

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gomca/gomca/mpi"
	"github.com/gomca/gomca/shmem"
)

// What a rank prints as it goes.
const (
	saysReady    = "ready"
	saysLeaving  = "leaving"
	saysVerified = "verified"
)

// trafficTime is how long rounds go on. There is always one.
const trafficTime = 30 * time.Millisecond

// runRank is the program of the job.
func runRank(seed uint64) {
	before := descriptors()
	world, err := mpi.Init()
	if err == nil {
		err = communicate(world, seed)
	}
	fmt.Println(saysLeaving)
	if err == nil {
		err = mpi.Finalize()
	}
	if err != nil {
		world.Abort(1, err.Error())
	}
	left := newDescriptors(before)
	for limit := time.Now().Add(5 * time.Second); len(left) > 0 && time.Now().Before(limit); left = newDescriptors(before) {
		time.Sleep(time.Millisecond) // some are closed by goroutines that Finalize has told to end
	}
	if len(left) > 0 {
		fault("descriptors are open after Finalize: %q", left)
	}
	fmt.Println(saysVerified)
}

// faultMark begins what a rank prints when gomca has gone wrong. It is printed at
// once, since a kill may be the job's first cause.
const faultMark = "FAULT: "

func fault(format string, args ...any) {
	fmt.Fprintf(os.Stderr, faultMark+format+"\n", args...)
	os.Exit(99)
}

// descriptors lists the file of each, apart from those of shared memory: what the
// program has allocated stays readable.
func descriptors() (open []string) {
	links, _ := filepath.Glob("/proc/self/fd/*")
	for _, link := range links {
		if target, err := os.Readlink(link); err == nil && !strings.Contains(target, "memfd:gomca-arena") && !strings.Contains(target, "memfd:gomca-symmetric") {
			open = append(open, target)
		}
	}
	return open
}

// newDescriptors goes by the files, since a rank keeps the socket that mcarun gave it under another number.
func newDescriptors(before []string) []string {
	open := descriptors()
	const memoryMonitor = "anon_inode:[userfaultfd]" // a fabric's cache starts one, for the life of the process
	for _, file := range append(before, memoryMonitor) {
		i := slices.Index(open, file)
		if i >= 0 {
			open = slices.Delete(open, i, i+1)
		}
	}
	return open
}

// communicate runs rounds in several goroutines, each with a communicator of
// its own, and one more for OpenSHMEM.
func communicate(world *mpi.Comm, seed uint64) (err error) {
	shared := rand.New(rand.NewPCG(seed, 0))
	comms := make([]*mpi.Comm, pick(shared, 1, 1, 2, 8))
	for i := range comms {
		comms[i], err = world.Dup()
		if err != nil {
			return err
		}
	}
	if err := mpi.BufferAttach(1 << 30); err != nil {
		return err
	}
	var pe *shmem.World
	if shared.IntN(3) > 0 {
		pe, err = shmem.Init()
		if err != nil {
			return err
		}
	}
	fmt.Println(saysReady)
	began := time.Now()
	for round, more := uint64(1), true; more; round++ {
		var group sync.WaitGroup
		start := func(lane int, work func(dice) error) {
			group.Go(func() {
				key := round<<8 | uint64(lane)
				if err := work(dice{rand.New(rand.NewPCG(seed, key)), rand.New(rand.NewPCG(seed+uint64(world.Rank())+1, key))}); err != nil {
					world.Abort(1, err.Error()) // the other goroutines may be waiting for this one's peers
				}
			})
		}
		for lane, c := range comms {
			start(lane, func(d dice) error { return errors.Join(messages(c, d), collective(c, d)) })
		}
		if pe != nil {
			start(len(comms), func(d dice) error { return oneSided(pe, d) })
		}
		group.Wait()
		more, err = mpi.BcastValue(world, time.Since(began) < trafficTime, 0)
		if err != nil {
			return err
		}
	}
	if pe != nil {
		return pe.Finalize()
	}
	return nil
}

// dice are a goroutine's random numbers: those that every rank draws alike, and its own.
type dice struct{ all, own *rand.Rand }

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// size is spread evenly over the powers of two up to that one, and is often next to one.
func size(r *rand.Rand, maxPower int) int {
	power := 1 << r.IntN(maxPower+1)
	return pick(r, power-1, power, r.IntN(power), r.IntN(power))
}

// pattern returns the bytes that a key stands for.
func pattern(key uint64, length int) []byte {
	data := make([]byte, 0, length+8)
	for source := rand.NewPCG(key, 1); len(data) < length; {
		data = binary.LittleEndian.AppendUint64(data, source.Uint64())
	}
	return data[:length]
}

func verify(got []byte, key uint64, length int, what string) {
	if !bytes.Equal(got, pattern(key, length)) {
		fault("wrong data in %s of %d bytes, of which %d came", what, length, len(got))
	}
}
