package spml

import (
	"context"

	"github.com/gomca/gomca/internal/plugin/carrier"
	"github.com/gomca/gomca/internal/plugin/relay"
	"github.com/gomca/gomca/mca"
)

// carrierServer serves an spml that relays.
type carrierServer struct {
	carrier.Server
	component Component
}

func (s *carrierServer) open(env relay.Env) (relay.Module, relay.Handler, error) {
	m, opened, err := s.component.openWith(Env{Env: env.Env, Engine: env.Engine}, env.Segment)
	segment := opened.Segment.Bytes
	s.Open("spml", env, segment, func(region int) int {
		if region != 0 {
			return 0
		}
		return len(segment)
	})
	return servedModule{m, s, env.Rank}, s, err
}

// servedModule is the module as the relay starts it.
type servedModule struct {
	Module
	server *carrierServer
	rank   int
}

func (m servedModule) Start(ctx context.Context, job mca.Job) error {
	access, err := m.server.component.Start(ctx, m.Module, m.rank, job)
	if err == nil {
		m.server.Start(access.Carrier)
	}
	return err
}

func (m servedModule) String() string { return mca.DetailOf(m.Module) }
