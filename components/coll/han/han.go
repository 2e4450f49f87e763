// Package han is the coll for communicators that span hosts. A collective runs within
// each host and among their leaders, so that data crosses the network once for each
// host. The leader of a host is its first rank.
package han

import (
	"slices"

	"github.com/gomca/gomca/components/coll/basic"
	"github.com/gomca/gomca/mca/coll"
)

// Component is coll/han.
var Component = coll.Component{Name: "han", Priority: 35, Open: coll.Planner(plan).Open}

// levels is a communicator in two levels.
type levels struct {
	*coll.Builder
	local   *coll.Builder
	leaders *coll.Builder // nil unless this rank is one
	host    int
	firsts  []int // each host's leader
}

func plan(b *coll.Builder) bool {
	hosts := b.HostCount()
	if !b.Hierarchy || hosts == 1 || hosts == b.Ranks {
		return false
	}
	l := split(b)
	send, recv := b.Buffers()
	consecutive := slices.IsSorted(b.Hosts)
	switch {
	case b.Kind == coll.Barrier:
		l.barrier()
	case b.Kind == coll.Bcast:
		l.bcast(recv)
	case b.Kind == coll.Allgather && consecutive:
		l.allgather(send, recv)
	case b.Kind == coll.Reduce && (consecutive || b.Commutative):
		l.reduce(send, recv)
	case b.Kind == coll.Allreduce && (consecutive || b.Commutative):
		l.allreduce(send, recv)
	default:
		return false
	}
	return true
}

func split(b *coll.Builder) levels {
	l := levels{Builder: b, host: b.Hosts[b.Rank]}
	for rank, host := range b.Hosts {
		if host == len(l.firsts) {
			l.firsts = append(l.firsts, rank)
		}
	}
	l.local = b.Among(b.OnHost(l.host))
	if l.local.Rank == 0 {
		l.leaders = b.Among(l.firsts)
	}
	return l
}

func (l levels) barrier() {
	if l.Shared {
		l.local.Share(coll.Barrier, coll.Span{}, coll.Span{}, 0)
	} else {
		basic.Barrier(l.local)
	}
	if l.leaders != nil {
		basic.Barrier(l.leaders)
	}
	l.bcastOnHost(coll.Span{}, 0)
}

func (l levels) bcast(buf coll.Span) {
	localRoot := slices.Index(l.OnHost(l.host), l.Root)
	leaderLacks := localRoot > 0
	if leaderLacks {
		l.bcastOnHost(buf, localRoot)
	}
	if l.leaders != nil {
		basic.Bcast(l.leaders, buf, l.Hosts[l.Root])
	}
	if !leaderLacks {
		l.bcastOnHost(buf, 0)
	}
}

func (l levels) allgather(send, recv coll.Span) {
	ours := recv.Blocks(l.firsts[l.host], l.firsts[l.host]+l.local.Ranks)
	if l.Shared {
		l.local.Share(coll.Gather, send, ours, 0)
	} else {
		basic.Gather(l.local, send, ours, 0)
	}
	if l.leaders != nil {
		basic.Allgather(l.leaders, ours, basic.Parts{All: recv, Starts: append(l.firsts, l.Ranks)})
	}
	l.bcastOnHost(recv, 0)
}

func (l levels) reduce(send, recv coll.Span) {
	rootHost := l.Hosts[l.Root]
	rootLeader := l.firsts[rootHost]
	result := recv
	if l.leaders != nil && l.Rank != l.Root {
		result = l.Scratch(send)
	}
	l.reduceOnHost(send, result)
	if l.leaders != nil {
		basic.Reduce(l.leaders, result, result, rootHost)
	}
	switch {
	case rootLeader == l.Root:
	case l.Rank == rootLeader:
		l.Send(l.Root, result)
	case l.Rank == l.Root:
		l.Receive(rootLeader, recv)
	}
}

func (l levels) allreduce(send, recv coll.Span) {
	l.reduceOnHost(send, recv)
	if l.leaders != nil {
		basic.Allreduce(l.leaders, recv, recv)
	}
	l.bcastOnHost(recv, 0)
}

// Without shared memory a host takes trees, which leave the leaders free to cut the data.

func (l levels) bcastOnHost(buf coll.Span, root int) {
	if l.Shared {
		l.local.Share(coll.Bcast, coll.Span{}, buf, root)
	} else {
		basic.BcastBinomial(l.local, buf, root)
	}
}

// reduceOnHost leaves the result with the leader.
func (l levels) reduceOnHost(send, recv coll.Span) {
	if l.Shared {
		l.local.Share(coll.Reduce, send, recv, 0)
	} else {
		basic.ReduceBinomial(l.local, send, recv, 0)
	}
}
