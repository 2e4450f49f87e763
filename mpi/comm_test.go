package mpi_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/gomca/gomca/mpi"
	"github.com/gomca/gomca/mpi/mpitest"
)

var _ = everywhere(5, checkSplit, checkSplitType, checkCreate, checkDupsAreSeparate, checkConcurrentCreation,
	checkIntercomm, checkBadCreations, checkFreedAndNilComms)

// members gives the ranks in w of a group's members.
func members(g *mpi.Group, w *mpi.Comm) []int {
	return must(g.TranslateRanks(upTo(g.Size()), w.Group()))
}

func upTo(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

// hasMembers holds c to being those ranks of w, by its group and by real messages.
func hasMembers(t *testing.T, c, w *mpi.Comm, want []int) {
	t.Helper()
	if !slices.Contains(want, w.Rank()) {
		equal(t, c, nil)
		return
	}
	equal(t, members(c.Group(), w), want)
	equal(t, want[c.Rank()], w.Rank())
	reaches(t, c, w, want)
}

func reaches(t *testing.T, c, w *mpi.Comm, peers []int) {
	t.Helper()
	var sends []mpi.Request
	for rank := range peers {
		sends = append(sends, mpi.Isend(c, []int{w.Rank()}, rank, 0))
	}
	got, sender := make([]int, len(peers)), []int{0}
	for range peers {
		status := must(mpi.Recv(c, sender, mpi.AnySource, 0))
		got[status.Source] = sender[0]
	}
	ok(t, mpi.WaitAll(sends...))
	equal(t, got, peers)
}

func checkSplit(t *testing.T, w *mpi.Comm) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 10 {
		shuffled := rng.Perm(w.Size())
		parent := must(w.Split(0, slices.Index(shuffled, w.Rank())))
		colors, keys := make([]int, w.Size()), make([]int, w.Size())
		for rank := range colors {
			colors[rank], keys[rank] = []int{mpi.Undefined, 0, 7, 1 << 40}[rng.IntN(4)], rng.IntN(3)-1
		}
		color := colors[w.Rank()]
		want := slices.DeleteFunc(shuffled, func(rank int) bool { return colors[rank] != color || color == mpi.Undefined })
		slices.SortStableFunc(want, func(a, b int) int { return cmp.Compare(keys[a], keys[b]) })
		hasMembers(t, must(parent.Split(color, keys[w.Rank()])), w, want)
		ok(t, parent.Free())
	}
}

func checkSplitType(t *testing.T, w *mpi.Comm) {
	kind := mpi.TypeShared
	if w.Rank() == 1 {
		kind = mpi.Undefined
	}
	hasMembers(t, must(w.SplitType(kind, -w.Rank())), w, []int{4, 3, 2, 0})
	hasMembers(t, w.Self(), w, []int{w.Rank()})
}

func checkCreate(t *testing.T, w *mpi.Comm) {
	want := [][]int{{4, 0, 2}, {3, 1}}[w.Rank()%2]
	part := must(w.Group().Incl(want...))
	hasMembers(t, must(w.Create(part)), w, want)
	hasMembers(t, must(w.Create(must(w.Group().Incl(3, 2)))), w, []int{3, 2})
	hasMembers(t, must(w.Create(mpi.EmptyGroup())), w, nil)
	if w.Rank()%2 == 0 {
		hasMembers(t, must(w.CreateGroup(part, 5)), w, want)
	}
	hasMembers(t, must(w.Dup()), w, upTo(5)) // the ranks have by now used different contexts

	equal(t, must(w.Compare(w)), mpi.Identical)
	equal(t, must(w.Compare(must(w.Dup()))), mpi.Congruent)
	equal(t, must(w.Compare(must(w.Split(0, -w.Rank())))), mpi.Similar)
	equal(t, must(w.Compare(w.Self())), mpi.Unequal)
}

