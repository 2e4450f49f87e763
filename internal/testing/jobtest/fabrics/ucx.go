//go:build ucx && cgo

package fabrics

import (
	btl "github.com/gomca/gomca/components/btl/ucx"
	osc "github.com/gomca/gomca/components/osc/ucx"
	pml "github.com/gomca/gomca/components/pml/ucx"
	spml "github.com/gomca/gomca/components/spml/ucx"
	_ "github.com/gomca/gomca/components/sshmem/ucx" // links it
)

func init() {
	for _, f := range []Fabric{
		{Name: "pml-ucx-sm", Component: pml.Component, settings: "UCX_TLS=sm,self", quick: inKit | linked},
		{Name: "pml-ucx-tcp", Component: pml.Component, settings: "UCX_TLS=tcp,self"},
		{Name: "pml-ucx-staged", Component: pml.Component, settings: "always_stage=1", quick: relayed},
		{Name: "btl-ucx-tcp", Component: btl.Component, settings: "UCX_TLS=tcp,self"},
		{Name: "btl-ucx-staged", Component: btl.Component, settings: "always_stage=1", quick: inKit},
		{Name: "spml-ucx-sm", Component: spml.Component, settings: "UCX_TLS=sm,self map_host=0", quick: inKit},
		{Name: "spml-ucx-mapped", Component: spml.Component, quick: linked},
		{Name: "spml-ucx-tcp", Component: spml.Component, settings: "UCX_TLS=tcp,self"},
		{Name: "spml-ucx-staged", Component: spml.Component, settings: "always_stage=1 map_host=0", quick: relayed},
		{Name: "osc-ucx-sm", Component: osc.Component, settings: "UCX_TLS=sm,self", quick: inKit | linked},
		{Name: "osc-ucx-tcp", Component: osc.Component, settings: "UCX_TLS=tcp,self"},
		{Name: "osc-ucx-staged", Component: osc.Component, settings: "always_stage=1", quick: relayed},
	} {
		f.tag, f.library = "ucx", "libucp.so.0"
		all = append(all, f)
	}
}
