//go:build ucx && cgo

// Package ucx is the pml that leaves matching and protocols to UCX. Importing it
// links it into a program, which then needs no relay. It needs the build tag ucx.
package ucx

import (
	"context"
	"errors"
	"slices"

	"github.com/gomca/gomca/components/internal/ucx"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/lifeline"
	"github.com/gomca/gomca/mca/pml"
	"github.com/gomca/gomca/mca/tagpml"
	"github.com/gomca/gomca/params"
)

// Component is pml/ucx.
var Component = pml.Component{
	Name: "ucx", Priority: 51, Needs: ucx.Needs,
	Params: slices.Concat(ucx.Params, []params.Decl{tagpml.UnexpectedLimit}),
	Open:   open,
}

func init() { mca.Link(Component) }

// endpoint is a context with one worker.
type endpoint struct {
	*ucx.Worker
	context *ucx.Context
}

func open(env pml.Env) (pml.Module, error) {
	c, err := ucx.Open(env.Env, ucx.Tags)
	if err != nil {
		return nil, err
	}
	opened := lifeline.FindTCP(env.Params)
	w, err := c.NewWorker()
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return tagpml.New(env, &endpoint{w, c}, tagpml.Options{Name: "pml/ucx", TCP: opened()}) // UCX refuses nothing
}

func (e *endpoint) String() string { return e.context.String() }

func (*endpoint) Synchronizes() bool { return true }

func (e *endpoint) Addr() string { return string(e.Address()) }

func (e *endpoint) Connect(_ context.Context, job mca.Job, lost func(int, error)) error {
	e.Lost = lost
	for _, p := range job.Peers {
		e.context.Learn(p, ucx.Place{Address: []byte(p.Addr)})
	}
	return nil
}

func (e *endpoint) Close() error { return errors.Join(e.Worker.Close(), e.context.Close()) }
