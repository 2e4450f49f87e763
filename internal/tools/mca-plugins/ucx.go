//go:build ucx && cgo

package main

import (
	btlucx "github.com/gomca/gomca/components/btl/ucx"
	oscucx "github.com/gomca/gomca/components/osc/ucx"
	pmlucx "github.com/gomca/gomca/components/pml/ucx"
	spmlucx "github.com/gomca/gomca/components/spml/ucx"
	sshmemucx "github.com/gomca/gomca/components/sshmem/ucx"
	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/mca/osc"
	"github.com/gomca/gomca/mca/pml"
	"github.com/gomca/gomca/mca/spml"
	"github.com/gomca/gomca/mca/sshmem"
)

func init() {
	plugins["mca_btl_ucx"] = func() { btl.Serve(btlucx.Component) }
	plugins["mca_osc_ucx"] = func() { osc.Serve(oscucx.Component) }
	plugins["mca_pml_ucx"] = func() { pml.Serve(pmlucx.Component) }
	plugins["mca_spml_ucx"] = func() { spml.Serve(spmlucx.Component) }
	plugins["mca_sshmem_ucx"] = func() { sshmem.Serve(sshmemucx.Component) }
}
