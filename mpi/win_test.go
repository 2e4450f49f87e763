package mpi_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gomca/gomca/internal/testing/jobtest/fabrics"
	"github.com/gomca/gomca/mpi"
	"github.com/gomca/gomca/mpi/mpitest"
)

var windowChecks = []check{randomEpochs, contendedWindows, passiveTarget, badAccesses, badEpochs, badWindows, sharedWindow, locatedWindow}

func TestWindows(t *testing.T) {
	for _, c := range []configuration{
		{name: "mapped"},
		{name: "without the kernel's copy", params: map[string]string{"osc_base_kernel_copy": "0"}},
		{name: "with mailboxes", params: map[string]string{"mpi_yield_when_idle": "0", "mpi_spin_time": "100us"}},
		{name: "tcp", params: map[string]string{"btl": "self,tcp"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			mpitest.Job{Ranks: 3, Params: c.params}.Run(t, func(t *testing.T, w *mpi.Comm) { runChecks(t, w, windowChecks) })
		})
	}
}

func TestWindowsUnderPlugins(t *testing.T) {
	params := map[string]string{"mca_base_placement": "plugin", "osc_base_kernel_copy": "0"}
	installPlugins(t)
	mpitest.Job{Ranks: 2, Params: params}.Run(t, func(t *testing.T, w *mpi.Comm) { runChecks(t, w, []check{randomEpochs}) })
}

func TestWindowsOnFabrics(t *testing.T) {
	for _, run := range fabrics.Runs("osc") {
		t.Run(run.String(), func(t *testing.T) {
			mpitest.Job{Ranks: 2, Env: run.Env(t)}.Run(t, func(t *testing.T, c *mpi.Comm) {
				var components []string
				eachFlavor(t, c, 1, func(w testWindow) { components = append(components, w.Component()) })
				onHeap := map[bool]string{false: "ucx", true: "direct"}[run.Relayed] // a plugin cannot reach it
				equal(t, components, []string{"ucx", onHeap, "direct"})
				runChecks(t, c, windowChecks)
			})
		})
	}
}

// Under a pml that needs no btl, frames go through its messages.
func TestWindowsOverAFabricsMessages(t *testing.T) {
	env := fabrics.Run{Fabric: fabrics.Named(t, "pml-ucx-sm")}.Env(t)
	mpitest.Job{Ranks: 2, Env: append(env, "OMPI_MCA_osc_base_kernel_copy=0")}.Run(t, func(t *testing.T, c *mpi.Comm) {
		runChecks(t, c, []check{contendedWindows, passiveTarget})
	})
}

// testWindow is a window of any flavor, with the view that reaches each rank's array.
type testWindow struct {
	mpi.Win[int64]
	local []int64
	at    []mpi.Win[int64]
}

// eachFlavor runs check on zeroed windows of n elements.
func eachFlavor(t *testing.T, c *mpi.Comm, n int, check func(w testWindow)) {
	for flavor := range 3 {
		w := testWindow{local: make([]int64, n)}
		switch flavor {
		case 0:
			w.Win = must(mpi.AllocateWin[int64](c, n))
			w.local = w.Local()
		case 1:
			w.Win = must(mpi.CreateWin(c, w.local))
		case 2:
			w.Win = must(mpi.CreateDynamicWin[int64](c))
			addresses := make([]mpi.Address, c.Size())
			ok(t, mpi.Allgather(c, []mpi.Address{must(w.Attach(w.local))}, addresses))
			for _, address := range addresses {
				w.at = append(w.at, w.At(address))
			}
		}
		if w.at == nil {
			w.at = slices.Repeat([]mpi.Win[int64]{w.Win}, c.Size())
		}
		check(w)
		ok(t, w.Free())
	}
}

// step is one access of an epoch. Every rank plans all of them alike.
type step struct {
	origin, target        int
	index                 int
	count, length, stride int // of the target's blocks
	op                    mpi.Op
	kind                  int
	values, want          []int64
}

const (
	putStep = iota
	getStep
	accumulateStep
	getAccumulateStep
	fetchStep
	swapStep
	stepKinds
)

