package mpi_test

import (
	"errors"
	"testing"

	"github.com/gomca/gomca/mpi"
)

var _ = everywhere(2, disagreementsAreErrors, sameBytesAgree)

// Each disagreement has a communicator of its own, so that all run side by side.
func disagreementsAreErrors(t *testing.T, w *mpi.Comm) {
	rank := w.Rank()
	ints := func(n int) []int32 { return make([]int32, n) }
	op := []mpi.Op{mpi.Sum, mpi.Max}[rank]
	cases := []struct {
		name  string
		class error
		begin func(c *mpi.Comm) mpi.Request
	}{
		{"operation", mpi.ErrOp, func(c *mpi.Comm) mpi.Request { return mpi.Iallreduce(c, ints(1), ints(1), op) }},
		{"operation on long data", mpi.ErrOp, func(c *mpi.Comm) mpi.Request { return mpi.Iallreduce(c, ints(1<<17), ints(1<<17), op) }},
		{"persistent operation", mpi.ErrOp, func(c *mpi.Comm) mpi.Request {
			p := must(mpi.AllreduceInit(c, ints(1), ints(1), op))
			defer func() { _ = p.Free() }()
			return p.Start()
		}},
		{"element type", mpi.ErrOp, func(c *mpi.Comm) mpi.Request {
			if rank == 0 {
				return mpi.Iallreduce(c, []float32{1}, []float32{0}, mpi.Sum)
			}
			return mpi.Iallreduce(c, ints(1), ints(1), mpi.Sum)
		}},
		{"call", mpi.ErrArg, func(c *mpi.Comm) mpi.Request {
			if rank == 0 {
				return mpi.Iallgather(c, ints(1), ints(2))
			}
			return mpi.Iallreduce(c, ints(1), ints(1), mpi.Sum)
		}},
		{"call that takes no shared memory", mpi.ErrArg, func(c *mpi.Comm) mpi.Request {
			if rank == 0 {
				return mpi.Ialltoallv(c, ints(2), []int{1, 1}, nil, ints(2), []int{1, 1}, nil)
			}
			return c.Ibarrier()
		}},
		{"root that nobody is", mpi.ErrRoot, func(c *mpi.Comm) mpi.Request { return mpi.Ibcast(c, ints(1), 1-rank) }},
		{"root that both are", mpi.ErrRoot, func(c *mpi.Comm) mpi.Request { return mpi.Ireduce(c, ints(1), ints(1), mpi.Sum, rank) }},
	}
	var comms []*mpi.Comm
	for range cases {
		c := must(w.Dup())
		ok(t, c.Barrier())
		comms = append(comms, c)
	}
	var requests []mpi.Request
	for i, c := range cases {
		requests = append(requests, c.begin(comms[i]))
	}
	for i, c := range cases {
		if _, err := requests[i].Wait(); !errors.Is(err, c.class) {
			t.Errorf("ranks that disagree on the %s: got %v, want %v", c.name, err, c.class)
		}
		ok(t, comms[i].Free())
	}
}

func sameBytesAgree(t *testing.T, w *mpi.Comm) {
	const n = 40_001
	if w.Rank() == 0 {
		x := make([]int64, n)
		x[n-1] = 1
		ok(t, mpi.Allreduce(w, x, x, mpi.Sum), mpi.Allreduce(w, x, x, mpi.BOr), mpi.Allreduce(w, x[:0], x[:0], mpi.Min))
		equal(t, x[n-1], 3|4)
		return
	}
	x, bytes := make([]uint, n), make([]uint8, 8*n)
	x[n-1], bytes[8*n-8] = 2, 4
	ok(t, mpi.Allreduce(w, x, x, mpi.Sum), mpi.Allreduce(w, bytes, bytes, mpi.BOr), mpi.Allreduce[float32](w, nil, nil, mpi.Sum))
	equal(t, []uint{x[n-1], uint(bytes[8*n-8])}, []uint{3, 3 | 4})
}
