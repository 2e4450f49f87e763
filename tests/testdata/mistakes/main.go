// Mistakes makes the mistake that its argument names. A comment marks each line that --check must name for it.
package main

import (
	"errors"
	"os"
	"sync"

	"github.com/gomca/gomca/mpi"
)

var programs = map[string]func(w *mpi.Comm) error{
	"types": types, "fields": fields, "unreceived": unreceived, "buffered": buffered, "claimed": claimed,
	"request": request, "barrier": barrier, "changed": changed, "overwritten": overwritten, "reduced": reduced,
	"shared": shared, "columns": columns, "race": race, "exchange": exchange, "tags": tags, "crossed": crossed,
	"any": anySource, "waitany": waitAny, "part": part, "goroutines": goroutines, "dup": dup, "persistent": persistent,
	"correct": correct,
}

func main() { mpi.Main(programs[os.Args[1]]) }

func errorOf[T any](_ T, err error) error { return err }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func one() []int { return make([]int, 1) }

func types(w *mpi.Comm) error {
	if w.Rank() == 0 {
		return mpi.Send(w, []int32{1, 2}, 1, 3) // types
	}
	return errorOf(mpi.Recv(w, make([]float32, 5), mpi.AnySource, mpi.AnyTag)) // types
}

func fields(w *mpi.Comm) error {
	type sent struct {
		ID   int32
		Mass float32
	}
	type expected struct {
		Mass float32
		ID   int32
	}
	if w.Rank() == 0 {
		return mpi.Strided(make([]sent, 9), 3, 1, 3).Ssend(w, 1, 0) // fields
	}
	p := must(mpi.RecvInit(w, make([]expected, 3), 0, 0))
	return mpi.WaitAll(p.Start()) // fields
}

func unreceived(w *mpi.Comm) error {
	if w.Rank() == 0 {
		return mpi.Send(w, one(), 1, 7) // unreceived
	}
	return nil
}

func buffered(w *mpi.Comm) error {
	if w.Rank() == 0 {
		return errorOf(mpi.Recv(w, one(), 1, 1))
	}
	return errors.Join(mpi.BufferAttach(100), mpi.Bsend(w, one(), 0, 1),
		mpi.Bsend(w, one(), 0, 2)) // buffered
}

func claimed(w *mpi.Comm) error {
	if w.Rank() == 0 {
		return mpi.Isend(w, one(), 1, 0).Free()
	}
	_, _, err := mpi.Mprobe[int](w, 0, 0) // claimed
	return err
}

func request(w *mpi.Comm) error {
	if w.Rank() == 0 {
		mpi.Isend(w, one(), 1, 0) // request
		return w.Barrier()
	}
	return errors.Join(errorOf(mpi.Recv(w, one(), 0, 0)), w.Barrier())
}

func barrier(w *mpi.Comm) error {
	r := w.Ibarrier() // barrier
	if w.Rank() == 0 {
		return mpi.WaitAll(r)
	}
	return nil
}

// changed writes to the buffer only after the message has arrived.
func changed(w *mpi.Comm) error {
	if w.Rank() == 1 {
		return errors.Join(errorOf(mpi.Recv(w, make([]int, 1000), 0, 0)), w.Barrier())
	}
	data := make([]int, 1000)
	r := mpi.Isend(w, data, 1, 0) // changed
	err := w.Barrier()
	data[999]++
	return errors.Join(err, mpi.WaitAll(r))
}

// overwritten writes to the buffer before the message is sent.
func overwritten(w *mpi.Comm) error {
	if w.Rank() == 1 {
		return errors.Join(w.Barrier(), mpi.Send(w, one(), 0, 0))
	}
	data := one()
	r := mpi.Irecv(w, data, 1, 0) // overwritten
	data[0] = 5
	return errors.Join(w.Barrier(), mpi.WaitAll(r))
}

func reduced(w *mpi.Comm) error {
	mine := one()
	r := mpi.Iallreduce(w, mine, one(), mpi.Sum) // reduced
	mine[0] += w.Rank()
	return errorOf(r.Wait()) // reduced
}

