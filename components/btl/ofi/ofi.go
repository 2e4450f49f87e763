//go:build ofi && cgo

// Package ofi is the btl over a reliable endpoint of libfabric. Importing it links
// it into a program, which then needs no relay. It needs the build tag ofi.
package ofi

import (
	"github.com/gomca/gomca/components/internal/clib"
	"github.com/gomca/gomca/components/internal/ofi"
	"github.com/gomca/gomca/components/internal/tagbtl"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/btl"
)

// Component is btl/ofi.
var Component = btl.Component{
	Name: "ofi", Priority: 50, Relays: true, Needs: ofi.Needs, EagerLimit: tagbtl.EagerLimit,
	Params: ofi.Params,
	Open:   open,
}

func init() { mca.Link(Component) }

func open(env btl.Env) (btl.Module, error) {
	endpoint, err := ofi.Open(env)
	if err != nil {
		return nil, err
	}
	m, err := endpoint.NewBTL()
	return m, clib.Refusal(env, err)
}
