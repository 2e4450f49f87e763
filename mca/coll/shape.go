package coll

import (
	"fmt"
	"slices"
)

// Kind names a collective. The numbers are part of the plugin protocol.
type Kind uint8

// The collectives. Alltoallv also serves Alltoallw.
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
	// Kinds is their number. A later release may add some, which a component declines.
	Kinds
)

var kindNames = [Kinds]string{
	"Barrier", "Bcast", "Gather", "Gatherv", "Scatter", "Scatterv", "Allgather", "Allgatherv", "Alltoall", "Alltoallv",
	"Reduce", "Allreduce", "ReduceScatterBlock", "ReduceScatter", "Scan", "Exscan",
}

func (k Kind) String() string {
	if k >= Kinds {
		return fmt.Sprintf("Kind(%d)", uint8(k))
	}
	return kindNames[k]
}

// Rooted reports whether the collective has a root.
func (k Kind) Rooted() bool { return Bcast <= k && k <= Scatterv || k == Reduce }

// Reduces reports whether it has an operation.
func (k Kind) Reduces() bool { return Reduce <= k && k <= Exscan }

// Varies reports whether a rank may not know the lengths of the others' blocks. A
// plan for such a call has no scratch, and moves blocks one at a time.
func (k Kind) Varies() bool {
	return k == Gatherv || k == Scatterv || k == Allgatherv || k == Alltoallv
}

// Divisible reports whether each buffer is one vector, which a plan may cut into blocks.
func (k Kind) Divisible() bool {
	return k == Bcast || k == Reduce || k == Allreduce || k == Scan || k == Exscan
}

// Partial reports whether an [OpShared] of this kind can be a part of another call.
func (k Kind) Partial() bool {
	return k == Barrier || k == Bcast || k == Gather || k == Scatter || k == Allgather || k == Reduce || k == Allreduce
}

// evenly reports whether all blocks of a call have one length.
func (k Kind) evenly() bool { return !k.Divisible() && !k.Varies() && k != ReduceScatter }

// Shape is all that a plan may depend on, apart from the size of the call. That is
// the length in bytes of one block in a gather, a scatter or an alltoall, 0 in their
// v forms and in a barrier, and otherwise the length of the whole vector.
type Shape struct {
	Kind        Kind
	Ranks, Rank int
	Root        int // 0 unless the kind is rooted
	// Hosts numbers each rank's host, from 0, in the order of their first ranks.
	Hosts []int
	// Shared says that this rank's host has several ranks, and that they can take
	// [OpShared] steps in this call. It may differ from host to host.
	Shared bool
	// Commutative is false if operands must be combined in the order of their ranks.
	Commutative bool
	Tuning
}

// Tuning is what the framework's own parameters ask of a call.
type Tuning struct {
	Algorithm string // coll_KIND_algorithm, or empty for auto
	LargeSize int    // coll_large_size
	Hierarchy bool   // coll_hierarchy_enable
}

func (s Shape) String() string {
	text := fmt.Sprintf("%v among %d ranks", s.Kind, s.Ranks)
	if s.Kind.Rooted() {
		text += fmt.Sprint(" with root ", s.Root)
	}
	if hosts := s.HostCount(); hosts > 1 {
		text += fmt.Sprintf(" on %d hosts", hosts)
	}
	if !s.Commutative {
		text += " with an operation that is not commutative"
	}
	return text
}

// HostCount is the number of hosts.
func (s Shape) HostCount() int { return slices.Max(s.Hosts) + 1 }

// OnHost lists the ranks of a host.
func (s Shape) OnHost(host int) (ranks []int) {
	for rank, h := range s.Hosts {
		if h == host {
			ranks = append(ranks, rank)
		}
	}
	return ranks
}

// blocks returns how many the rank's send and receive buffers have, if a divisible
// one is cut into that many. A buffer that the rank lacks has none.
func (s Shape) blocks(cut int) (send, recv int) {
	atRoot := func(count int) int {
		if s.Rank == s.Root {
			return count
		}
		return 0
	}
	switch s.Kind {
	case Bcast:
		return 0, cut
	case Gather, Gatherv:
		return 1, atRoot(s.Ranks)
	case Scatter, Scatterv:
		return atRoot(s.Ranks), 1
	case Allgather, Allgatherv:
		return 1, s.Ranks
	case Alltoall, Alltoallv:
		return s.Ranks, s.Ranks
	case Reduce:
		return cut, atRoot(cut)
	case Allreduce, Scan:
		return cut, cut
	case ReduceScatterBlock, ReduceScatter:
		return s.Ranks, 1
	case Exscan:
		return cut, min(s.Rank, 1) * cut
	}
	return 0, 0
}
