//go:build ofi && cgo

package fabrics

import (
	"cmp"
	"path/filepath"

	btl "github.com/gomca/gomca/components/btl/ofi"
	pml "github.com/gomca/gomca/components/pml/ofi"
)

func init() {
	intel := filepath.Join(peers, "impi/lib/libfabric.so.1")
	for _, f := range []Fabric{
		{Name: "pml-ofi-tcp", Component: pml.Component, settings: "provider_include=tcp"},
		{Name: "pml-ofi-shm", Component: pml.Component, settings: "provider_include=shm", quick: linked},
		{Name: "pml-ofi-tcp-matching", Component: pml.Component, settings: "provider_include=tcp matching=provider always_stage=1", quick: linked},
		{Name: "btl-ofi-tcp", Component: btl.Component, settings: "provider_include=tcp", quick: inKit},
		{Name: "btl-ofi-shm", Component: btl.Component, settings: "provider_include=shm always_stage=1"},
		{Name: "pml-ofi-psm3", Component: pml.Component, library: intel, provider: psm3, vendor: inKit | linked | relayed},
		{Name: "btl-ofi-psm3", Component: btl.Component, library: intel, provider: psm3, vendor: inKit | linked},
		{Name: "pml-ofi-efa", Component: pml.Component, settings: "provider_include=efa", provider: strict("efa"), vendor: inKit | linked},
		{Name: "pml-ofi-cxi", Component: pml.Component, settings: "provider_include=cxi always_stage=1", provider: strict("cxi"), vendor: inKit | linked},
		{Name: "pml-ofi-opx", Component: pml.Component, settings: "provider_include=opx", provider: strict("opx"), vendor: inKit | linked},
		{Name: "pml-ofi-verbs", Component: pml.Component, settings: "provider_include=verbs matching=software", provider: strict("verbs"), vendor: inKit | linked},
		{Name: "btl-ofi-efa", Component: btl.Component, settings: "provider_include=efa", provider: strict("efa"), vendor: relayed},
	} {
		f.tag, f.library = "ofi", cmp.Or(f.library, "libfabric.so.1")
		all = append(all, f)
	}
}
