package coll

import (
	"slices"

	"github.com/gomca/gomca/internal/objects/reduce"
	"github.com/gomca/gomca/mca"
	framework "github.com/gomca/gomca/mca/coll"
)

// Kind names a collective.
type Kind uint8

// The collectives, of which those up to Exscan have the numbers of the framework's.
// Alltoallv and NeighborAlltoallv also serve the w forms.
const (
	Barrier Kind = iota
	Bcast
	Gather
	Gatherv
	Scatter
	Scatterv
	Allgather
	Allgatherv
	Alltoall
	Alltoallv
	Reduce
	Allreduce
	ReduceScatterBlock
	ReduceScatter
	Scan
	Exscan
	NeighborAllgather
	NeighborAllgatherv
	NeighborAlltoall
	NeighborAlltoallv
	setup // sets up shared memory, before the first collective that can use it
)

// This compiles only while the two lists agree.
var _ = [1]int{}[NeighborAllgather-Kind(framework.Kinds)]

var kindNames = [...]string{
	"Barrier", "Bcast", "Gather", "Gatherv", "Scatter", "Scatterv", "Allgather", "Allgatherv", "Alltoall", "Alltoallv",
	"Reduce", "Allreduce", "ReduceScatterBlock", "ReduceScatter", "Scan", "Exscan",
	"NeighborAllgather", "NeighborAllgatherv", "NeighborAlltoall", "NeighborAlltoallv", "set-up",
}

func (k Kind) String() string { return kindNames[k] }

func (k Kind) rooted() bool { return Bcast <= k && k <= Scatterv || k == Reduce }

func (k Kind) reduces() bool { return Reduce <= k && k <= Exscan }

func (k Kind) amongNeighbors() bool { return NeighborAllgather <= k && k <= NeighborAlltoallv }

// mutual reports that every rank needs something from every other.
func (k Kind) mutual() bool {
	return 1<<(k&31)&(1<<Barrier|1<<Allgather|1<<Allgatherv|1<<Alltoall|1<<Allreduce|1<<ReduceScatterBlock|1<<ReduceScatter) != 0
}

// varies reports that a rank need not know the lengths of the others' blocks.
func (k Kind) varies() bool {
	return k == Gatherv || k == Scatterv || k == Allgatherv || k == Alltoallv
}

// converges reports that only the root needs anything.
func (k Kind) converges() bool { return k == Gather || k == Gatherv || k == Reduce }

// direct reports that each block is a message straight to its receiver, whatever
// the hosts and the parameters.
func (k Kind) direct() bool { return k == Alltoallv || k.amongNeighbors() }

// Root is the root that the root itself names in an intercommunicator. The other
// ranks of its group name core.ProcNull.
const Root = -4

// Call is one rank's arguments to a collective. Only the packed bytes of a buffer
// matter, so ranks may use different layouts. What MPI calls significant only at
// the root is ignored elsewhere. The memory that a call refers to, counts
// included, must stay as it is until the collective has ended.
type Call struct {
	Kind Kind
	// InPlace is MPI_IN_PLACE: Send is ignored, and the input is where MPI says in
	// Recv. In a scatter Recv is ignored instead. Buffers that overlap have the same
	// effect without it.
	InPlace bool
	Root    int
	// Send and Recv have exactly the length that the collective moves. One that
	// holds a block for each rank is cut into equal blocks, or in a v form as Sends
	// or Recvs says. Bcast uses Recv on every rank. ReduceScatter cuts Send by
	// Recvs.Counts.
	Send, Recv   mca.Buffer
	Sends, Recvs Blocks
	// Op works on packed elements.
	Op *reduce.Op
	// Fault is an error that the caller has found in this rank's arguments. The
	// call returns it, and fails on the ranks that needed this one's data.
	Fault error
}

// Blocks gives each rank a block of its own length.
type Blocks struct {
	// Counts and Displs place the blocks in a buffer that has no Layout, in units of
	// Unit bytes. With nil Displs they follow one another. Sends.Unit, if set, also
	// holds equal blocks to whole elements.
	Counts, Displs []int
	Unit           int
	// Parts, if not nil, are the blocks themselves. The slice is free for reuse as
	// soon as the call has been passed to a Comm.
	Parts []mca.Buffer
}

// kept returns a copy of the call for later use.
func (call *Call) kept() Call {
	c := *call
	c.Sends.Parts, c.Recvs.Parts = slices.Clone(c.Sends.Parts), slices.Clone(c.Recvs.Parts)
	return c
}
