package mpi_test

import (
	"math"
	"math/rand/v2"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"testing"
	"time"

	"github.com/gomca/gomca/mpi"
	"github.com/gomca/gomca/mpi/mpitest"
)

// Package coll holds every algorithm to an oracle. These checks cover what this
// package adds, and each transport.
var (
	_ = everywhere(2, largeCollectives, streamsOfCollectives, collectivesAdvanceAlone, ringOfTwo)
	_ = everywhere(5, movingCollectives, reducingCollectives, funcCollectives, largeCollectives, sameBits,
		viewCollectives, persistentCollectives, neighborCollectives, interCollectives, badCollectives)
)

func series(n int, f func(i int) int) []int {
	s := make([]int, n)
	for i := range s {
		s[i] = f(i)
	}
	return s
}

func movingCollectives(t *testing.T, w *mpi.Comm) {
	me, all, got := w.Rank(), []int{0, 1, 2, 3, 4}, make([]int, 5)
	one := []int{me}
	ok(t, mpi.Bcast(w, one, 3), mpi.Bcast[int](w, nil, 0))
	equal(t, one, []int{3})
	ok(t, mpi.Scatter(w, all, one, 1), mpi.Allgather(w, one, got))
	equal(t, got, all)
	ok(t, mpi.Alltoall(w, series(5, func(to int) int { return 10*me + to }), got))
	equal(t, got, series(5, func(from int) int { return 10*from + me }))

	// Rank i has i elements.
	mine, stairs, back := slices.Repeat(one, me), make([]int, 10), make([]int, me)
	ok(t, mpi.Gatherv(w, mine, stairs, all, []int{0, 9, 7, 4, 0}, 2), mpi.Scatterv(w, stairs, all, []int{0, 9, 7, 4, 0}, back, 2))
	equal(t, back, mine)
	ok(t, mpi.Allgatherv(w, mine, stairs, all, nil))
	equal(t, stairs, []int{1, 2, 2, 3, 3, 3, 4, 4, 4, 4})
	ours := make([]int, 5*me)
	ok(t, mpi.Alltoallv(w, stairs, all, nil, ours, slices.Repeat(one, 5), nil))
	equal(t, ours, slices.Repeat(one, 5*me))
	clear(got)
	if me == 4 {
		ok(t, mpi.Gather(w, one, got, 4))
		equal(t, got, all)
	} else {
		ok(t, mpi.Gather(w, one, nil, 4))
	}
}

func reducingCollectives(t *testing.T, w *mpi.Comm) {
	type score int16
	me := w.Rank()
	for op, want := range []score{
		mpi.Sum: 15, mpi.Prod: 120, mpi.Min: 1, mpi.Max: 5, mpi.LAnd: 1, mpi.LOr: 1, mpi.LXor: 1, mpi.BAnd: 0, mpi.BOr: 7, mpi.BXor: 1,
	}[1:] {
		x := []score{score(me + 1)}
		ok(t, mpi.Allreduce(w, x, x, mpi.Op(op+1)))
		equal(t, x[0], want)
	}
	z := []complex64{1i}
	ok(t, mpi.Reduce(w, z, z, mpi.Prod, 1))
	equal(t, z[0], 1i)

	all, got := []int{0, 1, 2, 3, 4}, []int{-1}
	ok(t, mpi.Exscan(w, all[me:me+1], got, mpi.Max))
	equal(t, got[0], me-1)
	ok(t, mpi.Scan(w, []int{2}, got, mpi.Sum))
	equal(t, got[0], 2*me+2)
	ok(t, mpi.ReduceScatterBlock(w, all, got, mpi.Sum))
	equal(t, got[0], 5*me)
	got = make([]int, me)
	ok(t, mpi.ReduceScatter(w, []int{1, 2, 2, 3, 3, 3, 4, 4, 4, 4}, got, all, mpi.Sum))
	equal(t, got, slices.Repeat([]int{5 * me}, me))
}

func funcCollectives(t *testing.T, w *mpi.Comm) {
	type digits struct{ value, scale int }
	join := mpi.NewFunc(func(a, b digits) digits { return digits{a.value*b.scale + b.value, a.scale * b.scale} }, false)
	x := []digits{{w.Rank() + 1, 10}}
	ok(t, mpi.AllreduceFunc(w, x, x, join))
	equal(t, x[0].value, 12345)

	mine, got := []mpi.Loc[float32]{{Value: float32((w.Rank() + 1) % 3), Index: w.Rank()}}, make([]mpi.Loc[float32], 2)
	ok(t, mpi.AllreduceFunc(w, mine, got[:1], mpi.MinLoc[float32]()), mpi.AllreduceFunc(w, mine, got[1:], mpi.MaxLoc[float32]()))
	equal(t, got, []mpi.Loc[float32]{{Value: 0, Index: 2}, {Value: 2, Index: 1}})
}

