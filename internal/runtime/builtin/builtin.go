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
	"github.com/gomca/gomca/internal/runtime/builtin/bootstraps"
	"github.com/gomca/gomca/internal/runtime/builtin/mpiparams"
	"github.com/gomca/gomca/internal/runtime/builtin/plm"
	_ "github.com/gomca/gomca/internal/runtime/frameworks" // registers them
	"github.com/gomca/gomca/mca"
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
