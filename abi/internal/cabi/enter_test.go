// Under the race detector a sync.Pool drops items on purpose.
//go:build !race

package cabi

import (
	"os"
	"slices"
	"testing"
)

// goHost lets the test be the program, as a job of one rank.
type goHost struct{ Host }

func (goHost) Facts() *Facts     { return new(Facts) }
func (goHost) Environ() []string { return os.Environ() }
func (goHost) FlushOutput()      {}

// These stay in place, as C's memory does.
var (
	testArguments Arguments
	testNumbers   [2]float64
	testRequests  [2]handle
	testStatuses  [2]status
)

func TestHotCallsAllocateNothing(t *testing.T) {
	Start(goHost{})
	do := func(name string, arguments ...address) {
		for i, word := range arguments {
			testArguments[i] = uintptr(word)
		}
		id := slices.IndexFunc(calls[:], func(c call) bool { return c.name == name })
		if code := Enter(2*id, uintptr(addressOf(&testArguments))); code != mpiSuccess {
			t.Fatalf("%s gave %d", name, code)
		}
	}
	do("MPI_Init")
	defer do("MPI_Finalize")
	out, in := addressOf(&testNumbers[0]), addressOf(&testNumbers[1])
	first, second, statuses := addressOf(&testRequests[0]), addressOf(&testRequests[1]), addressOf(&testStatuses)
	allocations := testing.AllocsPerRun(1000, func() {
		for _, wanted := range []address{mpiStatusesIgnore, statuses} {
			do("MPI_Irecv", in, 1, mpiDouble, 0, 0, mpiCommWorld, first)
			do("MPI_Isend", out, 1, mpiDouble, 0, 0, mpiCommWorld, second)
			do("MPI_Waitall", 2, first, wanted)
		}
		do("MPI_Send", out, 1, mpiDouble, 0, 0, mpiCommWorld)
		do("MPI_Probe", 0, 0, mpiCommWorld, statuses)
		do("MPI_Recv", in, 1, mpiDouble, 0, 0, mpiCommWorld, statuses)
		do("MPI_Sendrecv", out, 1, mpiDouble, 0, 0, in, 1, mpiDouble, 0, 0, mpiCommWorld, statuses)
		do("MPI_Allreduce", out, in, 1, mpiDouble, mpiSum, mpiCommWorld)
		do("MPI_Ibcast", out, 1, mpiDouble, 0, mpiCommWorld, first)
		do("MPI_Wait", first, statuses)
	})
	if allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}
