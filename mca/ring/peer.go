package ring

import (
	"errors"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/errkey"
	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/mca/shm"
)

// Receiver takes what arrives from one peer, with the engine locked.
type Receiver interface {
	// Receive is given each frame in order. The body is valid during the call
	// only. If Receive returns false, the frame is offered again at a later poll.
	Receive(kind uint8, word uint64, body []byte) bool
	// Ended is told when the peer is gone: with io.EOF if it left in good order,
	// in which case frames that it sent may still follow.
	Ended(cause error)
}

// Placer takes frames by the shortest way, which a direct call can use (see package progress).
type Placer interface {
	// PlaceDirect takes a frame by returning the place for its body, of that length,
	// which is filled at once. A frame that it refuses goes to the Receiver.
	PlaceDirect(from int32, kind uint8, word uint64, length int) (place []byte, ok bool)
}

// Peer is the pair of rings between this member and another, or itself.
type Peer struct {
	// Receiver must be set before the peer's first frame is polled.
	Receiver Receiver
	// Placer, if set, is offered frames first, and told that they are from Rank.
	Placer Placer
	Rank   int32

	replySlot
	writer
	reader
	state   *uint64
	group   *Group
	slot    int
	bell    int
	polled  bool
	dropped bool        // it has failed
	shared  bool        // it has been sent our arena
	remote  *shm.Remote // its arena
}

func (g *Group) newPeer(slot int) *Peer {
	l, me := g.layout, g.Slot()
	return &Peer{
		group: g, slot: slot, bell: int(g.handle.Files[2+slot].Fd()),
		state:     shm.Word(g.mem, l.control(slot)+stateOffset),
		replySlot: newReplySlot(g.mem[l.replySlot(me, slot):], me, slot),
		writer: writer{
			out:       g.mem[l.ring(slot, me):][:l.RingSize],
			theirTail: shm.Word(g.mem, l.tail(slot, me)),
			maxInline: l.RingSize / 4,
			loans:     make([]loan, 0, l.Depth),
		},
		reader: reader{
			in:     g.mem[l.ring(me, slot):][:l.RingSize],
			myTail: shm.Word(g.mem, l.tail(me, slot)),
		},
	}
}

// Wake ends the peer's sleep, after a store to memory that it may be watching.
func (p *Peer) Wake() {
	if atomic.LoadUint64(p.state) != awake {
		p.ringBell()
	}
}

var errDied = errors.New("its process ended")

func (p *Peer) hungUp(progress.Events) {
	p.group.engine.Unwatch(p.bell)
	if atomic.LoadUint64(p.state) == left {
		p.end(io.EOF)
	} else {
		p.end(errDied)
	}
}

// violate reports that what the peer wrote to shared memory makes no sense.
func (p *Peer) violate(format string, args ...any) {
	p.end(errkey.BadFrame.Errorf("%w: "+format, append([]any{mca.ErrProtocol}, args...)...))
}

func (p *Peer) end(cause error) {
	if p.Receiver != nil {
		p.Receiver.Ended(cause)
	} else if !errors.Is(cause, io.EOF) && !p.group.engine.SurvivesPeers() { // or else the link that serves it tells
		p.group.engine.Fail(fmt.Errorf("%w: member %d of a ring: %w", mca.ErrPeerLost, p.slot, cause))
	}
}