var oracleOps = map[mpi.Op]func(old, value int64) int64{
	mpi.Sum: func(a, b int64) int64 { return a + b }, mpi.Prod: func(a, b int64) int64 { return a * b },
	mpi.Min: func(a, b int64) int64 { return min(a, b) }, mpi.Max: func(a, b int64) int64 { return max(a, b) },
	mpi.BXor: func(a, b int64) int64 { return a ^ b }, mpi.BOr: func(a, b int64) int64 { return a | b },
	mpi.Replace: func(_, b int64) int64 { return b }, mpi.NoOp: func(a, _ int64) int64 { return a },
}

var oracleOpList = []mpi.Op{mpi.Sum, mpi.Prod, mpi.Min, mpi.Max, mpi.BXor, mpi.BOr, mpi.Replace, mpi.NoOp}

// planEpoch cuts each array into parts, gives each part to one origin, and applies the
// steps to the oracle. A part takes one put, one get, or accumulations, which keep their order.
func planEpoch(random *rand.Rand, oracle [][]int64) (steps []step) {
	for target, array := range oracle {
		for begin := 0; begin < len(array); {
			room := min(1+random.IntN([]int{3, 700, 30000}[random.IntN(3)]), len(array)-begin)
			origin, first := random.IntN(len(oracle)), random.IntN(stepKinds)
			for n, kind := 0, first; n == 0 || n < 3 && first >= accumulateStep; n, kind = n+1, accumulateStep+random.IntN(4) {
				s := planStep(random, kind, room)
				s.origin, s.target, s.index = origin, target, begin
				s.apply(array)
				steps = append(steps, s)
			}
			begin += room
		}
	}
	return steps
}

func planStep(random *rand.Rand, kind, room int) step {
	s := step{kind: kind, count: 1, length: 1 + random.IntN(room), op: oracleOpList[random.IntN(len(oracleOpList))]}
	if random.IntN(2) == 0 {
		s.length = 1 + random.IntN(min(room, 5))
		s.stride = s.length + random.IntN(3)
		s.count = 1 + (room-s.length)/s.stride
	}
	switch kind {
	case putStep:
		s.op = mpi.Replace
	case getStep:
		s.op = mpi.NoOp
	case fetchStep, swapStep:
		s.count, s.length = 1, 1
	}
	for range s.count * s.length {
		s.values = append(s.values, random.Int64())
	}
	return s
}

func (s *step) apply(array []int64) {
	for i, value := range s.values {
		element := &array[s.index+i/s.length*s.stride+i%s.length]
		s.want = append(s.want, *element)
		switch {
		case s.kind != swapStep:
			*element = oracleOps[s.op](*element, value)
		case value%2 == 0:
			*element = value
		}
	}
}

// issue begins the step, and returns a function that gives what it fetched, once the epoch is over.
func (s *step) issue(t *testing.T, w mpi.Win[int64]) func() []int64 {
	got, spaced := make([]int64, len(s.values)), make([]int64, 2*len(s.values))
	everyOther := mpi.Strided(spaced, len(got), 1, 2)
	variant := uint64(s.values[0]) % 3
	if s.count > 1 {
		w = w.Strided(s.count, s.length, s.stride)
	}
	switch {
	case s.kind == putStep && variant == 0:
		for i, value := range s.values {
			spaced[2*i] = value
		}
		ok(t, w.PutView(everyOther, s.target, s.index))
		got = s.want
	case s.kind == putStep && variant == 1:
		must(w.Rput(s.values, s.target, s.index).Wait())
		clear(s.values)
		got = s.want
	case s.kind == putStep:
		ok(t, w.Put(s.values, s.target, s.index))
		got = s.want
	case s.kind == getStep && variant == 0:
		ok(t, w.GetView(everyOther, s.target, s.index))
		return func() []int64 {
			for i := range got {
				got[i] = spaced[2*i]
			}
			return got
		}
	case s.kind == getStep && variant == 1:
		must(w.Rget(got, s.target, s.index).Wait())
		got = slices.Clone(got)
	case s.kind == getStep:
		ok(t, w.Get(got, s.target, s.index))
	case s.kind == accumulateStep:
		ok(t, mpi.Accumulate(w, s.values, s.target, s.index, s.op))
		got = s.want
	case s.kind == getAccumulateStep && variant == 1:
		must(mpi.RgetAccumulate(w, s.values, got, s.target, s.index, s.op).Wait())
		got = slices.Clone(got)
	case s.kind == getAccumulateStep:
		ok(t, mpi.GetAccumulate(w, s.values, got, s.target, s.index, s.op))
	case s.kind == fetchStep:
		got[0] = must(mpi.FetchAndOp(w, s.values[0], s.target, s.index, s.op))
	default: // an odd value expects what is not there
		got[0] = must(mpi.CompareAndSwap(w, s.want[0]+s.values[0]%2, s.values[0], s.target, s.index))
	}
	return func() []int64 { return got }
}

