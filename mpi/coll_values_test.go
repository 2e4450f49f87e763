package mpi_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/gomca/gomca/mpi"
)

var _ = everywhere(3, checkCollectivesOfValues, checkValuesBetweenGroups, checkValuesThatCannotBeSent)

func listOf[T any](n int, item func(int) T) (list []T) {
	for i := range n {
		list = append(list, item(i))
	}
	return list
}

func checkCollectivesOfValues(t *testing.T, w *mpi.Comm) {
	rank, n := w.Rank(), w.Size()
	note := func(from int) map[string][]int { return map[string][]int{fmt.Sprint(from): make([]int, 1+from*5000)} }
	equal(t, must(mpi.AllgatherValue(w, note(rank))), listOf(n, note))
	for root := range n {
		var want []map[string][]int
		if rank == root {
			want = listOf(n, note)
		}
		equal(t, must(mpi.GatherValue(w, note(rank), root)), want)
		equal(t, must(mpi.ScatterValue(w, want, root)), note(rank))
	}
	sent := listOf(n, func(to int) string { return fmt.Sprint(rank, " to ", to) })
	equal(t, must(mpi.AlltoallValue(w, sent)), listOf(n, func(from int) string { return fmt.Sprint(from, " to ", rank) }))

	block := func(from, to int) []int { return slices.Repeat([]int{10*from + to}, (from+2*to)%3*4000) }
	got := must(mpi.AlltoallSlices(w, listOf(n, func(to int) []int { return block(rank, to) })))
	equal(t, got, listOf(n, func(from int) []int { return block(from, rank) }))
}

// Rank 0 is one side, and the other two are the other.
func checkValuesBetweenGroups(t *testing.T, w *mpi.Comm) {
	side := min(w.Rank(), 1)
	own := must(w.Split(side, 0))
	inter := must(own.IntercommCreate(0, w, 1-side, 0))
	others := [][]int{{1, 2}, {0}}[side]
	equal(t, must(mpi.AllgatherValue(inter, w.Rank())), others)
	equal(t, must(mpi.AlltoallValue(inter, slices.Repeat([]int{w.Rank()}, len(others)))), others)
	root := []int{1, mpi.ProcNull, mpi.Root}[w.Rank()]
	equal(t, must(mpi.GatherValue(inter, "a", root)), [][]string{nil, nil, {"a"}}[w.Rank()])
	equal(t, must(mpi.ScatterValue(inter, []string{"b"}, root)), []string{"b", "", ""}[w.Rank()])
	ok(t, inter.Free(), own.Free())
}

// What is wrong on rank 1 fails the ranks that needed its data, and leaves all in step.
func checkValuesThatCannotBeSent(t *testing.T, w *mpi.Comm) {
	value, lists := new(7), make([][]int, w.Size())
	encoding, counting, cause := mpi.ErrArg, mpi.ErrArg, "failed on"
	if w.Rank() == 1 {
		value, lists = nil, lists[1:]
		encoding, counting, cause = mpi.ErrType, mpi.ErrCount, ""
	}
	refused(t, errorOf(mpi.AllgatherValue(w, value)), encoding, cause)
	refused(t, errorOf(mpi.AlltoallValue(w, []*int{value, value, value})), encoding, cause)
	refused(t, errorOf(mpi.AlltoallSlices(w, lists)), counting, cause)
	refused(t, errorOf(mpi.ScatterValue(w, lists, 1)), counting, cause)
	if _, err := mpi.GatherValue(w, value, 0); w.Rank() < 2 {
		refused(t, err, encoding, cause)
	}
	refused(t, errorOf(mpi.GatherValue(w, 1, 3)), mpi.ErrRoot, "3")
	refused(t, errorOf(mpi.AlltoallSlices(w, make([][]string, 3))), mpi.ErrType, "string")
	refused(t, errorOf(mpi.AllgatherValue(nil, 1)), mpi.ErrComm, "nil")
	equal(t, must(mpi.AllgatherValue(w, w.Rank())), []int{0, 1, 2})
}
