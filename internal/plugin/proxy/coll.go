package proxy

import (
	"fmt"
	"math"

	"github.com/gomca/gomca/internal/plugin/supervisor"
	"github.com/gomca/gomca/internal/plugin/wire"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/coll"
)

// Coll is the coll in a plugin.
func Coll(e supervisor.Executable) mca.Component {
	return coll.Component{
		Name: e.Name, Version: e.Version, Aliases: e.Aliases, Priority: int(e.Priority), Needs: e.Needs(), Params: e.Decls(),
		Open: func(env coll.Env) (coll.Module, error) {
			m, err := e.Open(env)
			if err != nil {
				return nil, err
			}
			return collModule{m, wire.NewCollClient(m.Conn)}, nil
		},
	}
}

type collModule struct {
	*supervisor.Module
	client wire.CollClient
}

// Plan leaves it to its caller to check the plan, as it must a linked component's.
func (m collModule) Plan(shape coll.Shape, size int) (*coll.Plan, error) {
	reply, err := supervisor.Call(m.Process, "Plan", m.client.Plan, encodeShape(shape, size))
	if err != nil {
		return nil, err
	}
	if reply.Version < 1 || reply.Version > coll.PlanVersion {
		return nil, m.Broke(fmt.Errorf("its plan has version %d, and gomca %s runs versions 1 to %d", reply.Version, mca.Version, coll.PlanVersion))
	}
	return decodePlan(reply), nil
}

func encodeShape(s coll.Shape, size int) *wire.PlanRequest {
	request := &wire.PlanRequest{
		Version: coll.PlanVersion, Kind: wire.Collective(s.Kind), Ranks: int32(s.Ranks), Rank: int32(s.Rank), Root: int32(s.Root),
		Shared: s.Shared, Commutative: s.Commutative, Size: int64(size),
		Algorithm: s.Algorithm, LargeSize: int64(s.LargeSize), Hierarchy: s.Hierarchy,
	}
	for _, host := range s.Hosts {
		request.Hosts = append(request.Hosts, int32(host))
	}
	return request
}

func decodePlan(p *wire.RankPlan) *coll.Plan {
	plan := &coll.Plan{MinSize: int(p.MinSize), MaxSize: int(p.MaxSize), Declined: p.Declined, Cut: int(p.Cut)}
	for _, l := range p.Scratch {
		plan.Scratch = append(plan.Scratch, coll.Length{First: int(l.First), Count: int(l.Count)})
	}
	plan.Steps = make([]coll.Step, len(p.Steps))
	for i, s := range p.Steps {
		plan.Steps[i] = coll.Step{
			// A number beyond a byte stays one that the check refuses.
			Op: coll.Op(min(uint32(s.Op), math.MaxUint8)), Kind: coll.Kind(min(uint32(s.Kind), math.MaxUint8)), Peer: s.Peer,
			To: decodeSpan(s.Target), From: decodeSpan(s.Source), With: decodeSpan(s.Operand),
		}
	}
	return plan
}

func decodeSpan(s *wire.BlockSpan) coll.Span {
	if s.GetCount() == 0 {
		return coll.Span{}
	}
	return coll.Span{Buffer: coll.Buffer(s.Buffer), First: s.First, Count: s.Count}
}
