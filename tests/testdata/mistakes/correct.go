package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/gomca/gomca/mpi"
)

// late outlasts several of the checker's looks.
const late = 150 * time.Millisecond

// correct does, on 3 ranks, what comes near to each mistake and is none.
func correct(w *mpi.Comm) error {
	for _, step := range []func(*mpi.Comm) error{
		likeTypes, interleaved, outOfOrder, givenBack, lateSource, lateGoroutine, wokenByTimer, cancelledWait, inPlace, leftToFinalize,
	} {
		if err := errors.Join(step(w), w.Barrier()); err != nil {
			return err
		}
	}
	return nil
}

func neighbors(w *mpi.Comm) (next, previous int) {
	return (w.Rank() + 1) % w.Size(), (w.Rank() + w.Size() - 1) % w.Size()
}

func likeTypes(w *mpi.Comm) error {
	type point struct{ X, Y float64 }
	next, previous := neighbors(w)
	got := make([]float64, 10)
	status, err := mpi.Sendrecv(w, []point{{1, 2}, {3, 4}}, next, 0, got, previous, 0)
	if status.Count != 4 || got[3] != 4 {
		return fmt.Errorf("got %v, %+v, %w", got, status, err)
	}
	r := mpi.Isend(w, got, next, 1)
	raw, status, err := mpi.RecvSlice[byte](w, previous, 1)
	if len(raw) != 80 || status.Count != 80 {
		return fmt.Errorf("got %d bytes, %+v, %w", len(raw), status, err)
	}
	return mpi.WaitAll(r)
}

func interleaved(w *mpi.Comm) error {
	next, previous := neighbors(w)
	grid := make([]int, 16)
	column := func(j int) mpi.View { return mpi.Strided(grid[j:], 4, 1, 4) }
	return mpi.WaitAll(column(0).Irecv(w, previous, 0), column(3).Irecv(w, next, 1), column(1).Isend(w, next, 0), column(1).Isend(w, previous, 1))
}

// outOfOrder has a short message end before a long one of another type with the same tag.
func outOfOrder(w *mpi.Comm) error {
	next, previous := neighbors(w)
	long, got := slices.Repeat([]float32{1.5}, 1<<18), make([]float32, 1<<18)
	err := mpi.WaitAll(mpi.Isend(w, long, next, 0), mpi.Isend(w, one(), next, 0), mpi.Irecv(w, got, mpi.AnySource, 0), mpi.Irecv(w, one(), previous, 0))
	if err == nil && !slices.Equal(long, got) {
		return errors.New("the long message has changed")
	}
	return err
}

// givenBack uses a buffer once it has seen the request end, and after a cancellation.
func givenBack(w *mpi.Comm) error {
	next, previous := neighbors(w)
	data := one()
	r, send := mpi.Irecv(w, data, previous, 0), mpi.Isend(w, one(), next, 0)
	for ended := false; !ended; {
		_, ended, _ = r.GetStatus()
	}
	data[0]++
	never := mpi.Irecv(w, data, previous, 9)
	err := errors.Join(never.Cancel(), mpi.WaitAll(r, send, never))
	data[0]++
	return errors.Join(err, mpi.Bcast(w, data, 0))
}

// lateSource has a cycle of waits, which a rank outside it breaks.
func lateSource(w *mpi.Comm) error {
	switch w.Rank() {
	case 0:
		return errors.Join(errorOf(mpi.Recv(w, one(), mpi.AnySource, 0)), mpi.Send(w, one(), 1, 0))
	case 1:
		return errorOf(mpi.Recv(w, one(), 0, 0))
	}
	time.Sleep(late)
	return mpi.Send(w, one(), 0, 0)
}

func lateGoroutine(w *mpi.Comm) error {
	next, previous := neighbors(w)
	var sender sync.WaitGroup
	defer sender.Wait()
	sender.Go(func() {
		time.Sleep(late)
		_ = mpi.Send(w, one(), next, 0)
	})
	return errorOf(mpi.Recv(w, one(), previous, 0))
}

func wokenByTimer(w *mpi.Comm) error {
	next, previous := neighbors(w)
	received := make(chan error)
	go func() { received <- errorOf(mpi.Recv(w, one(), previous, 0)) }()
	<-time.After(late)
	return errors.Join(mpi.Send(w, one(), next, 0), <-received)
}

func cancelledWait(w *mpi.Comm) error {
	ctx, cancel := context.WithTimeout(context.Background(), late)
	defer cancel()
	if _, err := mpi.RecvContext(ctx, w, one(), mpi.AnySource, 0); !errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("the receive gave %w", err)
	}
	return nil
}

// inPlace also begins collectives of two communicators in different orders, as it may if they do not block.
func inPlace(w *mpi.Comm) error {
	comms, sums := []*mpi.Comm{w, must(w.Dup())}, [][]int{{1}, {1}}
	first, second := w.Rank()%2, 1-w.Rank()%2
	err := mpi.WaitAll(mpi.Iallreduce(comms[first], sums[first], sums[first], mpi.Sum), mpi.Iallreduce(comms[second], sums[second], sums[second], mpi.Sum))
	if sums[0][0] != w.Size() || sums[1][0] != w.Size() {
		return fmt.Errorf("got %v, %w", sums, err)
	}
	return comms[1].Free()
}

func leftToFinalize(w *mpi.Comm) error {
	next, previous := neighbors(w)
	return errors.Join(mpi.BufferAttach(100), mpi.Bsend(w, one(), next, 0), mpi.Isend(w, one(), next, 1).Free(),
		mpi.Irecv(w, one(), previous, 0).Free(), mpi.Irecv(w, one(), previous, 1).Free())
}
