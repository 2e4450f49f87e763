package kernel

import (
	"cmp"
	"errors"
	"slices"

	"github.com/gomca/gomca/shmem"
)

// target is the PE on which PE 0 acts.
const target = 1

// access is one PE's part in a one-sided kernel. The target waits in a barrier.
type access struct {
	pes    *shmem.World
	remote shmem.Symmetric[int64]
	local  []int64
	seq    int64
}

// symmetric joins OpenSHMEM, if no task has yet, and returns n zeroed elements
// that last until the task ends.
func symmetric[T any](t *task, n int) (s shmem.Symmetric[T], err error) {
	if t.pes == nil {
		t.pes, err = shmem.Init()
		if err != nil {
			return s, err
		}
	}
	s, err = shmem.Alloc[T](t.pes, n)
	t.cleanup = append(t.cleanup, s.Free)
	return s, err
}

// oneSided makes a loop of what PE 0 does to the target's slots. If that copies,
// its own buffer and the first slot must end up the same.
func oneSided(slots int, copies bool, act func(a *access, n int) error) func(*task) loop {
	return func(t *task) loop {
		words := max(1, t.bytes/word)
		a := &access{local: make([]int64, words)}
		a.remote, t.err = symmetric[int64](t, slots*words)
		if t.err != nil {
			return loop{}
		}
		for i := range words {
			a.remote.Local()[i], a.local[i] = int64(i+1), int64(-i)
		}
		a.pes, t.err = t.pes, t.pes.Barrier()
		l := loop{run: func(n int) error { return a.fromFirst(act, n) }, ops: slots}
		if copies {
			l.verify = func() error { return a.fromFirst((*access).compare, 1) }
		}
		return l
	}
}

func (a *access) fromFirst(act func(a *access, n int) error, n int) error {
	if a.pes.PE() == 0 {
		if err := act(a, n); err != nil {
			return err
		}
	}
	return a.pes.Barrier()
}

func (a *access) compare(int) error {
	back := make([]int64, len(a.local))
	if err := a.remote.Get(target, 0, back); err != nil || !slices.Equal(back, a.local) {
		return cmp.Or(err, errPayload)
	}
	return nil
}

// put fills slots, and waits until all have arrived.
func (a *access) put(n int) error {
	words := len(a.local)
	last := len(a.remote.Local()) - words
	for range n {
		a.seq++
		a.local[0], a.local[words-1] = a.seq, a.seq
		for offset := last; offset >= 0; offset -= words {
			if err := a.remote.Put(target, offset, a.local); err != nil {
				return err
			}
		}
		if err := a.pes.Quiet(); err != nil {
			return err
		}
	}
	return nil
}

func (a *access) get(n int) error {
	first, last := &a.local[0], &a.local[len(a.local)-1]
	for range n {
		*first, *last = 0, 0
		if err := a.remote.Get(target, 0, a.local); err != nil || *first != 1 || *last != int64(len(a.local)) {
			return cmp.Or(err, errPayload)
		}
	}
	return nil
}

func (a *access) fetchAdd(n int) error {
	for range n {
		a.seq++
		if old, err := shmem.FetchAdd(a.remote, target, 0, 1); err != nil || old != a.seq {
			return cmp.Or(err, errPayload)
		}
	}
	return nil
}

func (a *access) compareSwap(n int) error {
	for range n {
		a.seq++
		if old, err := shmem.CompareSwap(a.remote, target, 0, a.seq, a.seq+1); err != nil || old != a.seq {
			return cmp.Or(err, errPayload)
		}
	}
	return nil
}

func openShmemBarrier(t *task) loop {
	_, t.err = symmetric[int64](t, 1)
	return loop{ops: 1, run: func(n int) (err error) {
		for ; n > 0 && err == nil; n-- {
			err = t.pes.Barrier()
		}
		return err
	}}
}

// openShmemReduce sums into two buffers in turn, as OpenSHMEM asks of calls with
// no barrier between them.
func openShmemReduce(t *task) loop {
	words := max(1, t.bytes/word)
	source, errSource := symmetric[float64](t, words)
	results, errResults := symmetric[float64](t, 2*words)
	t.err = errors.Join(errSource, errResults)
	if t.err != nil {
		return loop{}
	}
	out, team, size, seq := source.Local(), t.pes.Team(), t.pes.NPEs(), 0
	in, other := results.Local()[:words], results.Local()[words:]
	for i := range out {
		out[i] = float64(t.pes.PE() + i)
	}
	sum := func(start int) float64 { return float64(size*start + size*(size-1)/2) }
	run := func(n int) error {
		for range n {
			seq, in, other = seq+1, other, in
			out[0]++
			if err := shmem.Reduce(team, in, out, shmem.Sum); err != nil || in[0] != sum(seq) {
				return cmp.Or(err, errResult)
			}
		}
		return nil
	}
	verify := func() error {
		for i := 1; i < words; i++ {
			if in[i] != sum(i) {
				return errResult
			}
		}
		return nil
	}
	return loop{run, verify, 1}
}
