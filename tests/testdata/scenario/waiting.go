package main

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/gomca/gomca/mpi"
)

func barriers(w *mpi.Comm) error {
	for range 10_000 {
		if err := w.Barrier(); err != nil {
			return err
		}
	}
	return nil
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

const (
	idleWait = 2 * time.Second
	// idleTries allows for a busy machine, on which each wake-up costs more.
	idleTries = 10
)

// idle checks that each rank can get through a wait on 1% of a CPU.
func idle(w *mpi.Comm) error {
	least, worst := []time.Duration{idleWait}, []time.Duration{0}
	for range idleTries {
		used, err := waitForRankZero(w)
		if err != nil {
			return err
		}
		least[0] = min(least[0], used)
		err = mpi.Allreduce(w, least, worst, mpi.Max)
		if err != nil || worst[0] <= idleWait/100 {
			return err
		}
	}
	return fmt.Errorf("a rank used %v of CPU or more in each wait of %v", worst[0], idleWait)
}

// waitForRankZero returns the CPU time of a wait. The ranks may poll at first, which is left out.
func waitForRankZero(w *mpi.Comm) (time.Duration, error) {
	err := w.Barrier()
	if err != nil {
		return 0, err
	}
	const polling = 100 * time.Millisecond
	settled := make(chan time.Duration, 1)
	time.AfterFunc(polling, func() { settled <- cpuTime() })
	token := []int{0}
	if w.Rank() == 0 {
		time.Sleep(polling + idleWait)
		for peer := 1; peer < w.Size() && err == nil; peer++ {
			err = mpi.Send(w, token, peer, 0)
		}
	} else {
		_, err = mpi.Recv(w, token, 0, 0)
	}
	before := <-settled
	return cpuTime() - before, err
}

// overlap has rank 0 begin two sends, and make no call until a file appears. It
// sleeps or computes, as the second argument says. Rank 1 makes the file only
// when it has both messages.
func overlap(w *mpi.Comm) error {
	const file = "arrived"
	small, large := make([]byte, 8), make([]byte, 8<<20)
	if w.Rank() == 1 {
		if err := mpi.WaitAll(mpi.Irecv(w, small, 0, 0), mpi.Irecv(w, large, 0, 0)); err != nil {
			return err
		}
		return os.WriteFile(file, nil, 0o600)
	}
	requests := []mpi.Request{mpi.Isend(w, small, 1, 0), mpi.Isend(w, large, 1, 0)}
	for os.Remove(file) != nil {
		if os.Args[2] == "asleep" {
			time.Sleep(50 * time.Millisecond)
		} else {
			sha256.Sum256(large)
		}
	}
	return mpi.WaitAll(requests...)
}

func goroutines(w *mpi.Comm) error {
	for _, count := range []int{1, 2, 16, 1000} {
		errs := make([]error, count)
		var group sync.WaitGroup
		for tag := range count {
			group.Go(func() { errs[tag] = pingPong(w, tag, 20_000/count) })
		}
		group.Wait()
		if errors.Join(errs...) != nil {
			return errors.Join(errs...)
		}
	}
	return nil
}

func pingPong(w *mpi.Comm, tag, rounds int) error {
	ball, other := []int{0, tag}, 1-w.Rank()
	for hit := range 2 * rounds {
		if hit%2 == w.Rank() {
			ball[0] = hit
			if err := mpi.Send(w, ball, other, tag); err != nil {
				return err
			}
		} else if _, err := mpi.Recv(w, ball, other, tag); err != nil || ball[0] != hit || ball[1] != tag {
			return errors.Join(err, fmt.Errorf("tag %d got %v as ball %d", tag, ball, hit))
		}
	}
	return nil
}

// deep matches many tags in reverse, against each queue. A linear search would
// take minutes.
func deep(w *mpi.Comm) error {
	const count = 200_000
	values := make([]int, count)
	requests := make([]mpi.Request, count)
	for _, postFirst := range []bool{true, false} {
		if w.Rank() == 0 && !postFirst || w.Rank() == 1 && postFirst {
			begin(w, values, requests)
		}
		if err := w.Barrier(); err != nil {
			return err
		}
		if w.Rank() == 0 && postFirst || w.Rank() == 1 && !postFirst {
			begin(w, values, requests)
		}
		if err := mpi.WaitAll(requests...); err != nil {
			return err
		}
		for tag, v := range values {
			if v != tag+1 {
				return fmt.Errorf("tag %d brought %d", tag, v)
			}
		}
		clear(values)
	}
	return nil
}

func begin(w *mpi.Comm, values []int, requests []mpi.Request) {
	if w.Rank() == 0 {
		for tag := range values {
			values[tag] = tag + 1
			requests[tag] = mpi.Isend(w, values[tag:tag+1], 1, tag)
		}
		return
	}
	for tag := range slices.Backward(values) {
		requests[tag] = mpi.Irecv(w, values[tag:tag+1], []int{0, mpi.AnySource}[tag%2], tag)
	}
}

// huge sends and broadcasts lengths that overflow 32 bits.
func huge(w *mpi.Comm) error {
	whole := make([]byte, 1<<32+1)
	for _, size := range []int{1 << 31, 1<<32 + 1} {
		for mark, move := range []func([]byte) error{
			func(buf []byte) error { return mpi.Bcast(w, buf, 0) },
			func(buf []byte) error {
				if w.Rank() == 0 {
					return mpi.Send(w, buf, 1, 0)
				}
				if status, err := mpi.Recv(w, buf, 0, 0); err != nil || status.Count != size {
					return errors.Join(err, fmt.Errorf("got %+v", status))
				}
				return nil
			},
		} {
			places := []int{0, 1<<31 - 1, size / 2, size - 1}
			for _, i := range places {
				whole[i] = byte((mark + 1) * (1 - w.Rank()))
			}
			if err := move(whole[:size]); err != nil {
				return err
			}
			for _, i := range places {
				if whole[i] != byte(mark+1) {
					return fmt.Errorf("byte %d of %d is wrong", i, size)
				}
			}
		}
	}
	return nil
}

// uncopiable makes the calls that copy a message, with one that no memory could hold.
func uncopiable(w *mpi.Comm) error {
	vast, err := syscall.Mmap(-1, 0, 1<<45, syscall.PROT_READ, syscall.MAP_PRIVATE|syscall.MAP_ANON)
	err = errors.Join(err, mpi.BufferAttach(mpi.BufferAutomatic))
	if err != nil {
		return err
	}
	_, exchangeErr := mpi.Sendrecv(w, vast, 0, 0, vast, 0, 0)
	for _, err := range []error{exchangeErr, mpi.Bsend(w, vast, 0, 0)} {
		if !errors.Is(err, mpi.ErrCount) {
			return fmt.Errorf("want ErrCount, got %w", err)
		}
	}
	_, err = mpi.BufferDetach()
	return err
}