func randomEpochs(t *testing.T, c *mpi.Comm) {
	const elements, epochs = 30000, 5
	random := rand.New(rand.NewPCG(17, 1))
	eachFlavor(t, c, elements, func(w testWindow) {
		oracle := make([][]int64, c.Size())
		for rank := range oracle {
			oracle[rank] = make([]int64, elements)
		}
		for epoch := range epochs {
			steps := slices.DeleteFunc(planEpoch(random, oracle), func(s step) bool { return s.origin != c.Rank() })
			results := make([]func() []int64, len(steps))
			inEpoch(t, c, w.Win, epoch%5, func(target int) {
				for i := range steps {
					if steps[i].target == target {
						results[i] = steps[i].issue(t, w.at[target])
					}
				}
			})
			for i, s := range steps {
				if !slices.Equal(results[i](), s.want) {
					t.Fatalf("epoch %d: a step of kind %d, %v, with %d blocks of %d, fetched wrong values", epoch, s.kind, s.op, s.count, s.length)
				}
			}
			if !slices.Equal(w.local, oracle[c.Rank()]) {
				t.Fatalf("epoch %d left wrong values", epoch)
			}
			ok(t, c.Barrier())
		}
	})
}

// inEpoch calls access for each rank, and returns once the accesses of all have taken effect.
func inEpoch(t *testing.T, c *mpi.Comm, w mpi.Win[int64], kind int, access func(target int)) {
	all := func() {
		for target := range c.Size() {
			access(target)
		}
	}
	switch kind {
	case 0:
		ok(t, w.Fence())
		all()
		ok(t, w.Fence())
	case 1:
		ok(t, w.Post(w.Group()), w.Start(w.Group()))
		all()
		ok(t, w.Complete(), w.Wait())
	case 2:
		for target := range c.Size() {
			ok(t, w.Lock(target))
			access(target)
			ok(t, w.Unlock(target))
		}
		ok(t, c.Barrier(), w.Sync())
	case 3:
		ok(t, w.LockAll())
		all()
		ok(t, w.UnlockAll(), c.Barrier(), w.Sync())
	case 4:
		for target := range c.Size() {
			ok(t, w.LockShared(target))
			access(target)
			ok(t, w.Flush(target))
		}
		ok(t, c.Barrier(), w.Sync())
		seen := slices.Clone(w.Local())
		for target := range c.Size() {
			ok(t, w.Unlock(target))
		}
		ok(t, c.Barrier())
		equal(t, slices.Equal(w.Local(), seen), true)
	}
}

// contendedWindows loses an update unless locks exclude, and accumulations of every
// length are atomic with each other.
func contendedWindows(t *testing.T, c *mpi.Comm) {
	const rounds, goroutines = 40, 2
	eachFlavor(t, c, 64, func(w testWindow) {
		counter := make([]int64, 1)
		for range rounds {
			ok(t, w.Lock(0), w.at[0].Get(counter, 0, 63), w.Flush(0))
			counter[0]++
			ok(t, w.at[0].Put(counter, 0, 63), w.Unlock(0))
		}
		ok(t, c.Barrier(), w.LockAll())
		ones := slices.Repeat([]int64{1}, 63)
		var group errgroup.Group
		for range goroutines {
			group.Go(func() (err error) {
				for i := 0; i < rounds && err == nil; i++ {
					must(mpi.FetchAndOp(w.at[0], 1, 0, 0, mpi.Sum))
					err = mpi.Accumulate(w.at[0], ones, 0, 0, mpi.Sum)
				}
				return err
			})
		}
		ok(t, group.Wait(), w.UnlockAll(), c.Barrier(), w.Sync())
		if each := int64(rounds * c.Size()); c.Rank() == 0 {
			equal(t, []int64{w.local[0], w.local[62], w.local[63]}, []int64{2 * goroutines * each, goroutines * each, each})
		}
	})
}

