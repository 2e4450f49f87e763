package osc

import (
	"context"
	"errors"
	"sync/atomic"

	"google.golang.org/grpc"

	"github.com/gomca/gomca/internal/plugin"
	"github.com/gomca/gomca/internal/plugin/relay"
	"github.com/gomca/gomca/internal/plugin/wire"
	"github.com/gomca/gomca/mca"
)

// Serve runs a component as a plugin, and does not return. It is the whole of
// the main function of an executable named mca_osc_NAME.
func Serve(c Component) {
	d := wire.Describe(c.Info())
	if !c.Relays {
		plugin.Serve(d, &mapperServer{component: c})
	}
	s := &carrierServer{component: c, sizes: map[int]int{}}
	relay.Serve(d, s.open, s.register)
}

// mapperServer serves a component that does not relay.
type mapperServer struct {
	wire.UnimplementedMapperServer
	component Component
	opened    atomic.Bool // the fields below are set
	files     *plugin.Descriptors
	module    Mapper
}

func (s *mapperServer) Register(r grpc.ServiceRegistrar) { wire.RegisterMapperServer(r, s) }

func (s *mapperServer) Open(ctx context.Context, session *plugin.Session, request *wire.OpenRequest) (plugin.Module, error) {
	arena, err := session.Files.TakeOne(ctx, request.Arena)
	if err != nil {
		return nil, err
	}
	m, err := s.component.OpenChecked(Env{Env: session.Env, Arena: arena, Engine: session.Engine})
	if err != nil {
		return nil, err
	}
	s.files, s.module = session.Files, m.(Mapper)
	s.opened.Store(true)
	return m, nil
}

func (s *mapperServer) Arena(ctx context.Context, peer *wire.Peer) (*wire.Files, error) {
	if !s.opened.Load() {
		return nil, plugin.ErrNotOpen
	}
	file, err := s.module.Arena(ctx, wire.DecodePeers(peer)[0])
	if err != nil {
		return nil, err
	}
	passed, err := s.files.Send(file)
	return passed, errors.Join(err, file.Close())
}

func (*mapperServer) Start(context.Context, mca.Job) (*wire.Started, error) {
	return &wire.Started{}, nil
}

func (s *mapperServer) Close() error { return s.module.Close() }