// largeCollectives pass several laps of shared memory, and the eager limits.
func largeCollectives(t *testing.T, w *mpi.Comm) {
	me, n, each := w.Rank(), w.Size(), 40_001
	x, got := series(n*each, func(i int) int { return i*n + me }), make([]int, n*each)
	check := func(f func(i int) int) {
		t.Helper()
		if !slices.Equal(got, series(len(got), f)) {
			t.Fatal("wrong result")
		}
	}
	ok(t, mpi.Allreduce(w, x, got, mpi.Max))
	check(func(i int) int { return i*n + n - 1 })
	ok(t, mpi.Alltoall(w, x, got))
	check(func(i int) int { return (me*each+i%each)*n + i/each })
	ok(t, mpi.Allgather(w, x[:each], got))
	check(func(i int) int { return i%each*n + i/each })
	copy(got, x)
	ok(t, mpi.Bcast(w, got, 1), mpi.Allreduce(w, got, got, mpi.Sum))
	check(func(i int) int { return (i*n + 1) * n })
}

// streamsOfCollectives let one rank run as far ahead as it can.
func streamsOfCollectives(t *testing.T, w *mpi.Comm) {
	for i := range 900 {
		x := slices.Repeat([]int{i * (1 - w.Rank())}, []int{1, 30, 300}[i%3])
		if i%200 == 0 && w.Rank() == 1 {
			time.Sleep(time.Millisecond)
		}
		if i < 600 || i%5 == 0 {
			ok(t, mpi.Bcast(w, x, 0))
		} else {
			ok(t, mpi.Allreduce(w, x, x, mpi.Sum))
		}
		equal(t, [2]int{x[0], x[len(x)-1]}, [2]int{i, i})
	}
}

func sameBits(t *testing.T, w *mpi.Comm) {
	random := rand.New(rand.NewPCG(uint64(w.Rank()), 0))
	for _, n := range []int{3, 700, 20_001} {
		x, first, again := make([]float64, n), make([]float64, n), make([]float64, n)
		for i := range x {
			x[i] = random.NormFloat64() * math.Pow(10, float64(random.IntN(20)))
		}
		ok(t, mpi.Allreduce(w, x, first, mpi.Sum))
		for late := range w.Size() {
			if w.Rank() == late {
				time.Sleep(200 * time.Microsecond)
			}
			ok(t, errorOf(mpi.Iallreduce(w, x, again, mpi.Sum).Wait()), mpi.Bcast(w, again, late))
			equal(t, slices.Equal(again, first), true)
		}
	}
}

func viewCollectives(t *testing.T, w *mpi.Comm) {
	me := w.Rank()
	grid, columns := series(10, func(i int) int { return 100*me + i }), make([]mpi.View, 5)
	for i := range columns {
		columns[i] = mpi.Strided(grid[i:], 2, 1, 5)
	}
	ok(t, mpi.Alltoallw(w, columns, columns))
	equal(t, grid, series(10, func(i int) int { return 100*(i%5) + i/5*5 + me }))
	pair := make([]int, 2)
	if me == 2 {
		ok(t, mpi.BcastView(w, columns[1], 2))
	} else {
		ok(t, mpi.Bcast(w, pair, 2))
		equal(t, pair, []int{102, 107})
	}
}

// persistentCollectives start in an order that differs between ranks, and outlive
// their communicator.
func persistentCollectives(t *testing.T, w *mpi.Comm) {
	c, x, sum, root := must(w.Dup()), make([]int, 1), make([]int, 1), make([]int, 1)
	all := []*mpi.Persistent{must(mpi.AllreduceInit(c, x, sum, mpi.Sum)), must(mpi.BcastInit(c, root, 0)), must(c.BarrierInit())}
	ok(t, c.Free())
	for i := range 4 {
		x[0], root[0] = i, i+w.Rank()
		var requests []mpi.Request
		for j := range all {
			requests = append(requests, all[(j+w.Rank())%3].Start())
		}
		ok(t, mpi.WaitAll(requests...))
		equal(t, [2]int{sum[0], root[0]}, [2]int{5 * i, i})
	}
	ok(t, all[0].Free(), all[1].Free(), all[2].Free())
}

// collectivesAdvanceAlone has rank 0 stay out of the library until rank 1 is done.
func collectivesAdvanceAlone(t *testing.T, w *mpi.Comm) {
	path := []byte(t.TempDir() + "/done")
	length := []int{len(path)}
	ok(t, mpi.Bcast(w, length, 0))
	path = slices.Grow(path, length[0])[:length[0]]
	ok(t, mpi.Bcast(w, path, 0))
	x := slices.Repeat([]int{1}, 200_000)
	request := mpi.Iallreduce(w, x, x, mpi.Sum)
	for deadline := time.Now().Add(time.Minute); w.Rank() == 0 && errorOf(os.Stat(string(path))) != nil; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the collective waits for this rank to call")
		}
	}
	ok(t, errorOf(request.Wait()))
	if w.Rank() == 1 {
		ok(t, os.WriteFile(string(path), nil, 0o600))
	}
	equal(t, x[len(x)-1], 2)
}

