package btl

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"sync"

	"github.com/gomca/gomca/mca"
)

// OverStreams makes a module from a listener, which it takes over, and a way to
// dial another rank's listener, whose address is the peer's Addr. The module
// reaches every peer, or over Unix sockets those of its host.
//
// Both ends of a connection prove that they belong to the job before it is
// used. Its socket is then handed to the rank, so connections must be the net
// package's own, not wrappers.
func OverStreams(env Env, ln net.Listener, dial func(context.Context, Peer) (net.Conn, error)) Module {
	return Streams{
		Listeners: []net.Listener{ln},
		Addr:      ln.Addr().String(),
		Reaches: func(p Peer) error {
			if ln.Addr().Network() == "unix" && !p.SameHost {
				return errors.New("other host")
			}
			return nil
		},
		Ways: func(p Peer) []Way {
			return []Way{func(ctx context.Context) (net.Conn, error) { return dial(ctx, p) }}
		},
	}.Module(env)
}

// Streams is the general form of [OverStreams], for a rank with several addresses.
type Streams struct {
	// Listeners are closed with the module. One may be closed sooner.
	Listeners []net.Listener
	// Addr and Reaches answer for the methods of [Module].
	Addr    string
	Reaches func(Peer) error
	// Ways lists the ways that may lead to a peer, best first. Each is tried when
	// the one before has failed or is slow, and the first that the peer answers wins.
	Ways func(Peer) []Way
}

// Way makes a connection, or fails within a time of its own choosing.
type Way func(context.Context) (net.Conn, error)

// Module makes the module.
func (s Streams) Module(env Env) Module {
	m := &streamModule{streams: s, env: env, started: make(chan struct{}), arrivals: make(chan arrival)}
	m.life, m.end = context.WithCancel(context.Background())
	return m
}

type streamModule struct {
	streams  Streams
	env      Env
	life     context.Context
	end      context.CancelFunc
	started  chan struct{} // closed once peers and secret are set
	peers    map[int]Peer
	secret   []byte
	arrivals chan arrival
	serving  sync.WaitGroup
}

type arrival struct {
	peer Peer
	lane Lane
	link Link
	err  error
}

func (m *streamModule) Addr() string { return m.streams.Addr }

func (m *streamModule) Reaches(p Peer) error { return m.streams.Reaches(p) }

// Start begins to accept. Earlier dials have waited in the kernel.
func (m *streamModule) Start(_ context.Context, job mca.Job) (*Ring, error) {
	if len(job.Secret) == 0 {
		return nil, errors.New("the job has no secret")
	}
	m.secret, m.peers = job.Secret, make(map[int]Peer, len(job.Peers))
	for _, p := range job.Peers {
		m.peers[p.Rank] = p
	}
	close(m.started)
	for _, ln := range m.streams.Listeners {
		m.serving.Go(func() { m.serve(ln) })
	}
	return nil, nil
}

func (m *streamModule) Accept(ctx context.Context) (Peer, Lane, Link, error) {
	select {
	case a := <-m.arrivals:
		return a.peer, a.lane, a.link, a.err
	case <-m.life.Done():
		return Peer{}, 0, Link{}, mca.ErrClosed
	case <-ctx.Done():
		return Peer{}, 0, Link{}, context.Cause(ctx)
	}
}

func (m *streamModule) Close() (err error) {
	m.end()
	for _, ln := range m.streams.Listeners {
		if closeErr := ln.Close(); !errors.Is(closeErr, net.ErrClosed) {
			err = errors.Join(err, closeErr)
		}
	}
	m.serving.Wait()
	return err
}

// linkOf returns a link that outlives conn.
func linkOf(conn net.Conn) (Link, error) {
	socket, ok := conn.(interface{ File() (*os.File, error) })
	if !ok {
		return Link{}, fmt.Errorf("a %T has no socket to hand over", conn)
	}
	file, err := socket.File()
	return Link{Stream: file}, err
}