func checkDupsAreSeparate(t *testing.T, w *mpi.Comm) {
	first, firstMade := w.Idup()
	second, secondMade := w.Idup()
	comms := []*mpi.Comm{w, must(w.Dup()), first, second}
	ok(t, mpi.WaitAll(secondMade, firstMade))
	got := make([]int, len(comms))
	var requests []mpi.Request
	for i, c := range slices.Backward(comms) {
		requests = append(requests, mpi.Irecv(c, got[i:i+1], mpi.AnySource, mpi.AnyTag))
	}
	for i, c := range comms {
		requests = append(requests, mpi.Isend(c, []int{i}, (w.Rank()+1)%w.Size(), 0))
	}
	ok(t, first.Free(), mpi.WaitAll(requests...))
	equal(t, got, upTo(len(comms)))
}

func checkConcurrentCreation(t *testing.T, w *mpi.Comm) {
	var group sync.WaitGroup
	for id := range 6 {
		parent := must(w.Split(0, (w.Rank()+id)%w.Size()))
		group.Go(func() {
			for range 3 {
				c, got := must(parent.Dup()), []int{-1}
				err := mpi.WaitAll(mpi.Irecv(c, got, mpi.AnySource, 0), mpi.Isend(c, []int{id}, (c.Rank()+1)%c.Size(), 0))
				if err != nil || got[0] != id {
					t.Errorf("goroutine %d got %v, %v", id, got, err)
				}
			}
		})
	}
	group.Wait()
}

func checkIntercomm(t *testing.T, w *mpi.Comm) {
	sides, side := [][]int{{4, 2, 0}, {3, 1}}, w.Rank()%2
	mine, theirs := sides[side], sides[1-side]
	local := must(w.Split(side, -w.Rank()))
	inter := must(local.IntercommCreate(1, w, theirs[1], 9))
	joins := func(c *mpi.Comm, mine, theirs []int) {
		t.Helper()
		equal(t, []int{c.Rank(), c.Size(), c.RemoteSize()}, []int{slices.Index(mine, w.Rank()), len(mine), len(theirs)})
		equal(t, [][]int{members(c.Group(), w), members(c.RemoteGroup(), w)}, [][]int{mine, theirs})
		reaches(t, c, w, theirs)
	}
	joins(inter, mine, theirs)
	joins(must(inter.Dup()), mine, theirs)
	equal(t, []bool{inter.IsInter(), local.IsInter()}, []bool{true, false})
	hasMembers(t, must(inter.Merge(side == 0)), w, []int{3, 1, 4, 2, 0})
	hasMembers(t, must(inter.Merge(side == 1)), w, []int{4, 2, 0, 3, 1})
	merged := must(inter.Merge(true))
	hasMembers(t, merged, w, members(merged.Group(), w))

	pair, created := must(inter.Split(inter.Rank(), 0)), must(inter.Create(must(inter.Group().Incl(1, 0))))
	if rank := inter.Rank(); rank < 2 {
		joins(pair, mine[rank:rank+1], theirs[rank:rank+1])
		joins(created, []int{mine[1], mine[0]}, []int{theirs[1], theirs[0]})
	} else {
		equal(t, []*mpi.Comm{pair, created}, []*mpi.Comm{nil, nil})
	}

	refused(t, errorOf(local.Merge(false)), mpi.ErrComm, "needs an intercommunicator")
	refused(t, errorOf(inter.CartCreate([]int{1}, nil)), mpi.ErrComm, "needs an intracommunicator")
	refused(t, errorOf(w.IntercommCreate(5, w, 0, 0)), mpi.ErrRank, "rank 5")
	leader := 1
	if w.Rank() == 0 {
		leader = 9
	}
	refusedOn(t, w.Rank() == 0, errorOf(local.IntercommCreate(leader, w, theirs[1], 9)), mpi.ErrRank, "rank 9")
}

// refusedOn holds a collective call to failing everywhere, and to giving the cause where that lies.
func refusedOn(t *testing.T, culprit bool, err, class error, cause string) {
	t.Helper()
	if !culprit {
		class, cause = mpi.ErrArg, "the call failed on rank"
	}
	refused(t, err, class, cause)
}

