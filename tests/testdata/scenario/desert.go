package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/gomca/gomca/mpi"
	"github.com/gomca/gomca/shmem"
)

var desertions = map[string]func(w *mpi.Comm) error{
	"recv":      func(w *mpi.Comm) error { return errorOf(mpi.Recv(w, []int{0}, 1, 5)) },
	"probe":     func(w *mpi.Comm) error { return errorOf(mpi.Probe[int](w, 1, 5)) },
	"wait":      func(w *mpi.Comm) error { return errorOf(mpi.Irecv(w, []int{0}, 1, 5).Wait()) },
	"any":       func(w *mpi.Comm) error { return errorOf(mpi.Recv(w, []int{0}, mpi.AnySource, 5)) },
	"send":      func(w *mpi.Comm) error { return mpi.Send(w, make([]byte, 1<<20), 1, 5) },
	"dup":       func(w *mpi.Comm) error { return errorOf(w.Dup()) },
	"allreduce": func(w *mpi.Comm) error { return mpi.Allreduce(w, []int{1}, []int{0}, mpi.Sum) },
	"waitany": func(w *mpi.Comm) error {
		_, _, err := mpi.WaitAny([]mpi.Request{mpi.Irecv(w, []int{0}, 1, 5), mpi.Irecv(w, []int{0}, 2, 5)})
		return err
	},
}

func errorOf[T any](_ T, err error) error { return err }

// desert has rank 0 wait for the others, who finalize, in the way that the second argument says.
func desert(w *mpi.Comm) error {
	if err := w.Barrier(); err != nil || w.Rank() != 0 {
		return err
	}
	return desertions[os.Args[2]](w)
}

// desertPE is desert for OpenSHMEM.
func desertPE(w *shmem.World) error {
	word, err := shmem.Alloc[int32](w, 1)
	if err != nil || w.PE() != 0 {
		return err
	}
	if os.Args[2] == "team" {
		return w.Shared().Sync()
	}
	return errorOf(shmem.WaitUntil(word, 0, shmem.NE, 0))
}

// outlastTime is well beyond what a rank needs to learn that another is in Finalize.
const outlastTime = 2500 * time.Millisecond

// outlast has rank 0 wait long, in ways that do end, while rank 1 is in Finalize.
// Rank 2 is late.
func outlast(w *mpi.Comm) error {
	comms := make([]*mpi.Comm, 2)
	for i := range comms {
		var err error
		comms[i], err = w.Dup()
		if err != nil {
			return err
		}
		if err := comms[i].Barrier(); err != nil {
			return err
		}
	}
	if w.Rank() == 2 {
		time.Sleep(outlastTime)
	}
	counts := []int{0, 0, 1 << 20}
	waits := []func() error{
		func() error { return mpi.Gather(comms[0], []int{1}, make([]int, 3), 0) },
		func() error {
			return mpi.Gatherv(comms[1], make([]byte, counts[w.Rank()]), make([]byte, 1<<20), counts, nil, 0)
		},
	}
	switch w.Rank() {
	case 0:
		waits = append(waits, waitsThatEnd(w)...)
	case 2:
		waits = append(waits, func() error { return mpi.Send(w, []int{1}, 0, 1) })
	}
	results := make(chan error)
	for _, wait := range waits {
		go func() { results <- wait() }()
	}
	var err error
	for range waits {
		err = errors.Join(err, <-results)
	}
	return err
}

func waitsThatEnd(w *mpi.Comm) []func() error {
	cancelled := mpi.Irecv(w, []int{0}, 1, 2)
	return []func() error{
		func() error { // by another of its requests
			vain := mpi.Irecv(w, []int{0}, 1, 1)
			_, _, err := mpi.WaitAny([]mpi.Request{vain, mpi.Irecv(w, []int{0}, 2, 1)})
			return errors.Join(err, vain.Free())
		},
		func() error { return errorOf(cancelled.Wait()) },
		func() error { return errorOf(mpi.Recv(w, []int{0}, mpi.AnySource, 3)) },
		func() error {
			time.Sleep(outlastTime)
			return errors.Join(cancelled.Cancel(), mpi.Send(w, []int{0}, 0, 3))
		},
		func() error {
			ctx, cancel := context.WithTimeout(context.Background(), outlastTime)
			defer cancel()
			if _, err := mpi.RecvContext(ctx, w, []int{0}, 1, 4); !errors.Is(err, context.DeadlineExceeded) {
				return fmt.Errorf("a receive with a deadline ended with: %w", err)
			}
			return nil
		},
	}
}
