package frameworks

import (
	"github.com/gomca/gomca/internal/plugin/proxy"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/registry"
)

// SPML reaches the symmetric heaps of OpenSHMEM.
var SPML = &registry.Framework{
	Name:         "spml",
	Title:        "one-sided layer of OpenSHMEM",
	Scope:        registry.PerJob,
	Proxy:        proxy.SPML,
	PreferPlugin: func(c mca.Component) bool { return !c.Info().Relays },
}