func checkBadCreations(t *testing.T, w *mpi.Comm) {
	culprit, color, kind, group := w.Rank() == 3, 0, mpi.TypeShared, w.Group()
	if culprit {
		color, kind, group = -5, 77, nil
	}
	refusedOn(t, culprit, errorOf(w.Split(color, 0)), mpi.ErrArg, "color is -5")
	refusedOn(t, culprit, errorOf(w.SplitType(kind, 0)), mpi.ErrArg, "type is 77")
	refusedOn(t, culprit, errorOf(w.Create(group)), mpi.ErrGroup, "nil")
	refused(t, errorOf(w.Self().Create(w.Group())), mpi.ErrGroup, "which the communicator lacks")
	refused(t, errorOf(w.Create(must(w.Group().Incl(w.Rank(), (w.Rank()+1)%5)))), mpi.ErrGroup, "the same group")
	refused(t, errorOf(w.CreateGroup(w.Group(), -3)), mpi.ErrTag, "-3")
	hasMembers(t, must(w.Dup()), w, upTo(5))
}

func checkFreedAndNilComms(t *testing.T, w *mpi.Comm) {
	freed := must(w.Dup())
	ok(t, freed.Free())
	for c, cause := range map[*mpi.Comm]string{freed: "freed", nil: "nil", new(mpi.Comm): "nil"} {
		_, idup := c.Idup()
		for _, err := range []error{
			c.Free(), mpi.Send(c, []int{1}, 0, 0), errorOf(mpi.Recv(c, []int{1}, 0, 0)), errorOf(c.Dup()), errorOf(idup.Wait()),
			errorOf(c.Split(0, 0)), errorOf(c.Split(-1, 0)), errorOf(c.SplitType(mpi.TypeShared, 0)), errorOf(c.Create(w.Group())),
			errorOf(c.CreateGroup(w.Group(), 0)), errorOf(c.IntercommCreate(0, w, 0, 0)), errorOf(c.Merge(true)),
			errorOf(c.Compare(w)), errorOf(c.CartCreate(nil, nil)), errorOf(c.CartSub()), errorOf(c.CartCoords(0)),
			errorOf(c.GraphCreate(nil)), errorOf(c.DistGraphCreate(nil)), errorOf(c.DistGraphCreateAdjacent(nil, nil, nil, nil)),
		} {
			refused(t, err, mpi.ErrComm, cause)
		}
		equal(t, []*mpi.Group{c.Group(), c.RemoteGroup()}, []*mpi.Group{nil, nil})
	}
	var null *mpi.Comm
	equal(t, []int{null.Rank(), null.Size(), null.RemoteSize()}, []int{mpi.Undefined, 0, 0})
	refused(t, w.Self().Free(), mpi.ErrComm, "predefined")
}

func TestGroups(t *testing.T) {
	mpitest.Run(t, 5, func(t *testing.T, w *mpi.Comm) {
		all := w.Group()
		a, b := must(all.Incl(4, 1, 2)), must(all.Excl(1, 3))
		for group, want := range map[*mpi.Group][]int{
			a: {4, 1, 2}, b: {0, 2, 4}, must(a.Union(b)): {4, 1, 2, 0}, must(a.Intersection(b)): {4, 2}, must(a.Difference(b)): {1},
			must(mpi.EmptyGroup().Union(a)): {4, 1, 2}, must(all.Incl()): {},
			must(all.RangeIncl(mpi.Range{First: 4, Last: -1, Stride: -2}, mpi.Range{First: 1, Last: 1, Stride: 9})): {4, 2, 0, 1},
			must(all.RangeExcl(mpi.Range{First: 0, Last: 4, Stride: 3})):                                            {1, 2, 4},
		} {
			equal(t, members(group, w), want)
			rank := slices.Index(want, w.Rank())
			if rank < 0 {
				rank = mpi.Undefined
			}
			equal(t, group.Rank(), rank)
		}
		equal(t, must(a.TranslateRanks([]int{0, 1, mpi.ProcNull}, b)), []int{2, mpi.Undefined, mpi.ProcNull})
		equal(t, must(b.Compare(must(all.Incl(0, 2, 4)))), mpi.Identical)
		equal(t, must(b.Compare(must(all.Incl(4, 2, 0)))), mpi.Similar)
		equal(t, must(b.Compare(a)), mpi.Unequal)

		refused(t, errorOf(all.Incl(1, 1)), mpi.ErrRank, "twice")
		refused(t, errorOf(all.Excl(5)), mpi.ErrRank, "rank 5")
		refused(t, errorOf(all.RangeIncl(mpi.Range{Last: 3})), mpi.ErrArg, "stride of 0")
		refused(t, errorOf(all.RangeIncl(mpi.Range{Last: 1 << 60, Stride: 1})), mpi.ErrRank, "rank 5")
		ok(t, a.Free())
		for _, err := range []error{a.Free(), errorOf(a.Incl()), errorOf(b.Union(a)), errorOf(b.Compare(nil))} {
			refused(t, err, mpi.ErrGroup, "freed")
		}
	})
}

