//go:build ucx && cgo

// Package ucx is the osc that carries the operations of windows over UCX. Importing it
// links it into a program, which then needs no relay, and can give it any memory. It
// needs the build tag ucx.
package ucx

import (
	"encoding/json"
	"errors"
	"sync"

	"github.com/gomca/gomca/components/internal/clib"
	"github.com/gomca/gomca/components/internal/ucx"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/errkey"
	"github.com/gomca/gomca/mca/lifeline"
	"github.com/gomca/gomca/mca/osc"
	"github.com/gomca/gomca/params"
)

// Component is osc/ucx.
var Component = osc.Component{
	Name: "ucx", Priority: 51, Relays: true, Needs: ucx.Needs,
	Params: append([]params.Decl{ucx.MaxWorkers}, ucx.Params...),
	Open:   open,
}

func init() { mca.Link(Component) }

type module struct {
	*ucx.Pool
	context *ucx.Context

	mu    sync.Mutex
	known map[int]bool // the peers whose addresses the pool has
}

func open(env osc.Env) (osc.Module, error) {
	c, err := ucx.Open(env.Env, ucx.Memory)
	if err != nil {
		return nil, err
	}
	pool, err := c.NewPool(ucx.PoolOptions{Name: "osc/ucx", Engine: env.Engine, Params: env.Params})
	if err != nil {
		return nil, errors.Join(clib.Refusal(env.Env, err), c.Close())
	}
	c.Learn(mca.Peer{Rank: env.Rank, SameHost: true}, ucx.Place{Address: pool.Address()})
	pool.Start()
	return &module{Pool: pool, context: c, known: map[int]bool{}}, nil
}

func (m *module) String() string { return m.context.String() }

func (m *module) Addr() string { return m.Publish(string(m.Address())) }

func (m *module) Register(memory []byte) (region int, key string, err error) {
	region, place, err := m.Pool.Register(memory)
	if err != nil {
		return 0, "", err
	}
	encoded, err := json.Marshal(place)
	return region, string(encoded), err
}

func (m *module) Import(peer mca.Peer, key string, _ int) (region int, err error) {
	var place ucx.Place
	if err := json.Unmarshal([]byte(key), &place); err != nil {
		return 0, errkey.BadFrame.Errorf("the key of rank %d: %w", peer.Rank, err)
	}
	if err := m.learn(peer); err != nil {
		return 0, err
	}
	return m.Pool.Import(place), nil
}

func (m *module) learn(peer mca.Peer) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.known[peer.Rank] {
		return nil
	}
	m.known[peer.Rank] = true
	return m.Learn(peer, ucx.Place{Address: []byte(lifeline.Unwrap(peer).Addr)})
}

func (m *module) Close() error { return errors.Join(m.Pool.Close(), m.context.Close()) }
