package spml

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/gomca/gomca/internal/plugin"
	"github.com/gomca/gomca/internal/plugin/relay"
	"github.com/gomca/gomca/internal/plugin/wire"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/errkey"
)

// carrierServer answers the calls of a rank to an spml that relays.
type carrierServer struct {
	wire.UnimplementedCarrierServer
	component Component
	started   atomic.Bool // the fields below are set
	carrier   Carrier
	*server
}

func (s *carrierServer) open(env relay.Env) (relay.Module, relay.Handler, error) {
	m, opened, err := s.component.openWith(Env{Env: env.Env, Engine: env.Engine}, env.Segment)
	s.server = newServer(env, opened.Segment.Bytes)
	return servedModule{m, s}, s.server, err
}

// servedModule is the module as the relay starts it.
type servedModule struct {
	Module
	server *carrierServer
}

func (m servedModule) Start(ctx context.Context, job mca.Job) error {
	access, err := m.server.component.Start(ctx, m.Module, m.server.env.Rank, job)
	m.server.carrier = access.Carrier
	m.server.started.Store(err == nil)
	return err
}

func (m servedModule) String() string {
	if described, ok := m.Module.(fmt.Stringer); ok {
		return described.String()
	}
	return ""
}

func (s *carrierServer) OpenContext(context.Context, *wire.Empty) (*wire.Context, error) {
	if !s.started.Load() {
		return nil, plugin.ErrNotOpen
	}
	c, err := s.carrier.NewContext()
	if err != nil {
		return nil, err
	}
	s.env.Engine.Lock()
	defer s.env.Engine.Unlock()
	number, slot := s.contexts.Add()
	*slot = &servedContext{Context: c}
	return &wire.Context{Number: uint32(number)}, nil
}

func (s *carrierServer) CloseContext(_ context.Context, c *wire.Context) (*wire.Empty, error) {
	if !s.started.Load() {
		return nil, plugin.ErrNotOpen
	}
	s.env.Engine.Lock()
	closing := s.context(c.Number)
	if closing != nil {
		s.contexts.Delete(uint64(c.Number))
	}
	s.env.Engine.Unlock()
	if closing == nil {
		return nil, errkey.BadFrame.Errorf("%w: there is no context %d", mca.ErrProtocol, c.Number)
	}
	return &wire.Empty{}, closing.Close()
}