// A context is used again only after every other has been.
func TestContextsAreReusedSafely(t *testing.T) {
	mpitest.Run(t, 1, func(t *testing.T, w *mpi.Comm) {
		littered, listening := must(w.Dup()), must(w.Dup())
		old := mpi.Irecv(listening, []int{0}, mpi.AnySource, mpi.AnyTag)
		ok(t, mpi.Send(littered, []int{-1}, 0, 0), littered.Free(), listening.Free())
		var all []*mpi.Comm
		c, err := w.Dup()
		for got := []int{0}; err == nil; c, err = w.Dup() {
			all = append(all, c)
			must(mpi.Sendrecv(c, []int{len(all)}, 0, 0, got, 0, 0))
			equal(t, got[0], len(all))
		}
		refused(t, err, mpi.ErrTooMany, "free some")
		equal(t, len(all) > 16_000, true)
		pending(t, old)
		ok(t, old.Cancel(), mpi.WaitAll(old), errorOf(w.Dup()), all[100].Free(), errorOf(w.Dup()))
	})
}

func TestInitNests(t *testing.T) {
	mpitest.Run(t, 1, func(t *testing.T, w *mpi.Comm) {
		again := must(mpi.Init())
		equal(t, again, w)
		ok(t, mpi.Finalize(), w.Barrier()) // the first Init still holds
	})
	refused(t, mpi.Finalize(), mpi.ErrComm, "Init has not been called")
}

// Over tcp, these ranks reach Finalize while they are still dialling each other.
func TestFinalizeWithTransfersPending(t *testing.T) {
	installPlugins(t)
	for _, placement := range []string{"linked", "auto", "plugin"} {
		t.Run(placement, func(t *testing.T) {
			job := mpitest.Job{Ranks: 5, Params: map[string]string{"btl": "self,tcp", "mca_base_placement": placement}}
			job.Run(t, func(t *testing.T, w *mpi.Comm) {
				ok(t, mpi.BufferAttach(mpi.BufferAutomatic))
				for peer := range w.Size() {
					ok(t, mpi.Bsend(w, make([]byte, 1<<20), peer, 0), mpi.Irecv(w, make([]byte, 1<<20), peer, 0).Free())
				}
			})
		})
	}
}

func TestCallsAfterFinalize(t *testing.T) {
	var afterwards func()
	t.Cleanup(func() { // in the rank, this follows mpitest's Finalize
		if afterwards != nil {
			afterwards()
		}
	})
	mpitest.Run(t, 1, func(t *testing.T, w *mpi.Comm) {
		buf := []int{0}
		ok(t, mpi.Send(w, buf, 0, 1))
		message, _, err := mpi.Mprobe[int](w, 0, 1)
		ok(t, err)
		forgotten, send := []mpi.Request{mpi.Irecv(w, buf, 0, 0)}, must(mpi.SendInit(w, buf, 0, 0))
		afterwards = func() {
			_, _, tested := forgotten[0].Test()
			_, idup := w.Idup()
			for _, err := range []error{
				tested, errorOf(mpi.WaitSome(forgotten)), mpi.WaitAll(send.Start()), errorOf(mpi.Mrecv(message, buf)), mpi.Ssend(w, buf, 0, 0),
				mpi.Bsend(w, buf, 0, 0), errorOf(mpi.Probe[int](w, 0, 0)), errorOf(mpi.Sendrecv(w, buf, 0, 0, buf, 0, 0)),
				errorOf(w.Dup()), mpi.WaitAll(idup), errorOf(w.Split(0, 0)), mpi.BufferAttach(1), mpi.Finalize(), errorOf(mpi.Init()),
			} {
				refused(t, err, mpi.ErrFinalized, "finalized")
			}
		}
	})
}
