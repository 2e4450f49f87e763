//go:build ucx && cgo

// Package ucx is the spml that carries OpenSHMEM's operations over UCX. Importing
// it links it into a program, which then needs no relay. It needs the build tag ucx.
package ucx

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/gomca/gomca/components/internal/clib"
	"github.com/gomca/gomca/components/internal/ucx"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/errkey"
	"github.com/gomca/gomca/mca/lifeline"
	"github.com/gomca/gomca/mca/spml"
	"github.com/gomca/gomca/params"
)

var onDemand = params.Bool("heap_reg_nb", true,
	"Register the symmetric heap without waiting for its pages, where the card can fetch them on demand. Each allocation then has its own fetched. Otherwise all of the heap is locked at the start.",
	params.Level(5))

// Component is spml/ucx.
var Component = spml.Component{
	Name: "ucx", Priority: 51, Relays: true, Needs: ucx.Needs,
	Params: append([]params.Decl{ucx.MaxWorkers, mapHost, onDemand}, ucx.Params...),
	Open:   open,
}

func init() { mca.Link(Component) }

type module struct {
	env     spml.Env
	context *ucx.Context
	heap    *ucx.Heap // nil unless sshmem/ucx has allocated it, and owns the context
	host    *host
	pool    *ucx.Pool
	addr    string
}

// card is what a rank publishes.
type card struct {
	ucx.Place
	Desk  string     // where it hands out its segment, if it does
	Parts []ucx.Part `json:",omitempty"`
}

func open(env spml.Env) (_ spml.Module, err error) {
	m := &module{env: env}
	if owner, ok := env.Segment.Allocator.(interface{ UCXHeap() *ucx.Heap }); ok {
		m.heap = owner.UCXHeap()
		m.context = m.heap.Context()
	} else {
		m.context, err = ucx.Open(env.Env, ucx.Memory)
	}
	if err != nil {
		return nil, err
	}
	if err := m.publish(); err != nil {
		return nil, errors.Join(clib.Refusal(env.Env, err), m.Close())
	}
	return m, nil
}

func (m *module) publish() error {
	place, err := m.context.Expose(m.env.Segment.Bytes, onDemand.Get(m.env.Params))
	if err != nil {
		return err
	}
	m.host, err = newHost(m.env, m.context)
	if err != nil {
		return err
	}
	m.pool, err = m.context.NewPool(ucx.PoolOptions{Name: "spml/ucx", Engine: m.env.Engine, Params: m.env.Params, Segments: m.host.segments})
	if err != nil {
		return err
	}
	place.Address = m.pool.Address()
	mine := card{Place: place, Desk: m.host.addr()}
	if m.heap != nil {
		mine.Parts, err = m.heap.Parts()
		if err != nil {
			return err
		}
	}
	encoded, err := json.Marshal(mine)
	m.addr = m.pool.Publish(string(encoded))
	return err
}

func (m *module) String() string { return m.context.String() }

func (m *module) Addr() string { return m.addr }

func (m *module) Start(ctx context.Context, job mca.Job) (spml.Access, error) {
	neighbours := mca.Job{Secret: job.Secret}
	var parts [][]ucx.Part
	for _, p := range job.Peers {
		var theirs card
		if err := json.Unmarshal([]byte(lifeline.Unwrap(p).Addr), &theirs); err != nil {
			return spml.Access{}, errkey.BadFrame.Errorf("the address of rank %d: %w", p.Rank, err)
		}
		parts = append(parts, theirs.Parts)
		if p.SameHost && theirs.Desk != "" {
			neighbours.Peers = append(neighbours.Peers, mca.Peer{Rank: p.Rank, SameHost: true, Addr: theirs.Desk})
		}
		if err := m.pool.Learn(p, theirs.Place); err != nil {
			return spml.Access{}, err
		}
	}
	if err := m.host.mapAll(ctx, neighbours); err != nil {
		return spml.Access{}, err
	}
	m.pool.UseHeap(m.heap, parts)
	m.pool.Start()
	return spml.Access{Carrier: m.pool}, nil
}

func (m *module) Close() (err error) {
	if m.pool != nil {
		err = m.pool.Close()
	}
	if m.host != nil {
		err = errors.Join(err, m.host.close())
	}
	if m.heap != nil {
		return err
	}
	return errors.Join(err, m.context.Close())
}