func neighborCollectives(t *testing.T, w *mpi.Comm) {
	me, line := w.Rank(), must(w.CartCreate([]int{5}, []bool{false}))
	got := []int{-1, 5}
	ok(t, mpi.NeighborAllgather(line, []int{me}, got))
	equal(t, got, []int{me - 1, me + 1})
	ok(t, mpi.NeighborAllgatherv(line, []int{me}, got, []int{1, 1}, []int{1, 0}))
	if me%4 != 0 {
		equal(t, got, []int{me + 1, me - 1})
	}

	// Each rank sends twice to the next, and the messages keep their order.
	next, prev := (me+1)%5, (me+4)%5
	ring := must(w.DistGraphCreateAdjacent([]int{prev, prev}, nil, []int{next, next}, nil))
	three := make([]int, 3)
	ok(t, mpi.NeighborAlltoallv(ring, []int{me, 7, 8}, []int{1, 2}, nil, three, []int{1, 2}, []int{2, 0}))
	equal(t, three, []int{7, 8, prev})
	flag := []bool{false}
	ok(t, mpi.NeighborAlltoallw(ring, []mpi.View{mpi.ViewOf([]bool{true}), {}}, []mpi.View{mpi.ViewOf(flag), {}}))
	equal(t, flag[0], true)
	ok(t, line.Free(), ring.Free())
}

// ringOfTwo has one rank as both neighbours, and in a dimension of one, itself.
func ringOfTwo(t *testing.T, w *mpi.Comm) {
	torus, me, other := must(w.CartCreate([]int{2, 1}, []bool{true, true})), 10*w.Rank(), 10-10*w.Rank()
	x := []int{me, me + 1, me + 2, me + 3}
	ok(t, mpi.NeighborAlltoall(torus, x, x), torus.Free())
	equal(t, x, []int{other + 1, other, me + 3, me + 2})
}

func interCollectives(t *testing.T, w *mpi.Comm) {
	side := w.Rank() % 2
	half := must(w.Split(side, 0))
	inter := must(half.IntercommCreate(0, w, 1-side, 0))
	sum := make([]int, 1)
	ok(t, inter.Barrier(), mpi.Allreduce(inter, []int{w.Rank()}, sum, mpi.Sum))
	equal(t, sum[0], []int{4, 6}[side])
	x := []int{w.Rank()}
	root := []int{mpi.ProcNull, 1, mpi.Root, 1, mpi.ProcNull}[w.Rank()]
	ok(t, mpi.Bcast(inter, x, root))
	equal(t, x[0], []int{0, 2, 2, 2, 4}[w.Rank()])
	if _, err := mpi.BcastValue(inter, make(chan int), root); root != mpi.ProcNull {
		refused(t, err, mpi.ErrType, "")
	}
	ok(t, mpi.Allgather(inter, x, make([]int, inter.RemoteSize()))) // the ranks are still in step
	refused(t, mpi.Scan(inter, x, x, mpi.Sum), mpi.ErrComm, "intracommunicator")
	refused(t, mpi.Bcast(inter, x, 3), mpi.ErrRoot, "other group")
	ok(t, inter.Free(), half.Free())
}

