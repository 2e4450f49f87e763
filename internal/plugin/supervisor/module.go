package supervisor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/gomca/gomca/internal/plugin/wire"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/ring"
)

// Module is the part of a plugin's open component that every framework has.
type Module struct {
	*Process
	opened  *wire.Opened
	closing atomic.Bool
	stats   remoteStats
}

// Addr is what the module published.
func (m *Module) Addr() string { return string(m.opened.Addr) }

// String is what the module says of itself.
func (m *Module) String() string { return m.opened.Detail }

// Watch gives the plugin's events to handle until the plugin ends, and returns the
// cause of that. An error from handle ends it too.
func (m *Module) Watch(handle func(*wire.Event) error) error {
	err := m.receiveEvents(handle)
	if m.closing.Load() {
		<-m.Life.Done() // the plugin may end the stream before it answers Close
	}
	if m.Life.Err() != nil {
		return context.Cause(m.Life)
	}
	return m.Broke(fmt.Errorf("Watch: %w", err))
}

func (m *Module) receiveEvents(handle func(*wire.Event) error) error {
	events, err := m.component.Watch(m.Life, &wire.Empty{})
	if err != nil {
		return err
	}
	for {
		event, err := events.Recv()
		if errors.Is(err, io.EOF) {
			return errors.New("the stream ended while the component was open")
		}
		if err != nil {
			return err
		}
		if failure := mca.DecodeError(event.GetFailure()); failure != nil {
			m.fail(failure)
			return failure
		}
		if err := handle(event); err != nil {
			return err
		}
	}
}

// fail ends the module with what it has reported. A lost peer is not its fault.
func (m *Module) fail(failure error) {
	if !errors.Is(failure, mca.ErrPeerLost) {
		failure = fmt.Errorf("plugin %s failed: %w", m.Path, failure)
	}
	m.end(failure)
}

// Start starts the module.
func (m *Module) Start(ctx context.Context, job mca.Job) (*wire.Started, error) {
	defer m.Limit("Start", TimeoutStart)()
	return m.component.Start(ctx, &wire.Job{Peers: wire.EncodePeers(job.Peers...), Secret: job.Secret, Rank: int32(job.Rank), Encrypt: string(job.Encrypt)})
}

// StartRing starts the module, and returns the ring that it gave, if any.
func (m *Module) StartRing(ctx context.Context, job mca.Job) (*ring.Handle, error) {
	started, err := m.Start(ctx, job)
	if err != nil {
		return nil, err
	}
	return Take(ctx, m.Process, started.Ring, m.Files.TakeRing)
}

// Close closes the module, unless it has failed, and ends the process.
func (m *Module) Close() error {
	defer m.stop()
	if m.Life.Err() != nil {
		return nil
	}
	m.closing.Store(true)
	defer m.Limit("Close", TimeoutCall)()
	_, err := m.component.Close(context.Background(), &wire.Empty{})
	return err
}
