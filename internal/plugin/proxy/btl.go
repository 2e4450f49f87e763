// Package proxy has, for each framework, the component that stands in the rank for
// a plugin. Its Open starts a process, and its module's methods call that process.
package proxy

import (
	"context"
	"errors"
	"fmt"

	"github.com/gomca/gomca/internal/plugin/supervisor"
	"github.com/gomca/gomca/internal/plugin/wire"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/btl"
)

// BTL is the btl in a plugin.
func BTL(e supervisor.Executable) mca.Component {
	return btl.Component{
		Name: e.Name, Version: e.Version, Aliases: e.Aliases, Priority: int(e.Priority), Needs: e.Needs(), Params: e.Decls(),
		Relays: e.Relays, Scope: btl.Scope(e.Scope), EagerLimit: int(e.EagerLimit),
		Open: func(env btl.Env) (btl.Module, error) {
			r, err := e.Open(env)
			if err != nil {
				return nil, err
			}
			return &btlModule{Module: r, btl: wire.NewBtlClient(r.Conn), accepted: make(chan *wire.Accepted)}, nil
		},
	}
}

// btlModule is a btl in a plugin. Accept reports the plugin's failure.
type btlModule struct {
	*supervisor.Module
	btl      wire.BtlClient
	peers    map[int]btl.Peer
	accepted chan *wire.Accepted
}

// Survey answers Reaches for all peers in one call.
func (m *btlModule) Survey(peers []btl.Peer) ([]string, error) {
	refusals, err := supervisor.Call(m.Process, "Survey", m.btl.Survey, &wire.Peers{Peers: wire.EncodePeers(peers...)})
	if err == nil && len(refusals.Reasons) != len(peers) {
		err = m.Broke(fmt.Errorf("it gave %d answers for %d peers", len(refusals.Reasons), len(peers)))
	}
	return refusals.GetReasons(), err
}

func (m *btlModule) Reaches(p btl.Peer) error {
	refusals, err := m.Survey([]btl.Peer{p})
	if err == nil && refusals[0] != "" {
		return errors.New(refusals[0])
	}
	return err
}

func (m *btlModule) Start(ctx context.Context, job mca.Job) (*btl.Ring, error) {
	h, err := m.StartRing(ctx, job)
	if h != nil || err != nil {
		return h, err
	}
	m.peers = map[int]btl.Peer{}
	for _, p := range job.Peers {
		m.peers[p.Rank] = p
	}
	go m.Watch(m.arrive) //nolint:errcheck // Accept gives the cause
	return nil, nil
}

func (m *btlModule) arrive(event *wire.Event) error {
	a := event.GetAccepted()
	if a == nil {
		return nil // from a later release
	}
	if _, known := m.peers[int(a.Rank)]; !known {
		return fmt.Errorf("it accepted a link from rank %d, which it does not reach", a.Rank)
	}
	select {
	case m.accepted <- a:
	case <-m.Life.Done():
	}
	return nil
}

func (m *btlModule) Dial(ctx context.Context, p btl.Peer, lane btl.Lane) (btl.Link, error) {
	defer m.Limit("Dial", supervisor.TimeoutDial)()
	passed, err := m.btl.Dial(ctx, &wire.DialRequest{Peer: wire.EncodePeers(p)[0], Lane: uint32(lane)})
	if err != nil {
		return btl.Link{}, err
	}
	return m.takeLink(ctx, passed)
}

func (m *btlModule) takeLink(ctx context.Context, passed *wire.Link) (btl.Link, error) {
	return supervisor.Take(ctx, m.Process, passed, func(ctx context.Context, passed *wire.Link) (btl.Link, error) {
		return btl.TakeLink(ctx, m.Files, passed)
	})
}

func (m *btlModule) Accept(ctx context.Context) (btl.Peer, btl.Lane, btl.Link, error) {
	select {
	case a := <-m.accepted:
		link, err := m.takeLink(ctx, a.Link)
		return m.peers[int(a.Rank)], btl.Lane(a.Lane), link, err
	case <-m.Life.Done():
		return btl.Peer{}, 0, btl.Link{}, context.Cause(m.Life)
	case <-ctx.Done():
		return btl.Peer{}, 0, btl.Link{}, context.Cause(ctx)
	}
}
