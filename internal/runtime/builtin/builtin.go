// Package builtin lists what is compiled into every gomca program.
package builtin

import (
	"slices"

	"github.com/gomca/gomca/components/btl/self"
	"github.com/gomca/gomca/components/btl/sm"
	"github.com/gomca/gomca/components/btl/tcp"
	"github.com/gomca/gomca/components/coll/basic"
	"github.com/gomca/gomca/components/coll/han"
	collsm "github.com/gomca/gomca/components/coll/sm"
	oscdirect "github.com/gomca/gomca/components/osc/direct"
	"github.com/gomca/gomca/components/pml/ob1"
	"github.com/gomca/gomca/components/spml/direct"
	"github.com/gomca/gomca/components/sshmem/mmap"
	"github.com/gomca/gomca/internal/runtime/builtin/bootstraps"
	"github.com/gomca/gomca/internal/runtime/builtin/mpiparams"
	"github.com/gomca/gomca/internal/runtime/builtin/plm"
	_ "github.com/gomca/gomca/internal/runtime/frameworks" // registers them
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/params"
	"github.com/gomca/gomca/registry"
)

// Linked returns the components that a program has without any plugin, and the
// parameters that belong to no component.
func Linked() registry.Linked {
	return registry.Linked{
		Components: append(mca.Linked(),
			bootstraps.PMI1,
			bootstraps.Singleton,
			self.Component,
			sm.Component,
			tcp.Component,
			ob1.Component,
			mmap.Component,
			direct.Component,
			basic.Component,
			collsm.Component,
			han.Component,
			oscdirect.Component,
		),
		Params: slices.Concat(
			mpiparams.Specs(),
			plm.Specs(),
		),
	}
}

// ForRanks is Linked, except that the launcher's parameters take any value. A rank
// never reads them, and they may be meant for another launcher.
func ForRanks() registry.Linked {
	linked, launchers := Linked(), plm.Specs()
	for i, spec := range linked.Params {
		if slices.ContainsFunc(launchers, func(other params.Spec) bool { return other.Name == spec.Name }) {
			linked.Params[i].Kind = params.KindString
		}
	}
	return linked
}
