package coll

import (
	"fmt"

	"github.com/gomca/gomca/internal/elem"
	"github.com/gomca/gomca/internal/runtime/core"
)

// shape is what a buffer holds.
type shape uint8

const (
	unused  shape = iota
	single        // one block
	equal         // a block for each rank
	varying       // a block for each rank, as Blocks says
	shares        // a block for each rank of the own group, equal or as counted
)

// shapes gives those of Send and Recv where they are used.
var shapes = [setup + 1][2]shape{
	Bcast:  {unused, single},
	Gather: {single, equal}, Gatherv: {single, varying},
	Scatter: {equal, single}, Scatterv: {varying, single},
	Allgather: {single, equal}, Allgatherv: {single, varying},
	Alltoall: {equal, equal}, Alltoallv: {varying, varying},
	Reduce: {single, single}, Allreduce: {single, single}, Scan: {single, single}, Exscan: {single, single},
	ReduceScatterBlock: {shares, single}, ReduceScatter: {shares, single},
	NeighborAllgather: {single, equal}, NeighborAllgatherv: {single, varying},
	NeighborAlltoall: {equal, equal}, NeighborAlltoallv: {varying, varying},
}

// side is Send or Recv, as the algorithms take it.
type side struct {
	shape  shape
	ranks  int
	buffer buffer // has a layout only in Bcast and the v forms
	blocks        // unless the shape is single
}

// arguments is a call that has been checked. The sides overlap only where one is
// exactly the other, or this rank's block of it.
type arguments struct {
	root       int
	send, recv side
	unpackTo   buffer // the caller's Recv, if recv stands in for it
}

// CheckRole checks what a rank must know to take any part at all.
func (c *Comm) CheckRole(call *Call) error {
	kind, root := call.Kind, call.Root
	switch {
	case kind.amongNeighbors() && c.neighbors == nil:
		return fmt.Errorf("%w: the communicator has none, and so no neighbours", core.ErrTopology)
	case kind.amongNeighbors() && c.neighbors.fault != nil:
		return c.neighbors.fault
	case c.remote == nil && kind.rooted() && uint(root) >= uint(c.all.size()):
		return fmt.Errorf("%w %d: the communicator has ranks 0 to %d", core.ErrRoot, root, c.all.size()-1)
	case c.remote == nil:
	case kind == Scan || kind == Exscan:
		return fmt.Errorf("%w: the call needs an intracommunicator", core.ErrComm)
	case kind.rooted() && uint(root) >= uint(len(c.remote)) && root != Root && root != core.ProcNull:
		return fmt.Errorf("%w %d: it must be Root, ProcNull, or a rank of the other group from 0 to %d", core.ErrRoot, root, len(c.remote)-1)
	}
	return nil
}

// describe fills in what this rank's role makes of each buffer.
func (c *Comm) describe(call *Call, a *arguments) {
	kind, ranks := call.Kind, c.all.size()
	a.root, a.send.shape, a.recv.shape = call.Root, shapes[kind][0], shapes[kind][1]
	a.send.ranks, a.recv.ranks = ranks, ranks
	switch {
	case kind.amongNeighbors():
		a.send.ranks, a.recv.ranks = len(c.neighbors.destinations), len(c.neighbors.sources)
	case c.remote != nil && a.send.shape != shares:
		a.send.ranks, a.recv.ranks = len(c.remote), len(c.remote)
	}
	atRoot, elsewhere := &a.recv, &a.send
	if kind == Scatter || kind == Scatterv {
		atRoot, elsewhere = elsewhere, atRoot
	}
	switch {
	case kind == Exscan && c.all.me == 0 && !call.InPlace:
		a.recv.shape = unused
	case !kind.rooted():
	case a.root == core.ProcNull:
		a.send.shape, a.recv.shape = unused, unused
	case a.root == Root:
		elsewhere.shape = unused
	case kind != Bcast && (c.remote != nil || a.root != c.all.me):
		atRoot.shape = unused
	}
}

// resolve checks the buffers, and plans the copies that make them fit for the
// algorithms.
func (s *schedule) resolve(call *Call, a *arguments) error {
	if err := s.checkOp(call, a); err != nil {
		return err
	}
	if call.InPlace {
		return s.resolveInPlace(call, a)
	}
	if err := s.resolveSide("send", &a.send, s.adopt(&call.Send), &call.Sends, call, true); err != nil {
		return err
	}
	if err := s.resolveRecv(call, a, false); err != nil {
		return err
	}
	if err := s.checkLengths(a); err != nil {
		return err
	}
	if s.entangled(a) {
		s.detach(&a.send)
	}
	return nil
}

func (s *schedule) checkOp(call *Call, a *arguments) error {
	switch {
	case call.Fault != nil || !s.kind.reduces() || a.send.shape == unused:
		return call.Fault
	case s.op == nil:
		return fmt.Errorf("%w: there is none", core.ErrOp)
	case !s.op.Whole(s.size):
		return fmt.Errorf("%w: %d bytes are no whole number of its %d-byte elements", core.ErrOp, s.size, s.op.Size)
	}
	return nil
}

