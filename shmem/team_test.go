package shmem_test

import (
	"slices"
	"testing"

	"github.com/gomca/gomca/shmem"
)

var _ = everywhere(checkTeams, checkBadCollectives)

func checkTeams(t *testing.T, w *shmem.World) {
	n, world := w.NPEs(), w.Team()
	members := func(keep func(pe int) bool) (pes []int) {
		for pe := range n {
			if keep(pe) {
				pes = append(pes, pe)
			}
		}
		return pes
	}
	all := members(func(int) bool { return true })
	collectivesOf(t, w, world, all)

	evens := must(world.SplitStrided(0, 2, (n+1)/2))
	if w.PE()%2 == 0 {
		collectivesOf(t, w, evens, members(func(pe int) bool { return pe%2 == 0 }))
		ok(t, evens.Destroy())
	} else if evens != nil {
		t.Fatal("a PE that was left out got a team")
	}
	equal(t, []int{evens.PE(), evens.NPEs(), evens.Translate(0, world), world.Translate(0, evens)}, []int{-1, -1, -1, -1})
	refused(t, evens.Sync(), shmem.ErrTeam, "destroyed")

	backwards := must(world.SplitStrided(n-1, -1, n))
	slices.Reverse(all)
	collectivesOf(t, w, backwards, all)

	row, column, err := world.Split2D(2)
	ok(t, err)
	collectivesOf(t, w, row, members(func(pe int) bool { return pe/2 == w.PE()/2 }))
	collectivesOf(t, w, column, members(func(pe int) bool { return pe%2 == w.PE()%2 }))
	ok(t, row.Destroy(), column.Destroy(), backwards.Destroy())
}

// collectivesOf checks a team whose members are those PEs of the job.
func collectivesOf(t *testing.T, w *shmem.World, team *shmem.Team, pes []int) {
	n, me := len(pes), slices.Index(pes, w.PE())
	equal(t, []int{team.PE(), team.NPEs()}, []int{me, n})
	for pe := range w.NPEs() {
		equal(t, w.Team().Translate(pe, team), slices.Index(pes, pe))
	}
	got := make([]int, n)
	ok(t, team.Sync(), shmem.Fcollect(team, got, []int{w.PE()}))
	equal(t, got, pes)
	ok(t, shmem.Broadcast(team, got, slices.Repeat([]int{w.PE()}, n), n-1))
	equal(t, got, slices.Repeat(pes[n-1:], n))

	var ragged, out, in, spacedOut, spacedIn []int
	for i, pe := range pes {
		ragged = append(ragged, slices.Repeat([]int{pe}, i)...)
		out, in = append(out, 10*me+i, -1), append(in, 10*i+me, -1)
		spacedOut, spacedIn = append(spacedOut, 10*me+i, -1, -1), append(spacedIn, 10*i+me, 0)
	}
	got = make([]int, len(ragged)+1)
	equal(t, must(shmem.Collect(team, got, slices.Repeat([]int{w.PE()}, me))), len(ragged))
	equal(t, got, append(ragged, 0))
	got = make([]int, 2*n)
	ok(t, shmem.AlltoallStrided(team, got, 2, spacedOut, 3))
	equal(t, got, spacedIn)
	ok(t, shmem.Alltoall(team, got, out))
	equal(t, got, in)

	for _, c := range []struct {
		op    shmem.Op
		model func(a, b int16) int16
	}{
		{shmem.Sum, func(a, b int16) int16 { return a + b }},
		{shmem.Prod, func(a, b int16) int16 { return a * b }},
		{shmem.Min, func(a, b int16) int16 { return min(a, b) }},
		{shmem.Max, func(a, b int16) int16 { return max(a, b) }},
		{shmem.BitAnd, func(a, b int16) int16 { return a & b }},
		{shmem.BitOr, func(a, b int16) int16 { return a | b }},
		{shmem.BitXor, func(a, b int16) int16 { return a ^ b }},
	} {
		value := func(i int) int16 { return int16(5*i - 3) }
		mine, want := []int16{value(me)}, value(0)
		for i := 1; i < n; i++ {
			want = c.model(want, value(i))
		}
		ok(t, shmem.Reduce(team, mine, mine, c.op))
		equal(t, mine[0], want)
	}
	sum := make([]complex128, 1)
	ok(t, shmem.Reduce(team, sum, []complex128{1 + 2i}, shmem.Sum))
	equal(t, sum[0], complex(float64(n), float64(2*n)))
}

func checkBadCollectives(t *testing.T, w *shmem.World) {
	n, world, one := w.NPEs(), w.Team(), []float64{1}
	refused(t, errorOf(world.SplitStrided(1, 1, n)), shmem.ErrPE, "PEs 0 to")
	refused(t, errorOf(world.SplitStrided(0, 1, 0)), shmem.ErrArg, "no 0 different PEs")
	_, _, err := world.Split2D(0)
	refused(t, err, shmem.ErrArg, "rows of 0")
	refused(t, world.Destroy(), shmem.ErrTeam, "predefined")
	refused(t, w.Shared().Destroy(), shmem.ErrTeam, "predefined")
	refused(t, shmem.Broadcast(world, one, one, n), shmem.ErrPE, "PEs 0 to")
	refused(t, shmem.Reduce(world, one, one, shmem.BitOr), shmem.ErrOp, "float64")
	refused(t, shmem.Reduce(world, nil, one, shmem.Sum), shmem.ErrArg, "needs 8")
	refused(t, shmem.Fcollect(world, make([]string, n), []string{""}), shmem.ErrType, "string")
	refused(t, errorOf(shmem.Collect(world, nil, one)), shmem.ErrArg, "the destination has 0 bytes")
	refused(t, shmem.AlltoallStrided(world, one, 0, one, 1), shmem.ErrArg, "strides")
	refused(t, shmem.Alltoall(nil, one, one), shmem.ErrTeam, "nil")
	if n == 1 {
		return
	}
	refused(t, errorOf(world.SplitStrided(w.PE(), 1, 1)), shmem.ErrMismatch, "the start is 0 on one")
	refused(t, shmem.Alltoall(world, one, one), shmem.ErrArg, "equal blocks")
	if err := shmem.Reduce(world, one[:min(w.PE(), 1)], one, shmem.Sum); err == nil {
		t.Error("a reduction that failed on PE 0 succeeded here")
	}
}
