package btl

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"

	"google.golang.org/grpc"

	"github.com/gomca/gomca/internal/plugin"
	"github.com/gomca/gomca/internal/plugin/wire"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/errkey"
)

// Serve runs a component as a plugin, and does not return. It is the whole of
// the main function of an executable named mca_btl_NAME.
func Serve(c Component) {
	d := wire.Describe(c.Info())
	d.Scope, d.EagerLimit = wire.Scope(c.Scope), uint32(max(c.EagerLimit, 0))
	plugin.Serve(d, &btlServer{component: c})
}

type btlServer struct {
	wire.UnimplementedBtlServer
	component Component
	open      atomic.Bool // the fields below are set
	module    Module
	session   *plugin.Session
	relays    *Relays
	life      context.Context
	end       context.CancelFunc
}

func (s *btlServer) Register(r grpc.ServiceRegistrar) { wire.RegisterBtlServer(r, s) }

func (s *btlServer) Open(_ context.Context, session *plugin.Session, _ *wire.OpenRequest) (_ plugin.Module, err error) {
	s.module, err = s.component.Open(session.Env)
	if err != nil {
		return nil, err
	}
	s.session, s.relays = session, NewRelays(session.Engine)
	s.life, s.end = context.WithCancel(context.Background())
	s.open.Store(true)
	return s.module, nil
}

func (s *btlServer) Survey(_ context.Context, peers *wire.Peers) (*wire.Refusals, error) {
	if !s.open.Load() {
		return nil, plugin.ErrNotOpen
	}
	reasons := Survey(s.module, wire.DecodePeers(peers.Peers...))
	for i := range reasons {
		reasons[i] = strings.ToValidUTF8(reasons[i], "?")
	}
	return &wire.Refusals{Reasons: reasons}, nil
}

func (s *btlServer) Start(ctx context.Context, job mca.Job) (*wire.Started, error) {
	h, err := s.module.Start(ctx, job)
	if err != nil {
		return nil, err
	}
	if h == nil {
		go func() {
			if err := s.accept(); s.life.Err() == nil {
				s.session.Fail(err)
			}
		}()
	}
	passed, err := s.session.Files.SendRing(h)
	return &wire.Started{Ring: passed}, err
}

func (s *btlServer) accept() error {
	for {
		peer, lane, link, err := s.module.Accept(s.life)
		if err != nil {
			return err
		}
		passed, err := s.pass(peer, link)
		if err != nil {
			return err
		}
		s.session.Tell(&wire.Event{What: &wire.Event_Accepted{Accepted: &wire.Accepted{Rank: int32(peer.Rank), Lane: uint32(lane), Link: passed}}})
	}
}

func (s *btlServer) Dial(ctx context.Context, request *wire.DialRequest) (*wire.Link, error) {
	if !s.open.Load() {
		return nil, plugin.ErrNotOpen
	}
	peer := wire.DecodePeers(request.Peer)[0]
	link, err := s.module.Dial(ctx, peer, Lane(request.Lane))
	if err != nil {
		return nil, err
	}
	return s.pass(peer, link)
}

func (s *btlServer) pass(peer Peer, link Link) (*wire.Link, error) {
	if link.Port != nil && !s.component.Relays {
		return nil, errors.Join(errkey.BadFrame.Errorf("%w: a component whose links are ports must set Relays", mca.ErrProtocol), link.Close())
	}
	return s.relays.Pass(s.session.Files, s.component.Name, peer.Rank, link)
}

func (s *btlServer) Close() error {
	s.open.Store(false)
	s.end()
	return errors.Join(s.relays.Close(), s.module.Close())
}
