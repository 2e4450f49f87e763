package mpi_test

import (
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/gomca/gomca/mpi"
	"github.com/gomca/gomca/mpi/mpitest"
)

var _ = everywhere(2, checkPartitionsInAnyOrder, checkPartitionedMatching, checkPartitionedSizes, checkMisusedPartitions)

func awaitPartition(recv *mpi.PartitionedRecv, part int) {
	for !must(recv.Arrived(part)) {
	}
}

// Both ranks draw the same shapes and orders. Each sends to the other, and then to itself.
func checkPartitionsInAnyOrder(t *testing.T, w *mpi.Comm) {
	rng := rand.New(rand.NewPCG(4, 19))
	for trial := range 16 {
		peer := []int{1 - w.Rank(), w.Rank()}[trial%4/3]
		sendParts, recvParts := 1+rng.IntN(6), 1+rng.IntN(6)
		n, stride := sendParts*recvParts*[]int{1, 50, 9000}[trial%3], 1+trial%2
		out, in := make([]int32, n*stride), make([]int32, n)
		send := must(mpi.Strided(out, n, 1, stride).PsendInit(w, sendParts, peer, trial))
		recv := must(mpi.PrecvInit(w, in, recvParts, peer, trial))
		for round := range 3 {
			value := func(from, i int) int32 { return int32(from<<28 + round<<24 + i) }
			finish := func(part int) {
				for i := part * n / sendParts; i < (part+1)*n/sendParts; i++ {
					out[i*stride] = value(w.Rank(), i)
				}
				if err := send.Ready(part); err != nil {
					t.Error(err)
				}
			}
			receiving, sending := recv.Start(), send.Start()
			var workers sync.WaitGroup
			for _, part := range rng.Perm(sendParts) {
				if round == 2 {
					workers.Go(func() { finish(part) })
					continue
				}
				finish(part)
				must(recv.Arrived(0)) // a poll, so that the partitions leave one by one
			}
			for part := range recvParts {
				awaitPartition(recv, part)
				for i := part * n / recvParts; i < (part+1)*n/recvParts; i++ {
					if in[i] != value(peer, i) {
						t.Fatalf("trial %d, round %d: element %d is %#x", trial, round, i, in[i])
					}
				}
			}
			workers.Wait()
			equal(t, must(receiving.Wait()), mpi.Status{Source: peer, Tag: trial, Count: n})
			must(sending.Wait())
		}
		ok(t, send.Free(), recv.Free())
	}
}

// Transfers match in the order of their making, and no other message. A partition needs no later one.
func checkPartitionedMatching(t *testing.T, w *mpi.Comm) {
	first, second := []int{1, 2}, []int{3, 4}
	if w.Rank() == 0 {
		a, b := must(mpi.PsendInit(w, first, 2, 1, 7)), must(mpi.PsendInit(w, second, 2, 1, 7))
		requests := []mpi.Request{b.Start(), a.Start()}
		ok(t, b.ReadyRange(0, 1), a.Ready(1), mpi.Send(w, []int{9}, 1, 7))
		must(mpi.Recv(w, []int{}, 1, 0))
		ok(t, a.Ready(0), mpi.WaitAll(requests...), a.Free(), b.Free())
		return
	}
	gotFirst, gotSecond, plain := make([]int, 2), make([]int, 2), make([]int, 2)
	a, b := must(mpi.PrecvInit(w, gotFirst, 2, 0, 7)), must(mpi.PrecvInit(w, gotSecond, 1, 0, 7))
	must(mpi.Recv(w, plain, mpi.AnySource, mpi.AnyTag))
	receiving := a.Start()
	awaitPartition(a, 1)
	equal(t, must(a.Arrived(0)), false)
	ok(t, mpi.Send(w, []int{}, 0, 0), mpi.WaitAll(receiving, b.Start()))
	equal(t, slices.Concat(plain, gotFirst, gotSecond), []int{9, 0, 1, 2, 3, 4})
	equal(t, must(a.Arrived(0)), true)
	ok(t, a.Free(), b.Free())
}

