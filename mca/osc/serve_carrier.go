package osc

import (
	"context"
	"sync/atomic"

	"google.golang.org/grpc"

	"github.com/gomca/gomca/internal/plugin"
	"github.com/gomca/gomca/internal/plugin/carrier"
	"github.com/gomca/gomca/internal/plugin/relay"
	"github.com/gomca/gomca/internal/plugin/wire"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/errkey"
)

// carrierServer serves a component that relays.
type carrierServer struct {
	wire.UnimplementedRegionsServer
	component Component
	commands  carrier.Server
	opened    atomic.Bool // the fields below are set
	env       relay.Env
	module    Carrier
	sizes     map[int]int // of the regions; it needs the engine locked
}

func (s *carrierServer) register(r grpc.ServiceRegistrar) {
	wire.RegisterCarrierServer(r, &s.commands)
	wire.RegisterRegionsServer(r, s)
}

func (s *carrierServer) open(env relay.Env) (relay.Module, relay.Handler, error) {
	m, err := s.component.OpenChecked(Env{Env: env.Env, Arena: env.Arena.Arena().File(), Engine: env.Engine})
	if err != nil {
		return nil, nil, err
	}
	s.env, s.module = env, m.(Carrier)
	s.commands.Open("osc", env, nil, func(region int) int { return s.sizes[region] })
	s.commands.Start(s.module)
	s.opened.Store(true)
	return servedModule{m}, &s.commands, nil
}

// servedModule is the module as the relay wants it.
type servedModule struct{ Module }

func (servedModule) Start(context.Context, mca.Job) error { return nil }

func (m servedModule) String() string { return mca.DetailOf(m.Module) }

func (s *carrierServer) Register(_ context.Context, block *wire.ArenaBlock) (*wire.Region, error) {
	if !s.opened.Load() {
		return nil, plugin.ErrNotOpen
	}
	s.env.Engine.Lock()
	memory, err := s.env.Arena.Bytes(block.Offset, int(block.Length))
	s.env.Engine.Unlock()
	if err != nil {
		return nil, err
	}
	region, key, err := s.module.Register(memory)
	if err != nil {
		return nil, err
	}
	s.keep(region, len(memory))
	return &wire.Region{Number: uint32(region), Key: []byte(key)}, nil
}

func (s *carrierServer) Import(_ context.Context, remote *wire.RemoteRegion) (*wire.Region, error) {
	if !s.opened.Load() {
		return nil, plugin.ErrNotOpen
	}
	region, err := s.module.Import(wire.DecodePeers(remote.Peer)[0], string(remote.Key), int(remote.Length))
	if err != nil {
		return nil, err
	}
	s.keep(region, int(remote.Length))
	return &wire.Region{Number: uint32(region)}, nil
}

func (s *carrierServer) keep(region, size int) {
	s.env.Engine.Lock()
	defer s.env.Engine.Unlock()
	s.sizes[region] = size
}

func (s *carrierServer) Release(_ context.Context, region *wire.Region) (*wire.Empty, error) {
	if !s.opened.Load() {
		return nil, plugin.ErrNotOpen
	}
	number := int(region.Number)
	s.env.Engine.Lock()
	_, known := s.sizes[number]
	delete(s.sizes, number)
	s.env.Engine.Unlock()
	if !known {
		return nil, errkey.BadFrame.Errorf("%w: there is no region %d", mca.ErrProtocol, number)
	}
	return &wire.Empty{}, s.module.Release(number)
}
