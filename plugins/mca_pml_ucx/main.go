//go:build ucx && cgo

// Command mca_pml_ucx is pml/ucx as a plugin.
package main

import (
	"github.com/gomca/gomca/components/pml/ucx"
	"github.com/gomca/gomca/mca/pml"
)

func main() { pml.Serve(ucx.Component) }
