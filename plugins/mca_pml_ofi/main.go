//go:build ofi && cgo

// Command mca_pml_ofi is pml/ofi as a plugin.
package main

import (
	"github.com/gomca/gomca/components/pml/ofi"
	"github.com/gomca/gomca/mca/pml"
)

func main() { pml.Serve(ofi.Component) }
