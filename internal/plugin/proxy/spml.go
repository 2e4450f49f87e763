package proxy

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/gomca/gomca/internal/plugin/supervisor"
	"github.com/gomca/gomca/internal/plugin/wire"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/fdpass"
	"github.com/gomca/gomca/mca/spml"
)

// SPML is the spml in a plugin.
func SPML(e supervisor.Executable) mca.Component {
	return spml.Component{
		Name: e.Name, Version: e.Version, Aliases: e.Aliases, Priority: int(e.Priority), Needs: e.Needs(), Params: e.Decls(),
		Relays: e.Relays,
		Open: func(env spml.Env) (spml.Module, error) {
			passSegment := func(p *supervisor.Process, request *wire.OpenRequest) (err error) {
				request.Segment, err = p.Files.Send(env.Segment.File)
				return p.Blame(context.Background(), err)
			}
			if !e.Relays {
				r, err := e.Open(env.Env, passSegment)
				return handoverModule{r, env.Rank}, err
			}
			m, err := openCarrier(e, env.Env, env.Engine, env.Segment.Bytes, passSegment)
			return carrierModule{m}, err
		},
	}
}

// handoverModule is an spml in a plugin that hands over segments.
type handoverModule struct {
	*supervisor.Module
	rank int
}

func (m handoverModule) Start(ctx context.Context, job mca.Job) (spml.Access, error) {
	started, err := m.Module.Start(ctx, job)
	if err != nil {
		return spml.Access{}, err
	}
	var files []*os.File
	if started.Segments != nil {
		files, err = supervisor.Take(ctx, m.Process, started.Segments, m.Files.Take)
		if err != nil {
			return spml.Access{}, err
		}
	}
	if len(files) != len(job.Peers)-1 {
		err := m.Broke(fmt.Errorf("it gave %d segments for %d other ranks", len(files), len(job.Peers)-1))
		return spml.Access{}, errors.Join(err, fdpass.Close(files...))
	}
	own := slices.IndexFunc(job.Peers, func(p mca.Peer) bool { return p.Rank == m.rank })
	return spml.Access{Segments: slices.Insert(files, own, nil)}, nil
}

// carrierModule is an spml in a plugin that relays.
type carrierModule struct{ *relayedCarrier }

func (m carrierModule) Start(ctx context.Context, job mca.Job) (spml.Access, error) {
	return spml.Access{Carrier: m}, m.relayed.Start(ctx, job)
}
