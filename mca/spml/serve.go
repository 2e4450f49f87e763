package spml

import (
	"context"
	"errors"
	"os"
	"slices"

	"google.golang.org/grpc"

	"github.com/gomca/gomca/internal/plugin"
	"github.com/gomca/gomca/internal/plugin/relay"
	"github.com/gomca/gomca/internal/plugin/wire"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/errkey"
	"github.com/gomca/gomca/mca/fdpass"
	"github.com/gomca/gomca/mca/shm"
)

// Serve runs a component as a plugin, and does not return. It is the whole of
// the main function of an executable named mca_spml_NAME.
func Serve(c Component) {
	d := wire.Describe(c.Info())
	if !c.Relays {
		plugin.Serve(d, &handoverServer{component: c})
	}
	s := &carrierServer{component: c}
	relay.Serve(d, s.open, func(r grpc.ServiceRegistrar) { wire.RegisterCarrierServer(r, s) })
}

// openWith maps the rank's segment, for the life of the process, and opens c.
func (c Component) openWith(env Env, file *os.File) (Module, Env, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, env, errkey.BadFrame.Errorf("%w: an spml needs a segment: %w", mca.ErrProtocol, err)
	}
	env.Segment.File = file
	env.Segment.Bytes, err = shm.Map(file, 0, int(info.Size()))
	if err != nil {
		return nil, env, err
	}
	m, err := c.Open(env)
	return m, env, err
}

// Start starts one of c's modules, and holds it to its part of the contract. It is
// for the framework; components have no need of it.
func (c Component) Start(ctx context.Context, m Module, rank int, job mca.Job) (Access, error) {
	access, err := m.Start(ctx, job)
	switch {
	case err != nil:
		return Access{}, err
	case c.Relays != (access.Carrier != nil):
		err = errkey.BadFrame.Errorf("%w: Start must return a carrier if, and only if, the component relays", mca.ErrProtocol)
	case !c.Relays && !slices.EqualFunc(job.Peers, access.Segments, func(p mca.Peer, f *os.File) bool { return (p.Rank == rank) == (f == nil) }):
		err = errkey.BadFrame.Errorf("%w: Start must return the segment of each of its %d peers, with nil for its own", mca.ErrProtocol, len(job.Peers))
	default:
		return access, nil
	}
	return Access{}, errors.Join(err, fdpass.Close(access.Segments...))
}

// handoverServer serves a component that does not relay.
type handoverServer struct {
	component Component
	session   *plugin.Session
	module    Module
}

func (*handoverServer) Register(grpc.ServiceRegistrar) {}

func (s *handoverServer) Open(ctx context.Context, session *plugin.Session, request *wire.OpenRequest) (plugin.Module, error) {
	file, err := session.Files.TakeOne(ctx, request.Segment)
	if err != nil {
		return nil, err
	}
	s.session = session
	s.module, _, err = s.component.openWith(Env{Env: session.Env, Engine: session.Engine}, file)
	return s.module, err
}

func (s *handoverServer) Start(ctx context.Context, job mca.Job) (*wire.Started, error) {
	access, err := s.component.Start(ctx, s.module, s.session.Env.Rank, job)
	if err != nil {
		return nil, err
	}
	others := slices.DeleteFunc(access.Segments, func(f *os.File) bool { return f == nil })
	passed, err := s.session.Files.Send(others...)
	return &wire.Started{Segments: passed}, errors.Join(err, fdpass.Close(others...))
}

func (s *handoverServer) Close() error { return s.module.Close() }
