package mpi_test

import (
	"bytes"
	"context"
	"errors"
	"testing"
	"time"

	"github.com/gomca/gomca/mpi"
)

var _ = everywhere(2, checkCancel, checkContexts, checkAnyAndSome, checkFreedRequests, checkMisusedRequests)

func checkCancel(t *testing.T, w *mpi.Comm) {
	other, in := 1-w.Rank(), []int{0, 0}
	withdrawn, kept := mpi.Irecv(w, in[:1], other, 0), mpi.Irecv(w, in[1:], other, 0)
	time.AfterFunc(time.Millisecond, func() { _ = withdrawn.Cancel() })
	equal(t, must(withdrawn.Wait()).Cancelled, true)
	meet(t, w)
	ok(t, mpi.Ssend(w, []int{5}, other, 0))
	meet(t, w)
	ok(t, kept.Cancel())
	equal(t, must(kept.Wait()), mpi.Status{Source: other, Count: 1})
	equal(t, in, []int{0, 5})

	recv := must(mpi.RecvInit(w, in, other, 1))
	first := recv.Start()
	ok(t, first.Cancel())
	equal(t, must(first.Wait()).Cancelled, true)
	meet(t, w)
	ok(t, mpi.WaitAll(recv.Start(), mpi.Isend(w, []int{1, 2}, other, 1)), recv.Free())
	equal(t, in, []int{1, 2})
}

func checkContexts(t *testing.T, w *mpi.Comm) {
	other, in, reason := 1-w.Rank(), []int{0}, errors.New("out of time")
	requests := []mpi.Request{mpi.Irecv(w, in, other, 0)}
	for _, wait := range []func(context.Context) error{
		func(ctx context.Context) error { return errorOf(requests[0].WaitContext(ctx)) },
		func(ctx context.Context) error { return mpi.WaitAllContext(ctx, mpi.Request{}, requests[0]) },
		func(ctx context.Context) error { _, _, err := mpi.WaitAnyContext(ctx, requests); return err },
		func(ctx context.Context) error { return errorOf(mpi.WaitSomeContext(ctx, requests)) },
		func(ctx context.Context) error { return errorOf(mpi.RecvContext(ctx, w, in, other, 1)) },
		func(ctx context.Context) error { return errorOf(mpi.ProbeContext[int](ctx, w, other, 1)) },
	} {
		for _, timeout := range []time.Duration{0, 2 * time.Millisecond} {
			ctx, cancel := context.WithTimeoutCause(t.Context(), timeout, reason)
			equal(t, wait(ctx), reason)
			cancel()
		}
	}
	meet(t, w)
	ok(t, mpi.Send(w, []int{4}, other, 0), mpi.Send(w, []int{5}, other, 1), mpi.WaitAllContext(t.Context(), requests...))
	equal(t, in[0], 4)
	ok(t, errorOf(mpi.ProbeContext[int](t.Context(), w, other, 1)), errorOf(mpi.RecvContext(t.Context(), w, in, other, 1)))
	equal(t, in[0], 5)
}

