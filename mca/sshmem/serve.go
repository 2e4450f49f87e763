package sshmem

import (
	"context"
	"errors"
	"sync/atomic"

	"google.golang.org/grpc"

	"github.com/gomca/gomca/internal/plugin"
	"github.com/gomca/gomca/internal/plugin/wire"
	"github.com/gomca/gomca/mca"
)

// Serve runs a component as a plugin, and does not return. It is the whole of
// the main function of an executable named mca_sshmem_NAME.
func Serve(c Component) { plugin.Serve(wire.Describe(c.Info()), &server{component: c}) }

type server struct {
	wire.UnimplementedSymmetricMemoryServer
	component Component
	opened    atomic.Bool // the fields below are set
	files     *plugin.Descriptors
	module    Module
}

func (s *server) Register(r grpc.ServiceRegistrar) { wire.RegisterSymmetricMemoryServer(r, s) }

func (s *server) Open(_ context.Context, session *plugin.Session, _ *wire.OpenRequest) (plugin.Module, error) {
	m, err := s.component.Open(session.Env)
	if err != nil {
		return nil, err
	}
	if _, allocates := m.(Allocator); allocates {
		return nil, errors.Join(mca.Unavailable(errors.New("it allocates the heap in its own process, so the program must link it")), m.Close())
	}
	s.files, s.module = session.Files, m
	s.opened.Store(true)
	return m, nil
}

func (s *server) Create(_ context.Context, size *wire.SegmentSize) (*wire.Files, error) {
	if !s.opened.Load() {
		return nil, plugin.ErrNotOpen
	}
	file, err := s.module.Create(int(size.Length))
	if err != nil {
		return nil, err
	}
	passed, err := s.files.Send(file)
	return passed, errors.Join(err, file.Close())
}

func (*server) Start(context.Context, mca.Job) (*wire.Started, error) { return &wire.Started{}, nil }

func (s *server) Close() error { return s.module.Close() }