func (s *schedule) resolveRecv(call *Call, a *arguments, isInput bool) error {
	recv := s.adopt(&call.Recv)
	err := s.resolveSide("recv", &a.recv, recv, &call.Recvs, call, isInput)
	if recv.layout != nil && a.recv.buffer.layout == nil {
		a.unpackTo = recv
	}
	return err
}

func (s *schedule) resolveSide(name string, d *side, b buffer, list *Blocks, call *Call, isInput bool) (err error) {
	switch {
	case d.shape == unused:
		return nil
	case d.shape == varying:
		d.parts, err = s.listed(name, list, b.bytes, d.ranks)
		return err
	case b.layout == nil || s.kind == Bcast || shapes[s.kind][0] == varying || shapes[s.kind][1] == varying:
		d.buffer = b
	case isInput:
		d.buffer.bytes = s.packed(b)
	default:
		d.buffer.bytes = s.scratch(b.size())
	}
	return s.cut(name, d, call)
}

func (s *schedule) cut(name string, d *side, call *Call) (err error) {
	switch data := d.buffer.bytes; {
	case d.shape == single || d.ranks == 0:
	case s.kind == ReduceScatter:
		err = s.counted(&d.blocks, &call.Recvs, data, d.ranks)
	case len(data)%(d.ranks*max(call.Sends.Unit, 1)) != 0:
		err = fmt.Errorf("%w: the %d bytes of %s make no %d equal blocks of whole elements", core.ErrCount, len(data), name, d.ranks)
	default:
		d.data, d.each = data, len(data)/d.ranks
	}
	return err
}

// resolveInPlace makes one side a part of the other.
func (s *schedule) resolveInPlace(call *Call, a *arguments) error {
	me := s.comm.all.me
	switch {
	case s.comm.remote != nil || s.kind.amongNeighbors() || a.send.shape == unused || a.recv.shape == unused:
		return fmt.Errorf("%w: this rank cannot take part in place", core.ErrBuffer)
	case s.kind == Scatter || s.kind == Scatterv:
		a.recv.shape = unused
		return s.resolveSide("send", &a.send, s.adopt(&call.Send), &call.Sends, call, true)
	}
	if err := s.resolveRecv(call, a, true); err != nil {
		return err
	}
	switch {
	case a.send.shape == shares:
		a.send.buffer.bytes = s.packed(a.recv.buffer)
		if err := s.cut("recv", &a.send, call); err != nil {
			return err
		}
		a.recv.buffer.bytes = a.recv.buffer.bytes[:len(a.send.span(me, me+1))]
	case a.send.shape != single:
		a.send = a.recv
		s.detach(&a.send)
	case a.recv.shape == single:
		a.send.buffer = a.recv.buffer
	case a.recv.at(me).layout != nil:
		a.send.buffer.bytes = s.packed(a.recv.at(me))
	default:
		a.send.buffer = a.recv.at(me)
	}
	return nil
}

// own is the block that a rank sends to, or receives from, itself.
func (d *side) own(me int) buffer {
	if d.shape == single {
		return d.buffer
	}
	return d.at(me)
}

func (s *schedule) checkLengths(a *arguments) error {
	c := s.comm
	if a.send.shape == unused || a.recv.shape == unused || s.kind.amongNeighbors() || c.remote != nil && !s.kind.reduces() {
		return nil
	}
	send, recv := a.send.own(c.all.me), a.recv.own(c.all.me)
	switch {
	case send.size() == recv.size():
		return nil
	case a.send.shape == single && a.recv.shape == single:
		return fmt.Errorf("%w: send has %d bytes and recv has %d", core.ErrCount, send.size(), recv.size())
	}
	return fmt.Errorf("%w: this rank's own block has %d bytes in send and %d in recv", core.ErrCount, send.size(), recv.size())
}

// entangled reports that the sides overlap in a way that no algorithm allows for.
func (s *schedule) entangled(a *arguments) bool {
	one, other := &a.send, &a.recv
	if other.shape == single {
		one, other = other, one
	}
	switch {
	case one.shape == unused || other.shape == unused || one.buffer.layout != nil:
		return false
	case one.shape != single:
		return other.overlaps(one.extent(), -1) || other.coincides(&one.blocks)
	}
	span, me := elem.SpanOf(one.buffer.bytes), s.comm.all.me
	switch {
	case s.comm.remote == nil && !s.kind.amongNeighbors() && same(one.buffer, other.own(me)):
		return other.parts != nil && other.overlaps(span, me)
	case other.shape == single:
		return span.Overlaps(elem.SpanOf(other.buffer.bytes))
	}
	return other.overlaps(span, -1)
}

// detach replaces a side by a copy.
func (s *schedule) detach(d *side) {
	if d.parts == nil {
		d.buffer = plain(s.packed(d.buffer))
		d.data = d.buffer.bytes
		return
	}
	copies := s.newParts(len(d.parts))
	total := 0
	for i := range copies {
		total += d.parts[i].size()
	}
	space := s.scratch(total)
	for i := range copies {
		size := d.parts[i].size()
		copies[i].bytes, space = space[:size], space[size:]
		s.copy(copies[i], d.parts[i])
	}
	d.parts = copies
}