// passiveTarget never ends unless a target that makes no call is reached.
func passiveTarget(t *testing.T, c *mpi.Comm) {
	eachFlavor(t, c, 2, func(w testWindow) {
		if c.Rank() == 1 {
			ok(t, w.Lock(0), w.at[0].Put([]int64{7}, 0, 0), w.Flush(0), mpi.Accumulate(w.at[0], []int64{1}, 0, 1, mpi.Sum), w.Unlock(0))
		}
		for c.Rank() == 0 && peek(&w.local[1]) == 0 {
			time.Sleep(time.Millisecond)
		}
		ok(t, c.Barrier(), w.Sync())
		if c.Rank() == 0 {
			equal(t, w.local, []int64{7, 1})
		}
	})
}

// peek watches memory that this process's engine may be writing.
//
//go:norace
//go:noinline
func peek(word *int64) int64 { return *word }

func badAccesses(t *testing.T, c *mpi.Comm) {
	eachFlavor(t, c, 4, func(w testWindow) {
		rank, ones := (c.Rank()+1)%c.Size(), []int64{1, 1}
		at := w.at[rank]
		refused(t, at.Put(ones, rank, 0), mpi.ErrRMASync, "no epoch")
		ok(t, w.Fence())
		refused(t, at.Put(ones, rank, 3), mpi.ErrRMARange, fmt.Sprint("rank ", rank))
		refused(t, at.Get(ones, rank, 1<<40), mpi.ErrRMARange, "range")
		refused(t, at.Strided(2, 1, 4).Put(ones, rank, 0), mpi.ErrRMARange, "range")
		refused(t, at.Strided(3, 1, 1).Put(ones, rank, 0), mpi.ErrCount, "3 elements")
		refused(t, at.Put(ones, rank, -1), mpi.ErrDisp, "-1")
		refused(t, at.Put(ones, c.Size(), 0), mpi.ErrRank, "ranks 0 to")
		refused(t, at.PutView(mpi.ViewOf([]int32{1, 1}), rank, 0), mpi.ErrType, "4 bytes")
		refused(t, mpi.Accumulate(at, ones, rank, 3, mpi.Sum), mpi.ErrRMARange, "range")
		refused(t, mpi.Accumulate(at, ones, rank, 0, 99), mpi.ErrOp, "int64")
		refused(t, errorOf(mpi.FetchAndOp(at, 1, rank, 4, mpi.Sum)), mpi.ErrRMARange, "range")
		refused(t, errorOf(at.Rput(ones, rank, 3).Wait()), mpi.ErrRMARange, "range")
		ok(t, at.Put(ones, mpi.ProcNull, 0), at.Put(nil, rank, 4), w.Fence())
		equal(t, w.local, make([]int64, 4))
		equal(t, ones, []int64{1, 1})
	})
	w := must(mpi.AllocateWin[int64](c, 1))
	ok(t, w.LockAll())
	refused(t, w.Put([]int64{1}, 0, 1<<61), mpi.ErrRMARange, "range") // its offset wraps to 0
	ok(t, w.UnlockAll(), w.Free())
}

func badEpochs(t *testing.T, c *mpi.Comm) {
	w, me := must(mpi.AllocateWin[int64](c, 1)), c.Rank()
	for _, err := range []error{w.Unlock(0), w.UnlockAll(), w.Flush(0), w.FlushAll(), w.Complete(), w.Wait()} {
		refused(t, err, mpi.ErrRMASync, "synchronization")
	}
	ok(t, w.LockShared(me))
	for _, err := range []error{w.Lock(me), w.LockAll(), w.Fence(), w.Start(w.Group()), w.Free(), w.Put([]int64{1}, (me+1)%c.Size(), 0)} {
		refused(t, err, mpi.ErrRMASync, "lock")
	}
	ok(t, w.Unlock(me), w.Fence(), w.Put([]int64{1}, me, 0))
	refused(t, w.Lock(me), mpi.ErrRMASync, "fence")
	refused(t, w.Free(), mpi.ErrRMASync, "fence")
	ok(t, w.Fence(), w.Free())
	for _, dead := range []mpi.Win[int64]{w, {}} {
		for _, err := range []error{dead.Put([]int64{1}, 0, 0), dead.Fence(), dead.Flush(0), dead.Free(), errorOf(mpi.FetchAndOp(dead, 1, 0, 0, mpi.Sum))} {
			refused(t, err, mpi.ErrWin, "invalid window")
		}
	}
}

