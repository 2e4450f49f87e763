package coll

import (
	"context"
	"sync"

	"google.golang.org/grpc"

	"github.com/gomca/gomca/internal/plugin"
	"github.com/gomca/gomca/internal/plugin/wire"
	"github.com/gomca/gomca/mca"
)

// Serve runs a component as a plugin, and does not return. It is the whole of the
// main function of an executable named mca_coll_NAME.
func Serve(c Component) { plugin.Serve(wire.Describe(c.Info()), &server{component: c}) }

type server struct {
	wire.UnimplementedCollServer
	component Component

	mu     sync.Mutex
	module Module // nil unless it is open
}

func (s *server) Register(r grpc.ServiceRegistrar) { wire.RegisterCollServer(r, s) }

func (s *server) Open(_ context.Context, session *plugin.Session, _ *wire.OpenRequest) (plugin.Module, error) {
	module, err := s.component.Open(session.Env)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.module = module
	return module, nil
}

func (*server) Start(context.Context, mca.Job) (*wire.Started, error) { return &wire.Started{}, nil }

func (s *server) Plan(_ context.Context, request *wire.PlanRequest) (*wire.RankPlan, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.module == nil {
		return nil, plugin.ErrNotOpen
	}
	if uint32(request.Kind) >= uint32(Kinds) {
		return encodePlan(&Plan{MaxSize: AnySize, Declined: true}), nil
	}
	plan, err := s.module.Plan(decodeShape(request), int(request.Size))
	if err != nil {
		return nil, err
	}
	return encodePlan(plan), nil
}

func (s *server) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	module := s.module
	s.module = nil
	return module.Close()
}

func decodeShape(r *wire.PlanRequest) Shape {
	shape := Shape{
		Kind: Kind(r.Kind), Ranks: int(r.Ranks), Rank: int(r.Rank), Root: int(r.Root), Shared: r.Shared, Commutative: r.Commutative,
		Tuning: Tuning{Algorithm: r.Algorithm, LargeSize: int(r.LargeSize), Hierarchy: r.Hierarchy},
	}
	for _, host := range r.Hosts {
		shape.Hosts = append(shape.Hosts, int(host))
	}
	return shape
}

func encodePlan(p *Plan) *wire.RankPlan {
	encoded := &wire.RankPlan{
		Version: PlanVersion, MinSize: int64(p.MinSize), MaxSize: int64(p.MaxSize), Declined: p.Declined, Cut: int32(p.Cut),
	}
	for _, l := range p.Scratch {
		encoded.Scratch = append(encoded.Scratch, &wire.ScratchLength{First: int32(l.First), Count: int32(l.Count)})
	}
	for _, s := range p.Steps {
		encoded.Steps = append(encoded.Steps, &wire.PlanStep{
			Op: wire.StepOp(s.Op), Kind: wire.Collective(s.Kind), Peer: s.Peer,
			Target: encodeSpan(s.To), Source: encodeSpan(s.From), Operand: encodeSpan(s.With),
		})
	}
	return encoded
}

func encodeSpan(s Span) *wire.BlockSpan {
	if s == (Span{}) {
		return nil
	}
	return &wire.BlockSpan{Buffer: int32(s.Buffer), First: s.First, Count: s.Count}
}
