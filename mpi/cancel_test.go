package mpi_test

import (
	"math/rand/v2"
	"testing"

	"github.com/gomca/gomca/mpi"
	"github.com/gomca/gomca/mpi/mpitest"
)

// These are for pml/ob1, since the libraries for fabrics cancel no send.
func TestCancelledSends(t *testing.T) {
	installPlugins(t)
	for _, c := range configurations[1:] {
		t.Run(c.name, func(t *testing.T) {
			mpitest.Job{Ranks: 2, Params: c.params}.Run(t, func(t *testing.T, w *mpi.Comm) {
				runChecks(t, w, []check{checkUnmatchedSendsAreCancelled, checkCancelRacesWithReceive})
			})
		})
	}
}

// Of three like messages the middle one is cancelled, and the others arrive in order.
func checkUnmatchedSendsAreCancelled(t *testing.T, w *mpi.Comm) {
	for _, peer := range []int{1 - w.Rank(), w.Rank()} {
		for _, length := range []int{1, 100_000} {
			var requests []mpi.Request
			for i := range 3 {
				out := make([]int, length)
				out[0] = i
				requests = append(requests, mpi.Issend(w, out, peer, 5))
			}
			ok(t, requests[1].Cancel(), requests[1].Cancel())
			equal(t, must(requests[1].Wait()).Cancelled, true)
			ok(t, w.Barrier())
			for _, i := range []int{0, 2} {
				in := make([]int, length)
				must(mpi.Recv(w, in, peer, 5))
				equal(t, in[0], i)
				equal(t, must(requests[i].Wait()).Cancelled, false)
			}
		}
	}
}

// Each message is either cancelled or received.
func checkCancelRacesWithReceive(t *testing.T, w *mpi.Comm) {
	const rounds = 60
	rng, buf := rand.New(rand.NewPCG(1, 2)), make([]int, 20_000)
	var delivered []int
	if w.Rank() == 1 {
		for must(mpi.Recv(w, buf, 0, mpi.AnyTag)).Tag == 0 {
			delivered = append(delivered, buf[0])
		}
		equal(t, delivered, must(mpi.BcastValue(w, []int(nil), 0)))
		return
	}
	for i := range rounds {
		buf[0] = i
		r := mpi.Isend(w, buf[:[]int{1, len(buf)}[rng.IntN(2)]], 1, 0)
		ok(t, r.Cancel())
		if !must(r.Wait()).Cancelled {
			delivered = append(delivered, i)
		}
	}
	ok(t, mpi.Send(w, buf[:0], 1, 1), errorOf(mpi.BcastValue(w, delivered, 0)))
}
