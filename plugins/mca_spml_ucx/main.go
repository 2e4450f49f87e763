//go:build ucx && cgo

// Command mca_spml_ucx is spml/ucx as a plugin.
package main

import (
	"github.com/gomca/gomca/components/spml/ucx"
	"github.com/gomca/gomca/mca/spml"
)

func main() { spml.Serve(ucx.Component) }