func badCollectives(t *testing.T, w *mpi.Comm) {
	one, five, ones := make([]int, 1), make([]int, 5), []int{1, 1, 1, 1, 1}
	freed := must(w.Dup())
	ok(t, freed.Barrier(), freed.Free())
	refused(t, freed.Barrier(), mpi.ErrComm, "freed")
	refused(t, errorOf(freed.BarrierInit()), mpi.ErrComm, "freed")
	refused(t, mpi.Allreduce(nil, one, one, mpi.Sum), mpi.ErrComm, "nil")
	refused(t, errorOf(mpi.Ibcast(w, one, -1).Wait()), mpi.ErrRoot, "root -1")
	refused(t, mpi.Reduce(w, one, one, mpi.Sum, 5), mpi.ErrRoot, "root 5")
	refused(t, mpi.Bcast(w, []string{"x"}, 0), mpi.ErrType, "string")
	refused(t, mpi.Allreduce(w, []float64{1}, []float64{1}, mpi.BXor), mpi.ErrOp, "BXor does not apply to float64")
	refused(t, mpi.Scan(w, one, one, 0), mpi.ErrOp, "Op(0)")
	refused(t, mpi.Scan(w, one, one, mpi.BXor+1), mpi.ErrOp, "does not apply")
	refused(t, mpi.AllreduceFunc(w, one, one, mpi.NewFunc[int](nil, true)), mpi.ErrOp, "no function")
	refused(t, mpi.Allreduce(w, five, one, mpi.Sum), mpi.ErrCount, "send has 40 bytes and recv has 8")
	refused(t, mpi.Allgather(w, five, five), mpi.ErrCount, "own block")
	refused(t, mpi.Alltoall(w, make([][5]byte, 2), make([][5]byte, 2)), mpi.ErrCount, "no 5 equal blocks")
	refused(t, mpi.Allgatherv(w, one, five, ones[:4], nil), mpi.ErrCount, "4 counts for 5 ranks")
	refused(t, mpi.Allgatherv(w, one, five, ones, []int{0, 1, 2, 3, math.MaxInt}), mpi.ErrCount, "block 4 of recv")
	refused(t, mpi.Alltoallv(w, five, []int{1, -1, 1, 1, 1}, nil, five, ones, nil), mpi.ErrCount, "block 1 of send")
	refused(t, mpi.ReduceScatter(w, five, one, []int{1, 1, 1, 1, 0}, mpi.Sum), mpi.ErrCount, "add up to 4")
	refused(t, mpi.Alltoallw(w, []mpi.View{mpi.ViewOf([]*int{})}, nil), mpi.ErrType, "send[0]")
	refused(t, mpi.NeighborAlltoall(w, one, one), mpi.ErrTopology, "no neighbours")

	// Faults of one rank alone.
	if err := mpi.Gather(w, make([]int, 20_000), five, 0); w.Rank() == 0 {
		refused(t, err, mpi.ErrCount, "own block")
	}
	if err := mpi.Bcast(w, five[:2-w.Rank()/4], 0); w.Rank() == 4 {
		refused(t, err, mpi.ErrTruncate, "rank 0 gave 16 bytes where this rank expected 8")
	}
	if mpi.Allreduce(w, five[:1+w.Rank()/4], five[:1+w.Rank()/4], mpi.Sum) == nil {
		t.Error("an Allreduce of different lengths gave no error")
	}
	ok(t, mpi.Allreduce(w, ones, five, mpi.Sum))
	equal(t, five, []int{5, 5, 5, 5, 5})
}

func TestCollectivesCostNoAllocation(t *testing.T) {
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("under the race detector a sync.Pool drops what it is given")
	}
	for _, shared := range []string{"true", "false"} {
		mpitest.Job{Ranks: 3, Params: map[string]string{"coll_sm_enable": shared}}.Run(t, func(t *testing.T, w *mpi.Comm) {
			for _, n := range []int{1, 5000} {
				const rounds = 60
				x, y, counts := make([]int, 3*n), make([]int, 3*n), []int{n, n, n}
				views := []mpi.View{mpi.ViewOf(x[:n]), mpi.ViewOf(x[n : 2*n]), mpi.ViewOf(x[2*n:])}
				scan := must(mpi.ScanInit(w, x, y, mpi.Sum))
				var before, after runtime.MemStats
				for round := range 2 * rounds {
					if round == rounds {
						runtime.ReadMemStats(&before)
					}
					ok(t, mpi.Allreduce(w, x, x, mpi.Sum), mpi.Allgatherv(w, x[:n], y, counts, nil), mpi.Alltoallw(w, views, views),
						errorOf(scan.Start().Wait()), errorOf(mpi.Ibcast(w, x, round%3).Wait()))
				}
				// The runtime's own threads allocate now and then.
				runtime.ReadMemStats(&after)
				if after.Mallocs-before.Mallocs >= rounds {
					t.Errorf("%d elements: %d allocations in %d rounds", n, after.Mallocs-before.Mallocs, rounds)
				}
			}
		})
	}
}

func TestBroadcastsOfGigabytes(t *testing.T) {
	if !*huge {
		t.Skip("it needs -huge, and 5 GB of memory")
	}
	for _, shared := range []string{"true", "false"} {
		mpitest.Job{Ranks: 2, Params: map[string]string{"coll_sm_enable": shared}}.Run(t, func(t *testing.T, w *mpi.Comm) {
			buf := make([]byte, 1<<32+1) // the root's pages stay untouched, apart from the marks
			for round, size := range []int{1 << 31, len(buf)} {
				marks := []int{0, 1<<31 - 1, size / 3, size - 1}
				for _, at := range marks {
					buf[at] = byte((1 - w.Rank()) * (round + 1))
				}
				ok(t, mpi.Bcast(w, buf[:size], 0))
				for _, at := range marks {
					equal(t, buf[at], byte(round+1))
				}
			}
		})
	}
}
