package coll

import (
	"cmp"
	"math"

	framework "github.com/gomca/gomca/mca/coll"
	"github.com/gomca/gomca/mca/shm"
)

// binding gives the blocks of a plan their memory in one call.
type binding struct {
	plan       *plan
	send, recv *side
	scratch    [][]byte
	// Block i of the call begins at min(i*each, limit), or at cuts[i]*each.
	each, limit int
	cuts        []int
}

// follow adds the steps of the selected plan, for a collective among the ranks of the
// own group. It leaves no message in flight.
func (s *schedule) follow(kind Kind, a *arguments) {
	c, root, op := s.comm, a.root, s.op
	if !kind.rooted() {
		root = 0
	}
	if !kind.reduces() || s.size == 0 {
		op = nil
	}
	p, err := c.planFor(c.variantOf(kind, op), root, s.size)
	if err != nil {
		s.err = cmp.Or(s.err, err)
		return
	}
	if a.recv.shape == unused && (kind == Scatter || kind == Scatterv) { // the root, in place
		a.recv.shape, a.recv.buffer = single, a.send.at(root)
	}
	if p.wholeShared {
		s.share(kind, root, s.size, &a.send, &a.recv)
		return
	}
	scattered := nothing // a buffer that cannot be cut where it is
	if p.Cut > 1 && a.recv.buffer.layout != nil {
		scattered = a.recv.buffer
		a.recv.buffer = s.standIn(scattered, root == c.all.me)
	}
	b := binding{plan: p, send: &a.send, recv: &a.recv}
	s.bind(&b, kind)
	for i := range p.Steps {
		s.take(&b, &p.Steps[i])
	}
	if scattered.layout != nil && root != c.all.me {
		s.copy(scattered, a.recv.buffer)
	}
}

// standIn returns scratch memory in place of a buffer, with its contents if it is input.
func (s *schedule) standIn(b buffer, isInput bool) buffer {
	if isInput {
		return plain(s.packed(b))
	}
	return plain(s.scratch(b.size()))
}

func (s *schedule) bind(b *binding, kind Kind) {
	b.each, b.limit = s.size, math.MaxInt
	switch {
	case s.err != nil: // the buffers are empty
		b.each = 0
	case kind == ReduceScatter || kind == ReduceScatterBlock:
		b.each, b.cuts = b.send.each, b.send.cuts
	case b.plan.Cut > 1:
		b.each, b.limit = blockLength(s.size, b.plan.Cut, s.grain()), s.size
	}
	if len(b.plan.Scratch) == 0 {
		return
	}
	total := 0
	for _, l := range b.plan.Scratch {
		total += shm.AlignUp(b.start(l.First+l.Count)-b.start(l.First), scratchAlignment)
	}
	memory := s.scratch(total)
	s.regions = s.regions[:0]
	for _, l := range b.plan.Scratch {
		s.regions = append(s.regions, memory)
		memory = memory[shm.AlignUp(b.start(l.First+l.Count)-b.start(l.First), scratchAlignment):]
	}
	b.scratch = s.regions
}

func (b *binding) start(block int) int {
	if b.cuts != nil {
		block = b.cuts[block]
	}
	return min(block*b.each, b.limit)
}

func (b *binding) at(span framework.Span) buffer {
	first, end, d := int(span.First), int(span.First+span.Count), b.recv
	switch {
	case span.Count == 0:
		return nothing
	case span.Buffer >= framework.FirstScratch:
		i := span.Buffer - framework.FirstScratch
		like := b.plan.Scratch[i].First
		origin := b.start(like)
		return plain(b.scratch[i][b.start(like+first)-origin : b.start(like+end)-origin])
	case span.Buffer == framework.SendBuffer:
		d = b.send
	}
	switch {
	case b.plan.Cut > 1:
		return plain(d.buffer.bytes[b.start(first):b.start(end)])
	case d.shape == single:
		return d.buffer
	case span.Count == 1:
		return d.at(first)
	}
	return plain(d.span(first, end))
}

func (s *schedule) take(b *binding, step *framework.Step) {
	switch peers := s.comm.all.peers; step.Op {
	case framework.OpSend:
		s.send(peers[step.Peer], b.at(step.From))
	case framework.OpReceive:
		s.receive(peers[step.Peer], b.at(step.To))
	case framework.OpWait:
		s.wait()
	case framework.OpCopy:
		s.copy(b.at(step.To), b.at(step.From))
	case framework.OpReduce:
		s.combine(b.at(step.To).bytes, b.at(step.From).bytes, b.at(step.With).bytes)
	case framework.OpShared:
		s.takeShared(b, step)
	}
}

// takeShared gives a shared step the arguments of a collective among the host's ranks.
func (s *schedule) takeShared(b *binding, step *framework.Step) {
	local, kind := s.comm.local, Kind(step.Kind)
	root := local.rankOf(int(step.Peer))
	if !step.Kind.Partial() {
		s.share(kind, root, s.size, b.send, b.recv)
		return
	}
	send, recv := side{shape: single, buffer: b.at(step.From)}, side{shape: single, buffer: b.at(step.To)}
	size := send.buffer.size()
	switch kind {
	case Barrier:
		send, recv, size = side{}, side{}, 0
	case Bcast:
		size = recv.buffer.size()
	case Scatter:
		size = recv.buffer.size()
		send.blocks = blocks{data: send.buffer.bytes, each: size}
	case Gather, Allgather:
		recv.blocks = blocks{data: recv.buffer.bytes, each: size}
	}
	s.share(kind, root, size, &send, &recv)
}