func checkAnyAndSome(t *testing.T, w *mpi.Comm) {
	other, in := 1-w.Rank(), make([]int, 6)
	requests := make([]mpi.Request, 6)
	for tag := 1; tag < 6; tag++ {
		requests[tag] = mpi.Irecv(w, in[tag:tag+1], other, tag)
	}
	index, _, anyEnded, err := mpi.TestAny(requests)
	ok(t, err)
	equal(t, []any{index, anyEnded, must(mpi.TestAll(requests...)), len(must(mpi.TestSome(requests)))}, []any{mpi.Undefined, false, false, 0})
	arrived := func(tag int) mpi.Status { return mpi.Status{Source: other, Tag: tag, Count: 1} }
	release := func(tags ...int) {
		meet(t, w)
		for _, tag := range tags {
			ok(t, mpi.Send(w, []int{tag}, other, tag))
		}
	}

	release(3)
	index, status, err := mpi.WaitAny(requests)
	equal(t, []any{index, status, err, requests[3]}, []any{3, arrived(3), nil, mpi.Request{}})

	release(5, 1)
	for _, tag := range []int{5, 1} {
		for ended := false; !ended; {
			status, ended, err = requests[tag].GetStatus()
		}
		equal(t, []any{status, err}, []any{arrived(tag), nil})
	}
	equal(t, must(mpi.WaitSome(requests)), []mpi.Outcome{{Index: 1, Status: arrived(1)}, {Index: 5, Status: arrived(5)}})

	release(4)
	for anyEnded = false; !anyEnded; {
		index, status, anyEnded, err = mpi.TestAny(requests)
	}
	equal(t, []any{index, status, err}, []any{4, arrived(4), nil})

	release(2)
	for !must(mpi.TestAll(requests...)) {
	}
	equal(t, in, upTo(6))

	clear(requests)
	index, _, err = mpi.WaitAny(requests)
	_, _, anyEnded, _ = mpi.TestAny(nil)
	equal(t, []any{index, err, anyEnded, len(must(mpi.WaitSome(requests))), must(mpi.TestAll())}, []any{mpi.Undefined, nil, true, 0, true})
	outcomes, err := mpi.WaitSome([]mpi.Request{{}, mpi.Isend(w, in, 9, 0), mpi.Isend(nil, in, 0, 0)})
	refused(t, err, mpi.ErrRank, "rank 9")
	refused(t, outcomes[1].Err, mpi.ErrComm, "nil")
}

func checkFreedRequests(t *testing.T, w *mpi.Comm) {
	other, out, in := 1-w.Rank(), noise(1, 300_000), make([]byte, 300_000)
	send := mpi.Issend(w, out, other, 0)
	ok(t, send.Free())
	refused(t, errorOf(send.Wait()), mpi.ErrRequest, "freed")
	refused(t, send.Cancel(), mpi.ErrRequest, "freed")
	meet(t, w)
	must(mpi.Recv(w, in, other, 0))
	equal(t, bytes.Equal(in, out), true)

	// A persistent request outlives its communicator, and a start outlives its request.
	c := must(w.Dup())
	recv, persistent := must(mpi.RecvInit(c, in[:1], other, 0)), must(mpi.SendInit(c, []byte{9}, other, 0))
	ok(t, c.Free())
	started := recv.Start()
	refused(t, mpi.WaitAll(recv.Start()), mpi.ErrRequest, "has not been waited for")
	ok(t, recv.Free(), mpi.WaitAll(persistent.Start(), started), persistent.Free())
	equal(t, in[0], 9)
	for _, p := range []*mpi.Persistent{recv, nil, {}} {
		refused(t, mpi.WaitAll(p.Start()), mpi.ErrRequest, "freed")
		refused(t, p.Free(), mpi.ErrRequest, "freed")
	}
}

func checkMisusedRequests(t *testing.T, w *mpi.Comm) {
	var zero mpi.Request
	status, ended, err := zero.Test()
	ok(t, err, zero.Cancel(), zero.Free())
	equal(t, []any{status, ended, must(zero.Wait())}, []any{mpi.Status{Source: mpi.AnySource, Tag: mpi.AnyTag}, true, status})

	used := []mpi.Request{mpi.Irecv(w, []int{0}, w.Rank(), 0), mpi.Isend(w, []int{1}, w.Rank(), 0)}
	ok(t, mpi.WaitAll(used...))
	heir := mpi.Irecv(w, []int{0}, w.Rank(), 0) // takes over the memory of one of them
	for _, r := range used {
		_, _, tested := r.Test()
		_, _, peeked := r.GetStatus()
		_, _, first := mpi.WaitAny([]mpi.Request{heir, r})
		for _, err := range []error{errorOf(r.Wait()), tested, peeked, first, r.Cancel(), r.Free(), mpi.WaitAllContext(t.Context(), r)} {
			refused(t, err, mpi.ErrRequest, "already been waited for")
		}
	}
	pending(t, heir)

	// Of two goroutines that wait for one request, the later is refused.
	errs := make(chan error)
	for range 2 {
		go func() { errs <- errorOf(heir.Wait()) }()
	}
	refused(t, <-errs, mpi.ErrRequest, "another goroutine")
	ok(t, mpi.Send(w, []int{1}, w.Rank(), 0), <-errs)
}
