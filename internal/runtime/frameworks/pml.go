package frameworks

import (
	"github.com/gomca/gomca/internal/plugin/proxy"
	"github.com/gomca/gomca/params"
	"github.com/gomca/gomca/registry"
)

// PML matches sends with receives. As a plugin it always relays, so a linked copy
// is preferred.
var PML = &registry.Framework{
	Name:    "pml",
	Title:   "point-to-point messaging layer",
	Scope:   registry.PerJob,
	Proxy:   proxy.PML,
	AtStart: true,
	Params: params.Specs(params.Select("mtl", "",
		"The transports of pml/cm, which is another name for pml/ofi. A list that leaves out ofi leaves out pml/ofi.", params.Level(9))),
}
