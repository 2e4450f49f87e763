package frameworks

import (
	"github.com/gomca/gomca/internal/plugin/proxy"
	"github.com/gomca/gomca/registry"
)

// SSHMEM makes the symmetric memory of OpenSHMEM.
var SSHMEM = &registry.Framework{
	Name:  "sshmem",
	Title: "symmetric memory of OpenSHMEM",
	Scope: registry.PerJob,
	Proxy: proxy.SSHMEM,
	// A directory of plugins from before the framework existed has none of it.
	PluginsOptional: true,
}
