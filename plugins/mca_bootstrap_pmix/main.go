//go:build pmix && cgo

// Command mca_bootstrap_pmix is bootstrap/pmix as a plugin.
package main

import (
	"github.com/gomca/gomca/components/bootstrap/pmix"
	"github.com/gomca/gomca/mca/bootstrap"
)

func main() { bootstrap.Serve(pmix.Component) }
