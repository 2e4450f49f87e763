package coll

import (
	"cmp"

	"github.com/gomca/gomca/internal/runtime/builtin/collparams"
)

// plan lays out the steps of a call. A rank whose buffers are at fault plans the
// same messages as the others expect of it, with nothing in them.
func (s *schedule) plan(call *Call) {
	c := s.comm
	s.kind, s.op, s.signature = call.Kind, call.Op, c.signatureOf(call)
	s.terms = c.noteTerms(s.signature.terms)
	s.tag = c.record(s.signature)
	if c.remote != nil && s.kind.rooted() {
		s.tag = c.recordRoot(call)
	}
	s.err = cmp.Or(c.broken, c.CheckRole(call))
	if s.err != nil {
		if c.all.board != nil && c.remote == nil && !s.kind.direct() {
			s.exchange(&c.all, 0) // to tell the others
		}
		return
	}
	var a arguments
	c.describe(call, &a)
	s.size = c.sizeOf(call)
	if s.err = s.resolve(call, &a); s.err != nil {
		a = arguments{}
		c.describe(call, &a)
	}
	switch {
	case s.kind == meeting:
		s.meet()
	case s.kind.amongNeighbors():
		s.amongNeighbors(&a)
	case c.remote != nil:
		s.betweenGroups(&a)
	default:
		s.withinGroup(&c.all, &a)
	}
	if a.unpackTo.layout != nil && len(a.recv.buffer.bytes) > 0 {
		s.copy(a.unpackTo, a.recv.buffer)
	}
}

// sizeOf finds schedule.size, even in a faulty call.
func (c *Comm) sizeOf(call *Call) int {
	kind, ranks := call.Kind, c.all.size()
	if c.remote != nil && !kind.reduces() {
		ranks = len(c.remote)
	}
	switch {
	case kind == Barrier || kind == meeting || kind.varies() || kind.direct():
		return 0
	case kind == Scatter && call.InPlace, kind == Alltoall && !call.InPlace:
		return call.Send.Size() / ranks
	case call.InPlace && (kind == Gather || kind == Allgather || kind == Alltoall):
		return call.Recv.Size() / ranks
	case kind == Bcast || kind == Scatter || call.InPlace || call.Root == Root && kind == Reduce:
		return call.Recv.Size()
	}
	return call.Send.Size()
}

// withinGroup, like every algorithm, leaves no message in flight.
func (s *schedule) withinGroup(t *team, a *arguments) {
	send, recv := &a.send, &a.recv
	switch s.kind {
	case Barrier:
		s.barrier(t)
	case Bcast:
		s.bcast(t, recv.buffer, a.root)
	case Gather, Gatherv:
		s.gather(t, send.buffer, &recv.blocks, a.root)
	case Scatter, Scatterv:
		if recv.shape == unused {
			s.scatter(t, &send.blocks, nil, a.root)
		} else {
			s.scatter(t, &send.blocks, &recv.buffer, a.root)
		}
	case Allgather, Allgatherv:
		s.allgather(t, send.buffer, &recv.blocks)
	case Alltoall, Alltoallv:
		s.alltoall(t, &send.blocks, &recv.blocks)
	case Reduce:
		s.reduce(t, send.buffer.bytes, recv.buffer.bytes, a.root)
	case Allreduce:
		s.allreduce(t, send.buffer.bytes, recv.buffer.bytes)
	case ReduceScatterBlock, ReduceScatter:
		s.reduceScatter(t, &send.blocks, recv.buffer.bytes)
	case Scan, Exscan:
		s.scan(t, send.buffer.bytes, recv.buffer.bytes)
	}
}

// manyRanks is where a message to each rank begins to cost more than a tree.
const manyRanks = 16

// large reports that total bytes are worth cutting into a block for each rank.
func (s *schedule) large(t *team, total int) bool {
	limit := s.comm.tuning.LargeSize
	return total >= limit && total/t.size() >= limit/manyRanks
}

func auto(algorithm string) bool { return algorithm == collparams.Auto }

// nothing is the body of a message that only signals.
var nothing buffer
