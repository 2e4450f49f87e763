package coll

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"github.com/gomca/gomca/internal/runtime/core"
)

// noSegment is the offset of a segment that could not be made.
const noSegment = math.MaxUint64

// setUp has the ranks of each host agree in a segment.
// Their leader makes it, if all of them can reach one another's memory.
func (s *schedule) setUp() {
	c := s.comm
	if c.parent != nil {
		s.compareSignatures()
	}
	if kindOf(c.first.terms).direct() || len(c.hostOf) == 1 {
		return
	}
	t := c.all.onHost(c.ownPlanner().hosts)
	if t.size() == 1 || !c.tuning.Shared || t != &c.all && !c.tuning.Hierarchy {
		return
	}
	c.local = t
	votes, offset := blocks{data: s.scratch(t.size()), each: 1}, plain(s.scratch(8))
	votes.data[t.me] = 0
	if c.sharesMemory(t) {
		votes.data[t.me] = 1
	}
	if t.me != 0 {
		s.swap(t.peers[0], votes.span(t.me, t.me+1), t.peers[0], offset.bytes)
		s.add(mapSegment, 0).source = offset
		return
	}
	for rank := 1; rank < t.size(); rank++ {
		s.receive(t.peers[rank], votes.at(rank))
	}
	s.wait()
	st := s.add(makeSegment, 0)
	st.source, st.buffer = plain(votes.data), offset
	for _, peer := range t.peers[1:] {
		s.send(peer, offset)
	}
	s.wait()
}

func (c *Comm) sharesMemory(t *team) bool {
	net := c.process.Stack.HostNet()
	return net != nil && !slices.ContainsFunc(t.peers, func(peer int32) bool {
		return peer != t.peers[t.me] && !net.Endpoint(int(peer)).SharesMemory()
	})
}

func (c *Comm) offerSegment(votes, answer []byte) {
	binary.LittleEndian.PutUint64(answer, noSegment)
	if slices.Contains(votes, 0) {
		return
	}
	t := c.local
	memory, err := core.Arena.Alloc(c.geometry().size)
	if err != nil {
		return // messages serve as well
	}
	var offset uint64
	for _, peer := range t.peers[1:] {
		var ok bool
		offset, ok = c.process.Stack.HostNet().Endpoint(int(peer)).Share(memory)
		if !ok {
			_ = core.Arena.Free(memory) // it came from Alloc
			return
		}
	}
	binary.LittleEndian.PutUint64(answer, offset)
	c.segment = newSegment(memory, t, c.geometry(), c)
	freeUnused()
}

func (c *Comm) takeSegment(answer []byte) {
	offset, t := binary.LittleEndian.Uint64(answer), c.local
	if offset == noSegment {
		return
	}
	if err := c.engine.PeerErr(int(t.peers[0])); err != nil {
		c.Halt(err)
		return
	}
	memory, err := c.process.Stack.HostNet().Endpoint(int(t.peers[0])).Map(offset, c.geometry().size)
	if err != nil {
		c.engine.Fail(fmt.Errorf("map the memory for collectives (--mca coll_sm_enable 0 does without): %w", err))
		return
	}
	c.segment = newSegment(memory, t, c.geometry(), c)
}

func (c *Comm) geometry() geometry { return geometryOf(c.local.size(), c.tuning.FragmentSize) }

// retired holds the segments that this process made and has left, while other
// ranks may still read them. It needs the engine's lock.
var retired []*segment

// leave is a rank's last use of a segment.
func (b *segment) leave() {
	resident.forget(b)
	atomic.StoreUint64(b.members[b.me].left, 1)
	if b.me == 0 {
		retired = append(retired, b)
		freeUnused()
	}
}

// deserted reports whether every rank has left the segment, or died.
func (b *segment) deserted() bool {
	for rank, peer := range b.comm.local.peers {
		if atomic.LoadUint64(b.members[rank].left) == 0 && !b.comm.process.Dead(peer) {
			return false
		}
	}
	return true
}

func freeUnused() {
	retired = slices.DeleteFunc(retired, func(b *segment) bool {
		return b.deserted() && core.Arena.Free(b.memory) == nil
	})
}
