//go:build ucx && cgo

// Package ucx is the btl over UCX's tagged messages. With it a program that would have to
// relay pml/ucx keeps the traffic of each host on shared memory. It needs the build tag ucx.
package ucx

import (
	"github.com/gomca/gomca/components/internal/clib"
	"github.com/gomca/gomca/components/internal/tagbtl"
	"github.com/gomca/gomca/components/internal/ucx"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/btl"
)

// Component is btl/ucx.
var Component = btl.Component{
	Name: "ucx", Priority: 55, Relays: true, Needs: ucx.Needs, EagerLimit: tagbtl.EagerLimit,
	Params: ucx.Params,
	Open:   open,
}

func init() { mca.Link(Component) }

// injectLimit is about the most that UCX sends inline.
const injectLimit = 512

func open(env btl.Env) (btl.Module, error) {
	e, err := ucx.OpenEndpoint(env)
	if err != nil {
		return nil, clib.Refusal(env, err)
	}
	m, err := tagbtl.New(env, e, tagbtl.Options{InjectLimit: injectLimit, TCP: e.TCP})
	return m, clib.Refusal(env, err)
}
