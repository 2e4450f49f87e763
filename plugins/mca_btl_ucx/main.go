//go:build ucx && cgo

// Command mca_btl_ucx is btl/ucx as a plugin.
package main

import (
	"github.com/gomca/gomca/components/btl/ucx"
	"github.com/gomca/gomca/mca/btl"
)

func main() { btl.Serve(ucx.Component) }
