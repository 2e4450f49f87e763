//go:build ofi && cgo

// Command mca_btl_ofi is btl/ofi as a plugin.
package main

import (
	"github.com/gomca/gomca/components/btl/ofi"
	"github.com/gomca/gomca/mca/btl"
)

func main() { btl.Serve(ofi.Component) }
