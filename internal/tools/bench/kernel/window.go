package kernel

import (
	"cmp"
	"errors"
	"slices"

	"github.com/gomca/gomca/internal/tools/bench"
	"github.com/gomca/gomca/mpi"
)

// remote is a window of float64 or int64, and a buffer of the same length. Under a
// lock rank 0 works on rank 1's memory, with a flush after each call.
type remote[T int64 | float64] struct {
	win    mpi.Win[T]
	buffer []T
	other  int
	calls  T
}

// openRemote allocates the window if the row asks for that, and otherwise
// creates it on an ordinary slice. It and the buffer hold ones.
func openRemote[T int64 | float64](t *task) *remote[T] {
	n := max(t.bytes/word, 1)
	r := &remote[T]{buffer: slices.Repeat([]T{1}, n), other: 1 - t.world.Rank()}
	var err error
	if t.buffers == bench.Win {
		r.win, err = mpi.AllocateWin[T](t.world, n)
	} else {
		r.win, err = mpi.CreateWin(t.world, buffer[T](t, n))
	}
	copy(r.win.Local(), r.buffer)
	t.err = errors.Join(t.err, err, t.world.Barrier())
	t.cleanup = append(t.cleanup, r.win.Free)
	return r
}

// locked makes a kernel of what rank 0 does n times. Want is what rank 1 then holds.
func locked[T int64 | float64](run func(r *remote[T], n int) error, want func(r *remote[T]) T) func(*task) loop {
	return func(t *task) loop {
		r := openRemote[T](t)
		t.err = errors.Join(t.err, r.win.LockAll())
		return loop{
			ops: 1,
			run: func(n int) (err error) {
				if r.other == 1 {
					err = run(r, n)
				}
				r.calls += T(n)
				return err
			},
			verify: func() error {
				err := errors.Join(r.win.UnlockAll(), t.world.Barrier())
				return cmp.Or(err, r.expect(want(r)))
			},
		}
	}
}

// expect checks the first element, which each put renews, where the data has gone.
func (r *remote[T]) expect(first T) error {
	if r.other == 0 && r.win.Local()[0] != first || r.other == 1 && r.buffer[len(r.buffer)-1] == 0 {
		return errResult
	}
	return nil
}

func lastCall[T int64 | float64](r *remote[T]) T    { return r.calls }
func oneEachCall[T int64 | float64](r *remote[T]) T { return 1 + r.calls }
func unchanged(*remote[float64]) float64            { return 1 }

func windowPut(r *remote[int64], n int) (err error) {
	for i := 1; i <= n && err == nil; i++ {
		r.buffer[0] = r.calls + int64(i)
		err = r.win.Put(r.buffer, 1, 0)
		if err == nil {
			err = r.win.Flush(1)
		}
	}
	return err
}

func windowGet(r *remote[float64], n int) (err error) {
	for i := 0; i < n && err == nil; i++ {
		r.buffer[len(r.buffer)-1] = 0
		err = r.win.Get(r.buffer, 1, 0)
		if err == nil {
			err = r.win.Flush(1)
		}
	}
	return err
}

func windowAccumulate(r *remote[float64], n int) (err error) {
	for i := 0; i < n && err == nil; i++ {
		err = mpi.Accumulate(r.win, r.buffer, 1, 0, mpi.Sum)
		if err == nil {
			err = r.win.Flush(1)
		}
	}
	return err
}

func windowFetchAdd(r *remote[int64], n int) (err error) {
	for i := 0; i < n && err == nil; i++ {
		r.buffer[0], err = mpi.FetchAndOp(r.win, 1, 1, 0, mpi.Sum)
		if err == nil {
			err = r.win.Flush(1)
		}
	}
	return err
}

// openFence times a put each way, and a fence.
func openFence(t *task) loop {
	r := openRemote[int64](t)
	t.err = errors.Join(t.err, r.win.Fence())
	return loop{
		ops: 1,
		run: func(n int) (err error) {
			for i := 0; i < n && err == nil; i++ {
				r.calls++
				r.buffer[0] = r.calls
				err = r.win.Put(r.buffer, r.other, 0)
				if err == nil {
					err = r.win.Fence()
				}
			}
			return err
		},
		verify: func() error { return r.expect(r.calls) },
	}
}