func shared(w *mpi.Comm) error {
	if w.Rank() == 1 {
		return errors.Join(mpi.Bcast(w, one(), 0), mpi.Send(w, make([]int, 10), 0, 0))
	}
	data := make([]int, 10)
	r := mpi.Irecv(w, data, 1, 0)    // shared
	err := mpi.Bcast(w, data[9:], 0) // shared
	return errors.Join(err, mpi.WaitAll(r))
}

func columns(w *mpi.Comm) error {
	grid := make([]float64, 16)
	if w.Rank() == 1 {
		return errors.Join(errorOf(mpi.Recv(w, grid, 0, 0)), mpi.Send(w, grid[:4], 0, 0))
	}
	column := mpi.Strided(grid[3:], 4, 1, 4).Irecv(w, 1, 0) // columns
	row := mpi.Isend(w, grid[4:8], 1, 0)                    // columns
	return mpi.WaitAll(column, row)
}

// race has rank 1 hold back, so that both of rank 0's calls are in progress.
func race(w *mpi.Comm) error {
	if w.Rank() == 1 {
		select {}
	}
	var both sync.WaitGroup
	both.Go(func() { _ = mpi.Allreduce(w, one(), one(), mpi.Sum) }) // race
	both.Go(func() { _ = mpi.Allreduce(w, one(), one(), mpi.Sum) }) // race
	both.Wait()
	return nil
}

func exchange(w *mpi.Comm) error {
	err := mpi.Send(w, one(), (w.Rank()+1)%w.Size(), 0) // exchange
	return errors.Join(err, errorOf(mpi.Recv(w, one(), mpi.AnySource, 0)))
}

func tags(w *mpi.Comm) error {
	if w.Rank() == 0 {
		return mpi.Ssend(w, one(), 1, 1) // tags
	}
	r := mpi.Irecv(w, one(), 0, 2) // tags
	return mpi.WaitAll(r)          // tags
}

func crossed(w *mpi.Comm) error {
	other := must(w.Dup())
	if w.Rank() == 0 {
		err := mpi.Bcast(w, one(), 0) // crossed
		return errors.Join(err, mpi.Bcast(other, one(), 0))
	}
	err := mpi.Bcast(other, one(), 0) // crossed
	return errors.Join(err, mpi.Bcast(w, one(), 0))
}

func anySource(w *mpi.Comm) error {
	if w.Rank() == 0 {
		return errorOf(mpi.Recv(w, one(), mpi.AnySource, 0)) // any
	}
	return errorOf(mpi.Probe[int](w, 0, 0)) // any
}

func waitAny(w *mpi.Comm) error {
	if w.Rank() > 0 {
		return w.Barrier() // waitany
	}
	both := []mpi.Request{mpi.Irecv(w, one(), 1, 0), mpi.Irecv(w, one(), 2, 0)} // waitany
	_, _, err := mpi.WaitAny(both)                                              // waitany
	return err
}

// part deadlocks while rank 0, which judges, never stops computing.
func part(w *mpi.Comm) error {
	if w.Rank() == 0 {
		select {}
	}
	return errorOf(mpi.Recv(w, one(), 3-w.Rank(), 0)) // part
}

func goroutines(w *mpi.Comm) error {
	var both sync.WaitGroup
	for tag := range 2 {
		both.Go(func() { _, _ = mpi.Recv(w, one(), 1-w.Rank(), tag) }) // goroutines
	}
	both.Wait()
	return nil
}

func dup(w *mpi.Comm) error {
	if w.Rank() == 0 {
		return errorOf(w.Dup()) // dup
	}
	return errorOf(mpi.Recv(w, one(), 0, 0)) // dup
}

func persistent(w *mpi.Comm) error {
	p := must(mpi.AllreduceInit(w, one(), one(), mpi.Sum))
	if err := mpi.WaitAll(p.Start()); err != nil || w.Rank() == 1 {
		return err
	}
	return mpi.WaitAll(p.Start()) // persistent
}
