package frameworks

import (
	"github.com/gomca/gomca/internal/plugin/proxy"
	"github.com/gomca/gomca/registry"
)

// Bootstrap connects a rank to its launcher. It has no Open, since to open one is to join a job.
var Bootstrap = &registry.Framework{
	Name:  "bootstrap",
	Title: "connection to the launcher",
	Scope: registry.PerProcess,
	Proxy: proxy.Bootstrap,
}
