//go:build ucx && cgo

// Package ucx is the pml that leaves matching and protocols to UCX. Importing it
// links it into a program, which then needs no relay. It needs the build tag ucx.
package ucx

import (
	"slices"

	"github.com/gomca/gomca/components/internal/clib"
	"github.com/gomca/gomca/components/internal/ucx"
	"github.com/gomca/gomca/mca"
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

func open(env pml.Env) (pml.Module, error) {
	e, err := ucx.OpenEndpoint(env.Env)
	if err != nil {
		return nil, clib.Refusal(env.Env, err)
	}
	m, err := tagpml.New(env, e, tagpml.Options{Name: "pml/ucx", TCP: e.TCP}) // UCX refuses nothing
	return m, clib.Refusal(env.Env, err)
}
