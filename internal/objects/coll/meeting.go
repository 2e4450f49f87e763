package coll

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"github.com/gomca/gomca/internal/runtime/core"
)

// noBoard is the offset of a board that could not be made.
const noBoard = math.MaxUint64

// meet sorts the ranks by host, and has those of each host agree on a board.
// Their leader makes it, if all of them can reach one another's memory.
func (s *schedule) meet() {
	c := s.comm
	if c.parent != nil {
		s.compareSignatures()
	}
	if kindOf(c.first.terms).direct() {
		return
	}
	if h := c.all.byHost(c.hostOf); h.leaders.size() > 1 {
		if !c.tuning.Hierarchy || h.leaders.size() == c.all.size() {
			return
		}
		c.all.hosts = h
	}
	t := c.all.onHost()
	if t.size() == 1 || !c.tuning.Shared {
		return
	}
	votes, offset := blocks{data: s.scratch(t.size()), each: 1}, plain(s.scratch(8))
	if votes.data[t.me] = 0; c.sharesMemory(t) {
		votes.data[t.me] = 1
	}
	s.gatherLinear(t, votes.at(t.me), &votes, 0)
	if t.me == 0 {
		st := s.add(hostMeeting, 0)
		st.source, st.buffer = plain(votes.data), offset
	}
	s.bcastBinomial(t, offset, 0)
	if t.me != 0 {
		s.add(joinMeeting, 0).source = offset
	}
}

func (c *Comm) sharesMemory(t *team) bool {
	net := c.process.Stack.Net
	return net != nil && !slices.ContainsFunc(t.peers, func(peer int32) bool {
		return peer != t.peers[t.me] && !net.Endpoint(int(peer)).SharesMemory()
	})
}

func (c *Comm) offerBoard(votes, answer []byte) {
	binary.LittleEndian.PutUint64(answer, noBoard)
	if slices.Contains(votes, 0) {
		return
	}
	t := c.all.onHost()
	memory, err := core.Arena.Alloc(c.geometry().size)
	if err != nil {
		return // messages serve as well
	}
	var offset uint64
	for _, peer := range t.peers[1:] {
		var ok bool
		if offset, ok = c.process.Stack.Net.Endpoint(int(peer)).Share(memory); !ok {
			_ = core.Arena.Free(memory) // it came from Alloc
			return
		}
	}
	binary.LittleEndian.PutUint64(answer, offset)
	c.useBoard(t, memory)
	freeDeserted()
}

func (c *Comm) takeBoard(answer []byte) {
	offset, t := binary.LittleEndian.Uint64(answer), c.all.onHost()
	if offset == noBoard {
		return
	}
	memory, err := c.process.Stack.Net.Endpoint(int(t.peers[0])).Map(offset, c.geometry().size)
	if err != nil {
		c.engine.Fail(fmt.Errorf("map the memory for collectives (--mca coll_sm_enable 0 does without): %w", err))
		return
	}
	c.useBoard(t, memory)
}

func (c *Comm) geometry() geometry { return geometryOf(c.all.onHost().size(), c.tuning.FragmentSize) }

func (c *Comm) useBoard(t *team, memory []byte) {
	t.board = newBoard(memory, t, c.geometry(), c)
	if t == &c.all && c.remote == nil && !c.tuning.Forced() {
		c.quickBoard = t.board
	}
}

// retired holds the boards that this process made and has left, while other
// ranks may still read them. It needs the engine's lock.
var retired []*board

// leave is a rank's last use of a board.
func (b *board) leave() {
	resident.forget(b)
	atomic.AddUint64(b.departures(), 1)
	if b.me == 0 {
		retired = append(retired, b)
		freeDeserted()
	}
}

func freeDeserted() {
	retired = slices.DeleteFunc(retired, func(b *board) bool {
		return atomic.LoadUint64(b.departures()) == uint64(len(b.seats)) && core.Arena.Free(b.memory) == nil
	})
}
