//go:build ofi && cgo

package main

import (
	btlofi "github.com/gomca/gomca/components/btl/ofi"
	pmlofi "github.com/gomca/gomca/components/pml/ofi"
	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/mca/pml"
)

func init() {
	plugins["mca_btl_ofi"] = func() { btl.Serve(btlofi.Component) }
	plugins["mca_pml_ofi"] = func() { pml.Serve(pmlofi.Component) }
}
