package mpi_test

import (
	"slices"
	"testing"

	"github.com/gomca/gomca/mpi"
	"github.com/gomca/gomca/mpi/mpitest"
)

func neighborsOf(c *mpi.Comm) [2][]int {
	sources, dests, err := c.Neighbors()
	return must([2][]int{sources, dests}, err)
}

func TestTopologies(t *testing.T) {
	mpitest.Run(t, 7, func(t *testing.T, w *mpi.Comm) { runChecks(t, w, []check{checkGrid, checkGraph, checkDistGraphs}) })
}

func checkGrid(t *testing.T, w *mpi.Comm) {
	refused(t, errorOf(w.CartCreate([]int{2, 4}, nil)), mpi.ErrDims, "only 7 ranks")
	refused(t, errorOf(w.CartCreate([]int{2, 0}, nil)), mpi.ErrDims, "at least 1")
	refused(t, errorOf(w.CartCreate([]int{2, 1 + w.Rank()%2}, nil)), mpi.ErrArg, "different arguments")
	refused(t, errorOf(w.CartCoords(0)), mpi.ErrTopology, "needs a Cartesian one")
	hasMembers(t, must(w.CartCreate(nil, nil)), w, []int{0})
	made := must(w.CartCreate([]int{2, 3}, []bool{false, true}))
	hasMembers(t, made, w, upTo(6))
	if made == nil {
		return
	}
	grid, row, column := must(made.Dup()), w.Rank()/3, w.Rank()%3
	dims, periods, coords, err := grid.CartGet()
	equal(t, []any{grid.Topology(), dims, periods, coords, err}, []any{mpi.Cartesian, []int{2, 3}, []bool{false, true}, []int{row, column}, nil})
	equal(t, []any{must(grid.CartCoords(5)), must(grid.CartRank(1, -2))}, []any{[]int{1, 2}, 4})
	around := []int{[]int{mpi.ProcNull, column}[row], []int{3 + column, mpi.ProcNull}[row], 3*row + (column+2)%3, 3*row + (column+1)%3}
	equal(t, neighborsOf(grid), [2][]int{around, around})
	source, dest, err := grid.CartShift(1, -7)
	equal(t, []any{source, dest, err}, []any{around[3], around[2], nil})

	rows := must(grid.CartSub(false, true))
	hasMembers(t, rows, w, []int{3 * row, 3*row + 1, 3*row + 2})
	equal(t, must(rows.CartRank(4)), 1)
	hasMembers(t, must(grid.CartSub(true, false)), w, []int{column, 3 + column})
	hasMembers(t, must(grid.CartSub(false, false)), w, []int{w.Rank()})
	equal(t, must(grid.Split(0, 0)).Topology(), mpi.NoTopology)

	_, _, err = grid.CartShift(2, 1)
	refused(t, err, mpi.ErrDims, "no dimension 2")
	refused(t, errorOf(grid.CartRank(2, 0)), mpi.ErrArg, "[2 0]")
	refused(t, errorOf(grid.CartCoords(6)), mpi.ErrRank, "rank 6")
	refused(t, errorOf(grid.CartSub(true)), mpi.ErrDims, "1 flags")
}

func checkGraph(t *testing.T, w *mpi.Comm) {
	refused(t, errorOf(w.GraphCreate([][]int{{1}})), mpi.ErrRank, "rank 1")
	refused(t, errorOf(w.GraphCreate(make([][]int, 8))), mpi.ErrArg, "8 nodes")
	hasMembers(t, must(w.GraphCreate(nil)), w, nil)
	nodes := [][]int{{1, 2, 2}, {0}, {0, 0, 2}, nil}
	graph := must(w.GraphCreate(nodes))
	hasMembers(t, graph, w, upTo(4))
	if graph != nil {
		equal(t, must(graph.GraphGet()), nodes)
		equal(t, neighborsOf(graph), [2][]int{nodes[w.Rank()], nodes[w.Rank()]})
	}
}

func checkDistGraphs(t *testing.T, w *mpi.Comm) {
	me := w.Rank()
	at := func(step int) int { return (me + step + 7) % 7 }
	// Each rank gives the edges of another: one to the next rank, and a loop.
	graph := must(w.DistGraphCreate([]mpi.Edge{{From: at(3), To: at(4), Weight: 10 + at(3)}, {From: at(3), To: at(3), Weight: 10 + at(3)}}))
	sources, dests := slices.Sorted(slices.Values([]int{at(-1), me})), slices.Sorted(slices.Values([]int{me, at(1)}))
	equal(t, neighborsOf(graph), [2][]int{sources, dests})
	in, out, err := graph.DistGraphWeights()
	equal(t, []any{graph.Topology(), in, out, err}, []any{mpi.DistGraph, []int{10 + sources[0], 10 + sources[1]}, []int{10 + me, 10 + me}, nil})

	sources, dests = []int{at(-2), at(-1)}, []int{at(1), at(2)}
	graph = must(w.DistGraphCreateAdjacent(sources, nil, dests, nil))
	equal(t, neighborsOf(graph), [2][]int{sources, dests})
	got := make([]int, 2)
	ok(t, mpi.NeighborAllgather(graph, []int{me}, got))
	equal(t, got, sources)

	unpaired := must(w.DistGraphCreateAdjacent(sources, nil, dests[:1], nil))
	equal(t, neighborsOf(unpaired), [2][]int{sources, dests[:1]})
	refused(t, mpi.NeighborAllgather(unpaired, []int{me}, got), mpi.ErrTopology, "only one of its ends")
	refused(t, errorOf(w.DistGraphCreateAdjacent(sources, []int{1}, dests, []int{1, 1})), mpi.ErrCount, "1 weights")
	refusedOn(t, me == 6, errorOf(w.DistGraphCreate([]mpi.Edge{{From: me, To: me + 1}})), mpi.ErrRank, "rank 7")
}

// bestSpread tries every falling list of count factors.
func bestSpread(size, count, first, last int) int {
	if count == 0 && size == 1 {
		return first - last
	}
	best := 1 << 30
	for d := 1; count > 0 && d <= min(size, last); d++ {
		if size%d == 0 {
			best = min(best, bestSpread(size/d, count-1, max(first, d), d))
		}
	}
	return best
}

func TestDimsCreate(t *testing.T) {
	for size := 1; size < 1000; size++ {
		for count := 1; count < 6; count++ {
			dims, product := make([]int, count), 1
			ok(t, mpi.DimsCreate(size, dims))
			for _, d := range dims {
				product *= d
			}
			if product != size || dims[0]-dims[count-1] != bestSpread(size, count, 0, size) || !slices.IsSortedFunc(dims, func(a, b int) int { return b - a }) {
				t.Fatalf("%d ranks: got %v", size, dims)
			}
		}
	}
	dims := []int{0, 3, 0}
	ok(t, mpi.DimsCreate(24, dims), mpi.DimsCreate(1, nil), mpi.DimsCreate(2095133040, make([]int, 9)), mpi.DimsCreate(1<<31-1, make([]int, 100)))
	equal(t, dims, []int{4, 3, 2})
	refused(t, mpi.DimsCreate(7, []int{0, 3}), mpi.ErrDims, "do not divide 7")
	refused(t, mpi.DimsCreate(8, []int{2, 2}), mpi.ErrDims, "not 8")
	refused(t, mpi.DimsCreate(0, []int{0}), mpi.ErrArg, "0 ranks")
}
