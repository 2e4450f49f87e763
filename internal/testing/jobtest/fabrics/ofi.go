//go:build ofi && cgo

package fabrics

import (
	btl "github.com/gomca/gomca/components/btl/ofi"
	pml "github.com/gomca/gomca/components/pml/ofi"
)

func init() {
	for _, f := range []Fabric{
		{Name: "pml-ofi-tcp", Component: pml.Component, settings: "provider_include=tcp"},
		{Name: "pml-ofi-shm", Component: pml.Component, settings: "provider_include=shm", quick: linked},
		{Name: "pml-ofi-tcp-matching", Component: pml.Component, settings: "provider_include=tcp matching=provider always_stage=1", quick: linked},
		{Name: "btl-ofi-tcp", Component: btl.Component, settings: "provider_include=tcp", quick: inKit},
		{Name: "btl-ofi-shm", Component: btl.Component, settings: "provider_include=shm always_stage=1"},
	} {
		f.tag, f.library = "ofi", "libfabric.so.1"
		all = append(all, f)
	}
}
