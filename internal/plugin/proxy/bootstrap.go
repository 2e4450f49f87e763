package proxy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/gomca/gomca/internal/plugin/supervisor"
	"github.com/gomca/gomca/internal/plugin/wire"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/bootstrap"
)

// Bootstrap is the bootstrap in a plugin.
func Bootstrap(e supervisor.Executable) mca.Component {
	return bootstrap.Component{
		Name: e.Name, Version: e.Version, Aliases: e.Aliases, Priority: int(e.Priority), Needs: e.Needs(), Params: e.Decls(),
		Open: func(env bootstrap.Env) (bootstrap.Module, error) {
			opened, err := e.Open(env)
			if err != nil {
				return nil, err
			}
			m := &bootstrapModule{Module: opened, client: wire.NewBootstrapClient(opened.Conn), lost: make(chan struct{})}
			if err := m.join(); err != nil {
				_ = m.Close() // what went wrong first is what the user needs
				return nil, err
			}
			go m.watch()
			return m, nil
		},
	}
}

// bootstrapModule is a bootstrap in a plugin, whose end is the loss of the launcher.
type bootstrapModule struct {
	*supervisor.Module
	client wire.BootstrapClient
	place  bootstrap.Place
	lost   chan struct{}
}

func (m *bootstrapModule) join() error {
	request := new(wire.JoinRequest)
	for _, entry := range os.Environ() {
		request.Environ = append(request.Environ, []byte(entry))
	}
	place, err := supervisor.Call(m.Process, "Join", m.client.Join, request)
	if err != nil {
		return err
	}
	if place.Rank < 0 || place.Rank >= place.Size {
		return m.Broke(fmt.Errorf("it gave rank %d of %d", place.Rank, place.Size))
	}
	m.place = bootstrap.Place{Rank: int(place.Rank), Size: int(place.Size), Supervised: place.Supervised, TimesOut: place.TimesOut}
	return nil
}

func (m *bootstrapModule) watch() {
	cause := m.Watch(func(*wire.Event) error { return nil })
	if !errors.Is(cause, mca.ErrClosed) {
		fmt.Fprintln(os.Stderr, "gomca:", cause)
		close(m.lost)
	}
}

func (m *bootstrapModule) Place() bootstrap.Place { return m.place }

func (m *bootstrapModule) Lost() <-chan struct{} { return m.lost }

func (m *bootstrapModule) Application() (number, universe int, err error) {
	reply, err := supervisor.Call(m.Process, "Application", m.client.Application, &wire.Empty{})
	return int(reply.GetNumber()), int(reply.GetUniverse()), err
}

func (m *bootstrapModule) Allgather(data []byte) ([][]byte, error) {
	stream, err := m.client.Allgather(m.Life, &wire.Published{Data: data})
	var all [][]byte
	for err == nil {
		var next *wire.Published
		next, err = stream.Recv()
		if err == nil {
			all = append(all, next.Data)
		}
	}
	switch {
	case errors.Is(err, io.EOF) && len(all) == m.place.Size:
		return all, nil
	case m.Life.Err() != nil:
		return nil, context.Cause(m.Life)
	case !errors.Is(err, io.EOF) && status.Code(err) == codes.Unknown:
		return nil, mca.DecodeError([]byte(status.Convert(err).Message()))
	}
	return nil, m.Broke(fmt.Errorf("its Allgather ended after %d of %d ranks: %w", len(all), m.place.Size, err))
}

func (m *bootstrapModule) Barrier() error {
	_, err := m.client.Barrier(m.Life, &wire.Empty{})
	return err
}

// Abort shows the message itself too, since a plugin's output is only logged.
func (m *bootstrapModule) Abort(a bootstrap.Abort) bool {
	fmt.Fprintln(os.Stderr, a.Message)
	request := &wire.AbortRequest{Status: int32(a.Status), Message: []byte(a.Message), PeerLost: a.PeerLost}
	reply, err := supervisor.Call(m.Process, "Abort", m.client.Abort, request)
	return err == nil && reply.Asked
}