func badWindows(t *testing.T, c *mpi.Comm) {
	refused(t, errorOf(mpi.AllocateWin[int](c, c.Rank()-1)), mpi.ErrCount, "-1 elements")
	refused(t, errorOf(mpi.CreateWin(c, []string{""})), mpi.ErrType, "pointer")
	if err := errorOf(mpi.AllocateWin[byte](c, c.Rank()<<50)); err == nil {
		t.Error("a petabyte was allocated")
	}
	w, buf := must(mpi.CreateDynamicWin[int32](c)), make([]int32, 8)
	at := must(w.Attach(buf[2:6]))
	refused(t, errorOf(w.Attach(buf[:3])), mpi.ErrRMAAttach, "overlaps")
	refused(t, errorOf(w.Attach(buf)), mpi.ErrRMAAttach, "overlaps")
	must(w.Attach(buf[6:]))
	across := make([]mpi.Address, c.Size())
	next := (c.Rank() + 1) % c.Size()
	ok(t, mpi.Allgather(c, []mpi.Address{at}, across), w.Fence(), w.At(across[next]).Put([]int32{1, 2}, next, 3), w.Fence())
	equal(t, buf[5:7], []int32{1, 2}) // one in each block
	ok(t, w.Detach(at), w.Lock(c.Rank()))
	refused(t, w.At(at).Put([]int32{1}, c.Rank(), 0), mpi.ErrRMARange, "has not attached")
	ok(t, w.Unlock(c.Rank()), w.Free())
	w = must(mpi.CreateWin(c, buf))
	refused(t, errorOf(w.Attach(buf)), mpi.ErrRMAFlavor, "dynamic")
	ok(t, w.Free())
}

func sharedWindow(t *testing.T, c *mpi.Comm) {
	w := must(mpi.AllocateSharedWin[int](c, c.Rank()))
	for i := range w.Local() {
		w.Local()[i] = c.Rank()
	}
	ok(t, w.Fence())
	for rank := 1; rank < c.Size(); rank++ {
		equal(t, must(w.Shared(rank)), slices.Repeat([]int{rank}, rank))
	}
	ok(t, w.Free())
}

func locatedWindow(t *testing.T, c *mpi.Comm) {
	w := must(mpi.CreateWin(c, make([]mpi.Loc[float32], 1)))
	mine := []mpi.Loc[float32]{{Value: float32(min(c.Rank(), 1)), Index: c.Rank()}}
	ok(t, w.Fence(), mpi.AccumulateLoc(w, mine, nil, 0, 0, mpi.MaxLoc[float32]()), w.Fence())
	if c.Rank() == 0 {
		equal(t, w.Local()[0], mpi.Loc[float32]{Value: 1, Index: 1})
	}
	ok(t, w.Free())
}

func TestShortAccessesDoNotAllocate(t *testing.T) {
	mpitest.Job{Ranks: 2}.Run(t, func(t *testing.T, c *mpi.Comm) {
		w, one, other := must(mpi.AllocateWin[int64](c, 1)), []int64{1}, 1-c.Rank()
		ok(t, w.LockAll())
		equal(t, testing.AllocsPerRun(100, func() {
			must(mpi.FetchAndOp(w, 1, other, 0, mpi.Max))
			must(mpi.CompareAndSwap(w, 1, 2, other, 0))
			ok(t, w.Put(one, other, 0), w.Get(one, other, 0), mpi.Accumulate(w, one, other, 0, mpi.Sum), w.Flush(other))
		}), 0)
		ok(t, w.UnlockAll(), w.Free())
	})
}
