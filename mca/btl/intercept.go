package btl

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/tlslink"
)

// WrapperRoom is how many bytes a wrapper may add to the body of any frame, such
// as a checksum or a timestamp. It removes them before it delivers the frame.
const WrapperRoom = 256

// maxWrappedBody is the longest body that the inner port of a wrapper carries.
const maxWrappedBody = MaxBody + WrapperRoom

// Intercept returns a module whose links are ports: what wrap makes of a port
// over each link of m, which may be any btl. It suits a btl that sees or changes
// the frames of another. The component must set Relays.
//
// The port given to wrap takes bodies of up to MaxBody + [WrapperRoom] bytes.
func Intercept(m Module, wrap func(Peer, Port) Port) Module {
	return &intercepted{Module: m, wrap: wrap}
}

type intercepted struct {
	Module
	wrap  func(Peer, Port) Port
	job   mca.Job                          // set by Start
	group atomic.Pointer[interceptedGroup] // set if the inner Start gave a ring
}

// interceptedGroup stands in for the Dial and Accept of a module that has joined
// all its peers by a ring.
type interceptedGroup struct {
	*ringStreams
	peers []Peer // by slot
}

// Start keeps a ring to itself, since a rank that had it would bypass the wrapper.
func (m *intercepted) Start(ctx context.Context, job mca.Job) (*Ring, error) {
	m.job = job
	h, err := m.Module.Start(ctx, job)
	if h == nil || err != nil {
		return nil, err
	}
	peers := slices.Clone(job.Peers)
	if len(peers) == h.Members()-1 && h.Slot <= len(peers) {
		peers = slices.Insert(peers, h.Slot, Peer{Rank: -1}) // the module does not reach its own rank
	}
	if len(peers) != h.Members() {
		err := fmt.Errorf("the wrapped btl gave a ring of %d members for %d peers", h.Members(), len(job.Peers))
		return nil, errors.Join(err, h.Close())
	}
	streams, err := joinRingStreams(h)
	if err != nil {
		return nil, err
	}
	m.group.Store(&interceptedGroup{streams, peers})
	return nil, nil
}

func (m *intercepted) Dial(ctx context.Context, p Peer, lane Lane) (Link, error) {
	group := m.group.Load()
	if group == nil {
		link, err := m.Module.Dial(ctx, p, lane)
		if err != nil {
			return Link{}, err
		}
		return m.intercept(ctx, p, lane, link, tlslink.Dial)
	}
	slot := slices.IndexFunc(group.peers, func(other Peer) bool { return other.Rank == p.Rank })
	if slot < 0 {
		return Link{}, ErrUnreachable
	}
	stream, err := group.dial(slot, lane)
	if err != nil {
		return Link{}, err
	}
	return Link{Port: m.wrap(p, newStreamPort(stream))}, nil
}

func (m *intercepted) Accept(ctx context.Context) (Peer, Lane, Link, error) {
	group := m.group.Load()
	if group == nil {
		return m.acceptLink(ctx)
	}
	stream, err := group.accept(ctx)
	if err != nil {
		return Peer{}, 0, Link{}, err
	}
	p := group.peers[stream.member.slot]
	return p, stream.lane, Link{Port: m.wrap(p, newStreamPort(stream))}, nil
}

func (m *intercepted) acceptLink(ctx context.Context) (Peer, Lane, Link, error) {
	for {
		p, lane, link, err := m.Module.Accept(ctx)
		if err != nil {
			return p, lane, link, err
		}
		link, err = m.intercept(ctx, p, lane, link, tlslink.Accept)
		if !tlslink.HungUp(err) { // a dialler that has left reports its own failure
			return p, lane, link, err
		}
	}
}

func (m *intercepted) intercept(ctx context.Context, p Peer, lane Lane, link Link, shakeHands tlslink.Handshake) (Link, error) {
	var inner Port
	switch {
	case link.Stream != nil && m.job.Encrypts(p): // the rank never sees this socket, so it cannot do that
		conn, err := shakeHands(ctx, link.Stream, m.job, p.Rank, uint8(lane))
		if err != nil {
			return Link{}, err
		}
		inner = newStreamPort(conn)
	case link.Stream != nil:
		inner = newStreamPort(link.Stream)
	case link.Port != nil:
		inner = newSplitPort(link.Port)
	case link.Ring != nil:
		stream, err := pairStream(link.Ring)
		if err != nil {
			return Link{}, err
		}
		inner = newStreamPort(stream)
	default:
		return Link{}, errors.New("the wrapped btl gave an empty link")
	}
	return Link{Port: m.wrap(p, inner)}, nil
}

func (m *intercepted) Close() error {
	err := m.Module.Close()
	if group := m.group.Load(); group != nil {
		err = errors.Join(err, group.Close())
	}
	return err
}
