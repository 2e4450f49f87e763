package mpi_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gomca/gomca/mpi"
)

var _ = everywhere(2, checkViews, checkColumns)

// particle has padding, which travels with it.
type particle struct {
	ID       int32
	Position [2]float64
}

// anyView views exactly rows*columns elements of a new slice, and lists their indices.
func anyView(rng *rand.Rand, rows, columns int) (buf []particle, view mpi.View, indices []int) {
	stride := columns + rng.IntN(3)
	buf, starts := make([]particle, (rows+1)*stride+1), make([]int, rows)
	kind := rng.IntN(4)
	for row, shuffled := range rng.Perm(rows) {
		starts[row] = []int{row * stride, stride + row*stride + stride - columns, shuffled*stride + 1, shuffled * stride}[kind]
		for column := range columns {
			indices = append(indices, starts[row]+column)
		}
	}
	return buf, []mpi.View{
		mpi.Strided(buf, rows, columns, stride),
		mpi.Subarray(buf, []int{rows + 1, stride}, []int{rows, columns}, []int{1, stride - columns}),
		mpi.Indexed(buf, slices.Repeat([]int{columns}, rows), starts),
		mpi.Indexed(buf, nil, indices),
	}[kind], indices
}

func checkViews(t *testing.T, w *mpi.Comm) {
	rng := rand.New(rand.NewPCG(3, 4))
	for round := range 40 {
		rows, columns := rng.IntN(1<<rng.IntN(14)), 1+rng.IntN(7)
		out, send, from := anyView(rng, rows, columns)
		in, recv, to := anyView(rng, columns, rows)
		want := slices.Clone(in)
		for i := range from {
			out[from[i]] = particle{int32(i), [2]float64{float64(round), 0.5}}
			want[to[i]] = out[from[i]]
		}
		peer := (w.Rank() + rng.IntN(2)) % 2
		equal(t, must(send.Sendrecv(w, peer, 0, recv, peer, 0)), mpi.Status{Source: peer, Count: recv.Len()})
		equal(t, slices.Equal(in, want), true)

		clear(in)
		rest := must(recv.Unpack(must(mpi.ViewOf([]byte{1}).Pack(must(send.Pack(nil))))))
		equal(t, slices.Equal(in, want) && len(rest) == 1, true)
	}
}

func checkColumns(t *testing.T, w *mpi.Comm) {
	other, grid := 1-w.Rank(), upTo(9)
	column := func(j int) mpi.View { return mpi.Strided(grid[j:], 3, 1, 3) }
	recv := must(column(0).RecvInit(w, other, 0))
	ok(t, mpi.WaitAll(recv.Start(), column(2).Issend(w, other, 0)))
	equal(t, grid, []int{2, 1, 2, 5, 4, 5, 8, 7, 8})
	ok(t, mpi.Send(w, []int{10, 11}, other, 0))
	equal(t, must(recv.Start().Wait()).Count, 2)
	equal(t, grid, []int{10, 1, 2, 11, 4, 5, 8, 7, 8})
	ok(t, mpi.Send(w, upTo(4), other, 0))
	refused(t, mpi.WaitAll(recv.Start()), mpi.ErrTruncate, "the buffer holds 24")
	ok(t, recv.Free())

	// A view may be replaced by the other rank's, however long.
	long := slices.Repeat([]int{w.Rank(), 7}, 100_000)
	evens := mpi.Strided(long, 100_000, 1, 2)
	must(evens.Sendrecv(w, other, 0, evens, other, 0))
	equal(t, slices.Equal(long, slices.Repeat([]int{other, 7}, 100_000)), true)
}

func TestBadViews(t *testing.T) {
	buf := make([]int, 10)
	refused(t, mpi.Strided(buf, 4, 2, 3).Err(), mpi.ErrBuffer, "from element 0 to 10 of a slice of 10")
	refused(t, mpi.Strided(buf, 2, 1, -1).Send(nil, 0, 0), mpi.ErrBuffer, "from element -1")
	refused(t, mpi.Strided(buf, -1, 1, 1).Err(), mpi.ErrCount, "-1")
	refused(t, mpi.Strided(buf, 1<<62, 4, 4).Err(), mpi.ErrCount, "does not fit")
	refused(t, mpi.Indexed(buf, []int{1}, []int{1, 2}).Err(), mpi.ErrCount, "2 displacements")
	refused(t, mpi.Indexed(buf, nil, []int{10}).Err(), mpi.ErrBuffer, "element 10")
	refused(t, mpi.Subarray(buf, []int{2, 5}, []int{2, 2}, []int{1, 0}).Err(), mpi.ErrArg, "does not lie in")
	refused(t, errorOf(mpi.ViewOf(buf).Unpack(make([]byte, 79))), mpi.ErrCount, "80 bytes")
	for _, empty := range []mpi.View{{}, mpi.Strided[int](nil, 0, 1, 2), mpi.Indexed(buf, nil, nil), mpi.Strided(make([]struct{}, 4), 2, 1, 2)} {
		equal(t, []any{empty.Len(), empty.Err()}, []any{0, nil})
	}
}
