package proxy

import (
	"context"
	"errors"
	"os"

	"github.com/gomca/gomca/internal/plugin/supervisor"
	"github.com/gomca/gomca/internal/plugin/wire"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/osc"
	"github.com/gomca/gomca/mca/shm"
)

// OSC is the osc in a plugin.
func OSC(e supervisor.Executable) mca.Component {
	return osc.Component{
		Name: e.Name, Version: e.Version, Aliases: e.Aliases, Priority: int(e.Priority), Needs: e.Needs(), Params: e.Decls(),
		Relays: e.Relays,
		Open: func(env osc.Env) (osc.Module, error) {
			if e.Relays {
				return openOSCCarrier(e, env)
			}
			m, err := e.Open(env.Env, func(p *supervisor.Process, request *wire.OpenRequest) (err error) {
				request.Arena, err = p.Files.Send(env.Arena)
				return p.Blame(context.Background(), err)
			})
			if err != nil {
				return nil, err
			}
			return oscMapper{m, wire.NewMapperClient(m.Conn)}, nil
		},
	}
}

type oscMapper struct {
	*supervisor.Module
	client wire.MapperClient
}

func (m oscMapper) Arena(ctx context.Context, peer mca.Peer) (*os.File, error) {
	files, err := supervisor.Call(m.Process, "Arena", m.client.Arena, wire.EncodePeers(peer)[0])
	if err != nil {
		return nil, err
	}
	return supervisor.Take(ctx, m.Process, files, m.Files.TakeOne)
}

type oscCarrier struct {
	*relayedCarrier
	regions wire.RegionsClient
	arena   *shm.Arena
}

func openOSCCarrier(e supervisor.Executable, env osc.Env) (osc.Module, error) {
	m, err := openCarrier(e, env.Env, env.Engine, nil)
	if err != nil {
		return nil, err
	}
	go m.watch(0)
	return oscCarrier{m, wire.NewRegionsClient(m.Conn), e.Arena()}, nil
}

func (m oscCarrier) Register(memory []byte) (region int, key string, err error) {
	offset, shared := m.arena.Locate(memory)
	if !shared {
		return 0, "", mca.Unavailable(errors.New("as a plugin it reaches only memory that MPI has allocated"))
	}
	block := &wire.ArenaBlock{Offset: offset, Length: uint64(len(memory))}
	made, err := supervisor.Call(m.Process, "Register", m.regions.Register, block)
	return int(made.GetNumber()), string(made.GetKey()), err
}

func (m oscCarrier) Import(peer mca.Peer, key string, size int) (region int, err error) {
	remote := &wire.RemoteRegion{Peer: wire.EncodePeers(peer)[0], Key: []byte(key), Length: uint64(size)}
	made, err := supervisor.Call(m.Process, "Import", m.regions.Import, remote)
	return int(made.GetNumber()), err
}

func (m oscCarrier) Release(region int) error {
	_, err := supervisor.Call(m.Process, "Release", m.regions.Release, &wire.Region{Number: uint32(region)})
	return err
}
