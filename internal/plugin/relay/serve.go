package relay

import (
	"context"
	"errors"
	"os"
	"sync/atomic"

	"google.golang.org/grpc"

	"github.com/gomca/gomca/internal/plugin"
	"github.com/gomca/gomca/internal/plugin/wire"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/bml"
	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/mca/errkey"
	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/mca/shm"
)

// Env is what a framework opens a component with, inside a plugin.
type Env struct {
	mca.Env
	Engine  *progress.Engine
	Net     *bml.Net       // nil unless the description sets UsesBtl
	Arena   *shm.RankArena // the rank's; it needs the engine locked
	Channel *Channel       // usable once Open has returned
	Segment *os.File       // of an spml
}

// Module is an open component, apart from its data path.
type Module interface {
	Addr() string
	Start(ctx context.Context, job mca.Job) error
	Close() error
}

// Open opens a component, and returns with it the handler of the rank's commands.
type Open func(Env) (Module, Handler, error)

// Serve runs a component as a plugin, with any services of its framework's own,
// and does not return.
func Serve(d *wire.Description, open Open, services ...func(grpc.ServiceRegistrar)) {
	plugin.Serve(d, &server{usesBTL: d.UsesBtl, open: open, services: services})
}

type server struct {
	wire.UnimplementedLinkUserServer
	usesBTL  bool
	open     Open
	services []func(grpc.ServiceRegistrar)
	linked   atomic.Bool // the fields below are set, and there is a net
	env      Env
	files    *plugin.Descriptors
	module   Module
}

func (s *server) Register(r grpc.ServiceRegistrar) {
	wire.RegisterLinkUserServer(r, s)
	for _, register := range s.services {
		register(r)
	}
}

func (s *server) Open(ctx context.Context, session *plugin.Session, request *wire.OpenRequest) (plugin.Module, error) {
	if request.Channel == nil {
		return nil, errkey.BadFrame.Errorf("%w: a relay needs a channel", mca.ErrProtocol)
	}
	h, ringErr := session.Files.TakeRing(ctx, request.Channel)
	arena, arenaErr := session.Files.TakeOne(ctx, request.Arena)
	if err := errors.Join(ringErr, arenaErr); err != nil {
		return nil, err
	}
	s.files = session.Files
	s.env = Env{Env: session.Env, Engine: session.Engine, Arena: shm.NewRankArena(arena), Channel: NewChannel(session.Engine, "its rank")}
	if request.Segment != nil {
		var err error
		s.env.Segment, err = session.Files.TakeOne(ctx, request.Segment)
		if err != nil {
			return nil, err
		}
	}
	if s.usesBTL {
		s.env.Net = bml.New(bml.Config{
			Engine: session.Engine, Arena: s.env.Arena.Arena(), Rank: s.env.Rank, Size: s.env.Size,
			Dial: func(rank int) { go session.Tell(&wire.Event{What: &wire.Event_Dial{Dial: int32(rank)}}) },
		})
	}
	module, handler, err := s.open(s.env)
	if err != nil {
		return nil, err
	}
	if err := s.env.Channel.Join(h, handler); err != nil {
		return nil, errors.Join(err, module.Close())
	}
	s.module = module
	s.linked.Store(s.usesBTL)
	return module, nil
}

func (s *server) Start(ctx context.Context, job mca.Job) (*wire.Started, error) {
	return &wire.Started{}, s.module.Start(ctx, job)
}

func (s *server) Attach(ctx context.Context, request *wire.AttachRequest) (*wire.Empty, error) {
	if !s.linked.Load() {
		return nil, plugin.ErrNotOpen
	}
	link, err := btl.TakeLink(ctx, s.files, request.Link)
	if err != nil {
		return nil, err
	}
	route := bml.Route{Name: request.Btl, EagerLimit: int(request.EagerLimit)}
	ranks := make([]int, len(request.Ranks))
	for i, rank := range request.Ranks {
		ranks[i] = int(rank)
	}
	switch {
	case request.Group && link.Ring != nil:
		err = s.env.Net.AttachGroup(link.Ring, ranks, route)
	case !request.Group && len(ranks) == 1:
		err = s.env.Net.Attach(ranks[0], link, route)
	default:
		err = errors.Join(errkey.BadFrame.Errorf("%w: the link does not fit its ranks", mca.ErrProtocol), link.Close())
	}
	return &wire.Empty{}, err
}

func (s *server) Close() error {
	s.linked.Store(false)
	err := s.module.Close()
	if s.env.Net != nil {
		err = errors.Join(err, s.env.Net.Close())
	}
	return errors.Join(err, s.env.Channel.Close())
}