func checkPartitionedSizes(t *testing.T, w *mpi.Comm) {
	for _, c := range []struct{ sent, parts, room, peer int }{
		{0, 0, 0, 1 - w.Rank()}, {0, 3, 0, 1 - w.Rank()}, {6, 3, 8, 1 - w.Rank()}, {60000, 3, 4, 1 - w.Rank()}, {6, 3, 6, mpi.ProcNull},
	} {
		send := must(mpi.PsendInit(w, make([]int, c.sent), c.parts, c.peer, 0))
		recv := must(mpi.PrecvInit(w, make([]int, c.room), 2, c.peer, 0))
		for range 2 {
			receiving, sending := recv.Start(), send.Start()
			for part := range c.parts {
				ok(t, send.Ready(part))
			}
			switch status, err := receiving.Wait(); {
			case c.sent > c.room:
				refused(t, err, mpi.ErrTruncate, "480000 bytes")
			case c.peer == mpi.ProcNull:
				equal(t, must(status, err), mpi.Status{Source: mpi.ProcNull, Tag: mpi.AnyTag})
			default:
				equal(t, must(status, err).Count, c.sent)
			}
			must(sending.Wait())
		}
		ok(t, send.Free(), recv.Free())
	}
}

// The send waits for its program, one receive for data, and the other for a send that was never made.
func TestRevokeEndsPartitionedTransfers(t *testing.T) {
	mpitest.Run(t, 2, func(t *testing.T, w *mpi.Comm) {
		c, peer := must(w.Dup()), 1-w.Rank()
		send, recv := must(mpi.PsendInit(c, make([]int, 2), 2, peer, 0)), must(mpi.PrecvInit(c, make([]int, 2), 2, peer, 0))
		requests := []mpi.Request{send.Start(), recv.Start(), must(mpi.PrecvInit(c, make([]int, 2), 2, peer, 1)).Start()}
		ok(t, send.Ready(0))
		awaitPartition(recv, 0)
		ok(t, w.Barrier())
		if w.Rank() == 0 {
			ok(t, c.Revoke())
		}
		for _, r := range requests {
			refused(t, errorOf(r.Wait()), mpi.ErrRevoked, "revoked")
		}
		refused(t, errorOf(send.Start().Wait()), mpi.ErrRevoked, "revoked")
	})
}

func TestAPartitionedReceiveFromARankInFinalizeEnds(t *testing.T) {
	mpitest.Run(t, 2, func(t *testing.T, w *mpi.Comm) {
		if w.Rank() == 0 {
			refused(t, errorOf(must(mpi.PrecvInit(w, make([]int, 2), 2, 1, 5)).Start().Wait()), mpi.ErrFinalized, "tag 5 on world")
		}
	})
}

func checkMisusedPartitions(t *testing.T, w *mpi.Comm) {
	buf := make([]int, 6)
	refused(t, errorOf(mpi.PsendInit(w, buf, 4, 0, 0)), mpi.ErrArg, "4 equal partitions")
	refused(t, errorOf(mpi.PsendInit(w, buf, -1, 0, 0)), mpi.ErrArg, "-1")
	refused(t, errorOf(mpi.PrecvInit(w, buf, 2, mpi.AnySource, 0)), mpi.ErrRank, "-1")
	refused(t, errorOf(mpi.PrecvInit(w, buf, 2, 0, mpi.AnyTag)), mpi.ErrTag, "-1")
	send, recv := must(mpi.PsendInit(w, buf, 2, w.Rank(), 0)), must(mpi.PrecvInit(w, make([]int, 6), 3, w.Rank(), 0))
	refused(t, send.Ready(0), mpi.ErrRequest, "not been started")
	refused(t, errorOf(recv.Arrived(3)), mpi.ErrArg, "partition 3")
	sending := send.Start()
	refused(t, errorOf(send.Start().Wait()), mpi.ErrRequest, "has not been waited for")
	refused(t, send.Ready(2), mpi.ErrArg, "not among the 2")
	refused(t, send.Ready(1, 1), mpi.ErrArg, "ready already")
	ok(t, send.Ready(0), mpi.WaitAll(recv.Start(), sending), send.Free(), recv.Free())
	refused(t, errorOf(send.Start().Wait()), mpi.ErrRequest, "freed")
	refused(t, (*mpi.PartitionedSend)(nil).Ready(0), mpi.ErrRequest, "nil")
}
