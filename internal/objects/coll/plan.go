package coll

import "cmp"

// plan lays out the steps of a call. A rank whose buffers are at fault plans the
// same messages as the others expect of it, with nothing in them.
func (s *schedule) plan(call *Call) {
	c := s.comm
	s.kind, s.op, s.signature = call.Kind, call.Op, c.signatureOf(call)
	if !s.kind.reduces() {
		s.op = nil
	}
	s.terms = c.descriptorTerms(s.signature.terms)
	if !c.carriesOn() {
		c.record(s.signature)
	}
	s.tag = c.tagOf(c.history.hash(s.signature.terms))
	if c.remote != nil && s.kind.rooted() {
		s.tag = c.recordRoot(call)
	}
	s.err = cmp.Or(c.broken, c.CheckRole(call))
	if s.err != nil {
		if c.segment != nil && c.local == &c.all && c.remote == nil && !s.kind.direct() {
			s.exchange() // to tell the others
		}
		return
	}
	var a arguments
	c.describe(call, &a)
	s.size = s.signature.size
	if c.remote != nil {
		s.size = c.sizeOf(call)
	}
	s.err = s.resolve(call, &a)
	if s.err != nil {
		a = arguments{}
		c.describe(call, &a)
	}
	switch {
	case s.kind == setup:
		s.setUp()
	case s.kind.amongNeighbors():
		s.amongNeighbors(&a)
	case c.remote != nil:
		s.betweenGroups(&a)
	default:
		s.follow(s.kind, &a)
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
	case kind == Barrier || kind == setup || kind.varies() || kind.direct():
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

// grain is the length at whose multiples the call's data can be cut.
func (s *schedule) grain() int {
	if s.op == nil {
		return 1
	}
	return s.op.Grain()
}

// followWith is follow for a collective of single blocks that is a part of another call.
func (s *schedule) followWith(kind Kind, send, recv buffer) {
	size := s.size
	s.size = max(send.size(), recv.size())
	if s.err != nil && kind != Barrier {
		s.size = size // that of the other ranks, although the buffers are empty
	}
	s.follow(kind, &arguments{send: side{shape: single, buffer: send}, recv: side{shape: single, buffer: recv}})
	s.size = size
}

// nothing is the body of a message that only signals.
var nothing buffer
