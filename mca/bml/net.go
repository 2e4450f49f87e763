// Package bml manages the links that btls make, for the component that uses
// them. It gives an ordered, reliable stream of frames to each rank, whatever
// carries it, and moves large buffers by the fastest means that a link has.
//
// Unless its comment says otherwise, a method needs the engine locked.
package bml

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/mca/ring"
	"github.com/gomca/gomca/mca/shm"
)

// MaxKind is the largest kind of frame that a user of the net may send.
const MaxKind = 127

// Handler takes the frames that arrive. If it is also a [ring.Placer], it is offered
// a ring's frames that way first, and must refuse those whose kind is above MaxKind.
type Handler interface {
	// Receive is given each frame of a rank in order, from inside a poll. It may
	// send. The body is valid during the call only. An error fails the engine.
	Receive(from *Endpoint, kind uint8, word uint64, body []byte) error
}

// Config is what a net is made from.
type Config struct {
	Engine     *progress.Engine
	Arena      *shm.Arena // buffers in it are shared with peers on the host
	Rank, Size int
	// Dial asks for a link to a rank, at the first send to one that has none. It is
	// called with the engine locked and must not block. The answer is a later call
	// of Attach, or of the engine's FailPeer or Fail.
	Dial func(rank int)
	// Beside, if not nil, is another net of the engine, whose rings this one's
	// streams are not to slow.
	Beside *Net
}

// Route says what a link is like.
type Route struct {
	// Name is the btl's, for messages.
	Name string
	// EagerLimit is the largest message to send before its receive is posted.
	EagerLimit int
	// Relayed means that the link is a ring to a plugin, and not to the peer. Attach
	// takes it from the link.
	Relayed bool
}

// Net is one lane's links to the ranks of the job.
type Net struct {
	config    Config
	engine    *progress.Engine
	handler   Handler
	endpoints []*Endpoint
	busy      []*Endpoint // those with frames or transfers waiting to go
	polled    bool        // the engine polls the net, as it does only while some are busy
	transfers transfers
	window    Window
	streams   *streams // nil until one is attached
	hasRings  bool     // to other ranks
	groups    []*ring.Group
	closers   []func() error
	left      func(rank int) // from OnLeave
}

// New returns a net without links. It needs no lock.
func New(config Config) *Net {
	return &Net{config: config, engine: config.Engine, endpoints: make([]*Endpoint, config.Size)}
}

func (n *Net) besideRings() bool { return n != nil && (n.hasRings || n.config.Beside.besideRings()) }

// Serve names the handler. Call it before any link is attached; it needs no lock.
func (n *Net) Serve(h Handler) { n.handler = h }

// Grow makes room for ranks up to size.
func (n *Net) Grow(size int) {
	n.endpoints = append(n.endpoints, make([]*Endpoint, size-len(n.endpoints))...)
}

// Endpoint returns the way to a rank.
func (n *Net) Endpoint(rank int) *Endpoint {
	if n.endpoints[rank] == nil {
		n.endpoints[rank] = &Endpoint{net: n, rank: rank, link: unlinked{}, unblocked: unlinked{}}
	}
	return n.endpoints[rank]
}

// AttachGroup adds the ring that a btl's Start returned, and takes ownership of
// it. Ranks gives the rank in each slot, or -1 where another btl serves that
// rank. Call it unlocked, from any goroutine.
func (n *Net) AttachGroup(h *btl.Ring, ranks []int, route Route) error {
	n.engine.Lock()
	defer n.engine.Unlock()
	return n.attachGroup(h, ranks, route)
}

func (n *Net) attachGroup(h *btl.Ring, ranks []int, route Route) error {
	if h.Members() != len(ranks) {
		return errors.Join(fmt.Errorf("btl/%s gave a ring of %d members for %d ranks", route.Name, h.Members(), len(ranks)), h.Close())
	}
	g, err := ring.Join(n.engine, h, n.config.Arena)
	if err != nil {
		return fmt.Errorf("btl/%s: %w", route.Name, err)
	}
	n.introduce(g)
	n.groups = append(n.groups, g)
	n.closers = append(n.closers, g.Close)
	for slot, rank := range ranks {
		if rank >= 0 {
			ep := n.Endpoint(rank)
			g.Peer(slot).Receiver = ep.receiver(route)
			g.Peer(slot).Placer, _ = n.handler.(ring.Placer)
			g.Peer(slot).Rank = int32(rank)
			ep.drops = append(ep.drops, g.Peer(slot).Drop)
			ep.adopt(g.Peer(slot), route)
			n.hasRings = n.hasRings || rank != n.config.Rank
		}
	}
	return nil
}

// Attach adds a link that was dialled or accepted, and takes ownership of it. A
// rank is sent to over its first link, and read from over all. Call it unlocked,
// from any goroutine.
func (n *Net) Attach(rank int, l btl.Link, route Route) error {
	n.engine.Lock()
	defer n.engine.Unlock()
	switch {
	case n.engine.Err() != nil:
		return errors.Join(n.engine.Err(), l.Close())
	case rank < 0 || rank >= len(n.endpoints):
		return errors.Join(fmt.Errorf("btl/%s gave a link to rank %d of %d", route.Name, rank, len(n.endpoints)), l.Close())
	case n.Endpoint(rank).err != nil:
		return l.Close()
	case l.Ring != nil:
		ranks := []int{rank, rank}
		ranks[l.Ring.Slot&1], route.Relayed = -1, l.Relayed
		return n.attachGroup(l.Ring, ranks, route)
	case l.Stream != nil:
		return n.attachStream(n.Endpoint(rank), l, route)
	case l.Port != nil:
		n.attachPort(n.Endpoint(rank), l.Port, route)
		return nil
	}
	return fmt.Errorf("btl/%s gave an empty link", route.Name)
}

// Idle reports that everything sent has been handed to a link.
func (n *Net) Idle() bool { return len(n.busy) == 0 && n.streams.idle() }

// Close releases every link, and closes the engine to further use. Call it
// unlocked.
func (n *Net) Close() (err error) {
	n.engine.Lock()
	defer n.engine.Unlock()
	n.engine.Fail(mca.ErrClosed)
	for _, ep := range n.endpoints {
		if ep != nil {
			ep.link, ep.unblocked, ep.direct, ep.mover = unlinked{}, unlinked{}, nil, nil
		}
	}
	for _, closeLink := range n.closers {
		err = errors.Join(err, closeLink())
	}
	n.closers = nil
	return err
}

func (n *Net) markBusy(ep *Endpoint) {
	if !ep.busy {
		ep.busy = true
		n.busy = append(n.busy, ep)
	}
	if !n.polled {
		n.polled = true
		n.engine.Add((*backlog)(n))
	}
}

// backlog is the net as a source of work: it retries what found no room.
type backlog Net

func (b *backlog) Poll() (work int) {
	for i := 0; i < len(b.busy); i++ {
		work += b.busy[i].flush()
	}
	b.busy = slices.DeleteFunc(b.busy, func(ep *Endpoint) bool {
		ep.busy = ep.hasBacklog()
		return !ep.busy
	})
	if len(b.busy) == 0 {
		b.polled = false
		b.engine.Remove(b)
	}
	return work
}

// Arm has nothing to do: a link that refused a frame wakes the engine for room.
func (*backlog) Arm() bool { return true }

func (*backlog) Disarm() {}
