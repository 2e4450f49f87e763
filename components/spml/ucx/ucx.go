//go:build ucx && cgo

// Package ucx is the spml that carries OpenSHMEM's operations over UCX. Importing
// it links it into a program, which then needs no relay. It needs the build tag ucx.
package ucx

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/gomca/gomca/components/internal/ucx"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/device"
	"github.com/gomca/gomca/mca/errkey"
	"github.com/gomca/gomca/mca/lifeline"
	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/mca/spml"
	"github.com/gomca/gomca/params"
)

var maxWorkers = params.Int("max_workers", 8,
	"Workers behind the contexts of a rank. Further contexts share them, and then wait for each other's operations in a quiet.",
	params.Range(1, 1024), params.Level(5))

// Component is spml/ucx.
var Component = spml.Component{
	Name: "ucx", Priority: 51, Relays: true, Needs: ucx.Needs,
	Params: append([]params.Decl{maxWorkers, mapHost}, ucx.Params...),
	Open:   open,
}

func init() { mca.Link(Component) }

type module struct {
	env      spml.Env
	engine   *progress.Engine
	context  *ucx.Context
	lifeline *lifeline.Lifeline
	host     *host
	addr     string
	workers  []*worker // peers address the first
}

// card is what a rank publishes.
type card struct {
	ucx.Place
	Desk string // where it hands out its segment, if it does
}

func open(env spml.Env) (spml.Module, error) {
	c, err := ucx.Open(env.Env, ucx.Memory)
	if err != nil {
		return nil, err
	}
	m := &module{env: env, engine: env.Engine, context: c}
	if err := m.publish(); err != nil {
		return nil, errors.Join(err, m.Close())
	}
	return m, nil
}

func (m *module) publish() error {
	place, err := m.context.Expose(m.env.Segment.Bytes)
	if err != nil {
		return err
	}
	if m.host, err = newHost(m.env, m.context); err != nil {
		return err
	}
	opened := lifeline.FindTCP(m.env.Params)
	if place.Address, err = m.addWorker(); err != nil {
		return err
	}
	if m.lifeline, err = lifeline.New(opened()); err != nil {
		return err
	}
	encoded, err := json.Marshal(card{place, m.host.addr()})
	m.addr = m.lifeline.Publish(string(encoded))
	return err
}

func (m *module) addWorker() (address []byte, err error) {
	w, err := m.context.NewWorker()
	if err != nil {
		return nil, err
	}
	queue, err := device.NewQueue[*spml.Request](w, device.Options{AlwaysStage: device.Staging.Get(m.env.Params), Wake: m.engine.Kick})
	if err != nil {
		return nil, err
	}
	m.workers = append(m.workers, &worker{engine: m.engine, queue: queue, host: m.host})
	return w.Address(), nil
}

func (m *module) String() string { return m.context.String() }

func (m *module) Addr() string { return m.addr }

func (m *module) Start(ctx context.Context, job mca.Job) (spml.Access, error) {
	neighbours := mca.Job{Secret: job.Secret}
	for _, p := range job.Peers {
		var theirs card
		if err := json.Unmarshal([]byte(lifeline.Unwrap(p).Addr), &theirs); err != nil {
			return spml.Access{}, errkey.BadFrame.Errorf("the address of rank %d: %w", p.Rank, err)
		}
		if m.context.Learn(p, theirs.Place); p.SameHost && theirs.Desk != "" {
			neighbours.Peers = append(neighbours.Peers, mca.Peer{Rank: p.Rank, SameHost: true, Addr: theirs.Desk})
		}
		if err := m.lifeline.Watch(p, func(cause error) { m.ended(p.Rank, cause) }); err != nil {
			return spml.Access{}, err
		}
	}
	if err := m.host.mapAll(ctx, neighbours); err != nil {
		return spml.Access{}, err
	}
	m.engine.Lock()
	defer m.engine.Unlock()
	m.engine.Add(m.workers[0])
	return spml.Access{Carrier: m}, nil
}

func (m *module) ended(rank int, cause error) {
	if cause != nil {
		m.engine.Lock()
		defer m.engine.Unlock()
		m.engine.Fail(lost(rank, cause))
	}
}

func lost(rank int, cause error) error {
	return &mca.PeerLost{Rank: rank, Cause: fmt.Errorf("spml/ucx: %w", cause)}
}

// NewContext takes the least used worker, or makes one if that is in use.
func (m *module) NewContext() (spml.Context, error) {
	m.engine.Lock()
	defer m.engine.Unlock()
	w := m.workers[0]
	for _, other := range m.workers {
		if other.contexts < w.contexts {
			w = other
		}
	}
	if w.contexts > 0 && len(m.workers) < maxWorkers.Get(m.env.Params) {
		if _, err := m.addWorker(); err != nil {
			return nil, err
		}
		w = m.workers[len(m.workers)-1]
		m.engine.Add(w)
	}
	w.contexts++
	return w, nil
}

func (m *module) Close() (err error) {
	m.engine.Lock()
	defer m.engine.Unlock()
	if m.lifeline != nil {
		err = m.lifeline.Close()
	}
	if m.host != nil {
		err = errors.Join(err, m.host.close())
	}
	for i := len(m.workers) - 1; i >= 0; i-- {
		m.engine.Remove(m.workers[i])
		err = errors.Join(err, m.workers[i].queue.Close())
	}
	return errors.Join(err, m.context.Close())
}
