package bootstrap

import (
	"context"
	"errors"
	"os"
	"strings"
	"sync/atomic"

	"google.golang.org/grpc"

	"github.com/gomca/gomca/internal/plugin"
	"github.com/gomca/gomca/internal/plugin/wire"
	"github.com/gomca/gomca/mca"
)

// Serve runs a component as a plugin, and does not return. It is the whole of
// the main function of an executable named mca_bootstrap_NAME.
func Serve(c Component) { plugin.Serve(wire.Describe(c.Info()), &server{component: c}) }

// server opens its component in Join, and not in Open, since a plugin starts
// without the launcher's variables.
type server struct {
	wire.UnimplementedBootstrapServer
	component Component
	session   atomic.Pointer[plugin.Session]
	module    atomic.Pointer[Module]
}

func (s *server) Register(r grpc.ServiceRegistrar) { wire.RegisterBootstrapServer(r, s) }

func (s *server) Open(_ context.Context, session *plugin.Session, _ *wire.OpenRequest) (plugin.Module, error) {
	s.session.Store(session)
	return s, nil
}

func (*server) Start(context.Context, mca.Job) (*wire.Started, error) { return &wire.Started{}, nil }

func (s *server) Join(_ context.Context, request *wire.JoinRequest) (*wire.Place, error) {
	session := s.session.Load()
	if session == nil {
		return nil, plugin.ErrNotOpen
	}
	for _, entry := range request.Environ {
		name, value, _ := strings.Cut(string(entry), "=")
		if _, set := os.LookupEnv(name); !set {
			_ = os.Setenv(name, value) // a name that cannot be set is no launcher's
		}
	}
	m, err := s.component.Open(session.Env)
	if err != nil {
		return nil, err
	}
	s.module.Store(&m)
	go func() {
		<-m.Lost()
		session.Fail(errors.New("its launcher is gone"))
	}()
	place := m.Place()
	return &wire.Place{Rank: int32(place.Rank), Size: int32(place.Size), Supervised: place.Supervised, TimesOut: place.TimesOut}, nil
}

func (s *server) joined() (Module, error) {
	if m := s.module.Load(); m != nil {
		return *m, nil
	}
	return nil, plugin.ErrNotOpen
}

func (s *server) Application(context.Context, *wire.Empty) (*wire.ApplicationReply, error) {
	m, err := s.joined()
	if err != nil {
		return nil, err
	}
	number, universe, err := m.Application()
	return &wire.ApplicationReply{Number: int32(number), Universe: int32(universe)}, err
}

func (s *server) Allgather(mine *wire.Published, stream grpc.ServerStreamingServer[wire.Published]) error {
	m, err := s.joined()
	if err != nil {
		return err
	}
	all, err := m.Allgather(mine.Data)
	if err != nil {
		return errors.New(string(mca.EncodeError(err)))
	}
	for _, data := range all {
		if err := stream.Send(&wire.Published{Data: data}); err != nil {
			return err
		}
	}
	return nil
}

func (s *server) Barrier(context.Context, *wire.Empty) (*wire.Empty, error) {
	m, err := s.joined()
	if err != nil {
		return nil, err
	}
	return &wire.Empty{}, m.Barrier()
}

func (s *server) Abort(_ context.Context, request *wire.AbortRequest) (*wire.AbortReply, error) {
	m, err := s.joined()
	if err != nil {
		return nil, err
	}
	asked := m.Abort(Abort{Status: int(request.Status), Message: string(request.Message), PeerLost: request.PeerLost})
	return &wire.AbortReply{Asked: asked}, nil
}

func (s *server) Close() error {
	if m := s.module.Swap(nil); m != nil {
		return (*m).Close()
	}
	return nil
}
