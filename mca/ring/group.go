package ring

import (
	"errors"
	"fmt"
	"math/bits"
	"sync/atomic"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/mca/shm"
)

// watched is how many of the following members each one watches for death. A
// few witnesses are enough to end the job, and Linux lets only 100 nested epoll
// sets hold one file.
const watched = 8

// Group is a member's view of a group. Its methods and those of its peers need
// the engine locked.
type Group struct {
	polled    []*Peer // those that have announced a first record
	latest    *Peer   // the last to have been read
	announced *uint64
	seen      uint64 // the value of announced that polled reflects
	engine    *progress.Engine
	state     *uint64
	starved   bool  // a writer has found no room since the last sleep
	overrun   *Peer // one whose position makes no sense, for the next Poll to report

	layout layout
	mem    []byte
	handle *Handle
	inbox  int
	peers  []*Peer
	pool   pool
	arena  *shm.Arena

	bellBuffer bellBuffer
	fillSpace  shm.FillSpace
}

// Join maps a group and has the engine poll it. It takes ownership of h. Each
// peer that may send needs a Receiver before the engine is unlocked. Bodies in
// arena are lent to readers, and not copied.
func Join(engine *progress.Engine, h *Handle, arena *shm.Arena) (*Group, error) {
	l, mem, err := mapGroup(h)
	if err != nil {
		return nil, errors.Join(err, h.Close())
	}
	g := &Group{
		engine: engine, layout: l, mem: mem, handle: h, arena: arena, inbox: int(h.Files[1].Fd()),
		announced: shm.Word(mem, l.control(h.Slot)+announceOffset),
		state:     shm.Word(mem, l.control(h.Slot)+stateOffset),
		pool:      newPool(l.Chunks, l.members),
	}
	for slot := range l.members {
		g.peers = append(g.peers, g.newPeer(slot))
	}
	engine.Add(g)
	err = engine.Watch(g.inbox, progress.Readable, g.answerBell)
	for i := 1; i <= min(watched, l.members-1) && err == nil; i++ {
		p := g.peers[(h.Slot+i)%l.members]
		err = engine.Watch(p.bell, progress.Hangup, p.hungUp)
	}
	if err != nil {
		return nil, errors.Join(err, g.Close())
	}
	return g, nil
}

func mapGroup(h *Handle) (layout, []byte, error) {
	if h.Slot < 0 || h.Slot >= h.Members() {
		return layout{}, nil, fmt.Errorf("a ring with %d descriptors has no slot %d", len(h.Files), h.Slot)
	}
	var header [headerSize]byte
	if _, err := h.Files[0].ReadAt(header[:], 0); err != nil {
		return layout{}, nil, fmt.Errorf("read a ring's header: %w", err)
	}
	l, err := parseHeader(&header)
	if err != nil {
		return layout{}, nil, err
	}
	if l.members != h.Members() {
		return layout{}, nil, fmt.Errorf("a ring of %d members came with %d bells", l.members, h.Members())
	}
	mem, err := shm.Map(h.Files[0], 0, l.size())
	return l, mem, err
}

// Slot is this member's place in the group.
func (g *Group) Slot() int { return g.handle.Slot }

// Members is the size of the group.
func (g *Group) Members() int { return len(g.peers) }

// Peer returns the two rings between this member and the one in slot.
func (g *Group) Peer(slot int) *Peer { return g.peers[slot] }

// PollDirect delivers the frames that a peer's Placer takes.
func (g *Group) PollDirect() (frames int, all bool) {
	all = atomic.LoadUint64(g.announced) == g.seen && g.overrun == nil
	for _, p := range g.polled {
		if p.ready() {
			frames += p.place()
			all = all && !p.refused
			g.latest = p
		} else if p.tail-p.published >= uint64(len(p.in)/8) || p == g.latest && p.expected > recordAlign-recordHead {
			p.prepare()
		}
	}
	return frames, all
}

// Poll delivers the frames that have arrived.
func (g *Group) Poll() int {
	if atomic.LoadUint64(g.announced) != g.seen {
		g.admitWriters()
	}
	frames, all := g.PollDirect()
	if all {
		return frames
	}
	for _, p := range g.polled {
		if p.refused {
			p.refused = false
			frames += p.read()
		}
	}
	if p := g.overrun; p != nil {
		g.overrun = nil
		p.violate("it claims to have read to position %d of %d", atomic.LoadUint64(p.theirTail), p.head)
	}
	return frames
}

func (g *Group) admitWriters() {
	g.seen = atomic.LoadUint64(g.announced)
	for first := 0; first < len(g.peers); first += 64 {
		for set := atomic.LoadUint64(g.writerBits(g.Slot(), first)); set != 0; set &= set - 1 {
			slot := first + bits.TrailingZeros64(set)
			if slot < len(g.peers) && !g.peers[slot].polled {
				g.peers[slot].polled = true
				g.polled = append(g.polled, g.peers[slot])
			}
		}
	}
}

// announce asks reader to poll this member's ring from now on.
func (g *Group) announce(reader int) {
	atomic.OrUint64(g.writerBits(reader, g.Slot()), 1<<(g.Slot()%64))
	atomic.AddUint64(shm.Word(g.mem, g.layout.control(reader)+announceOffset), 1)
}

func (g *Group) writerBits(reader, writer int) *uint64 {
	return shm.Word(g.mem, g.layout.control(reader)+announceOffset+8+writer/64*8)
}

// Arm asks the other members to ring the bell.
func (g *Group) Arm() bool {
	state := uint64(asleep)
	if g.starved {
		state = asleepForRoom
	}
	atomic.StoreUint64(g.state, state)
	return true
}

// Disarm undoes Arm.
func (g *Group) Disarm() {
	g.starved = false
	atomic.StoreUint64(g.state, awake)
}

// Close leaves the group. The others take it for a death if the engine has
// failed, and otherwise read what was sent and see an orderly end. Do not call
// it from a Receiver.
func (g *Group) Close() error {
	if g.mem == nil {
		return nil
	}
	if err := g.engine.Err(); err == nil || errors.Is(err, mca.ErrClosed) {
		atomic.StoreUint64(g.state, left)
	}
	g.engine.Remove(g)
	g.engine.Unwatch(g.inbox)
	var err error
	for _, p := range g.peers {
		g.engine.Unwatch(p.bell)
		if p.remote != nil {
			err = errors.Join(err, p.remote.Close())
		}
	}
	mem := g.mem
	g.mem = nil
	return errors.Join(err, shm.Unmap(mem), g.handle.Close())
}
