package frameworks

import (
	"github.com/gomca/gomca/internal/plugin/proxy"
	"github.com/gomca/gomca/internal/runtime/builtin/collparams"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/coll"
	"github.com/gomca/gomca/registry"
)

// Coll plans collectives. A plugin's plans are the same as its linked copy's, so
// that is preferred, and no process is started for it.
var Coll = &registry.Framework{
	Name:      "coll",
	Title:     "collective operations",
	Scope:     registry.PerCommunicator,
	Proxy:     proxy.Coll,
	Open:      registry.Opener(func(c coll.Component, env mca.Env) (coll.Module, error) { return c.Open(env) }),
	AtStart:   true,
	Essential: []string{"basic"}, // it serves what the others decline
	Params:    collparams.Specs(),
	// A directory of plugins from before the framework existed has none of it.
	PluginsOptional: true,
}
