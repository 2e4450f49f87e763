//go:build ucx && cgo

// Command mca_osc_ucx is osc/ucx as a plugin.
package main

import (
	"github.com/gomca/gomca/components/osc/ucx"
	"github.com/gomca/gomca/mca/osc"
)

func main() { osc.Serve(ucx.Component) }
