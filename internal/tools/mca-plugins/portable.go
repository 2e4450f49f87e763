package main

import (
	btlself "github.com/gomca/gomca/components/btl/self"
	btlsm "github.com/gomca/gomca/components/btl/sm"
	btltcp "github.com/gomca/gomca/components/btl/tcp"
	btlugni "github.com/gomca/gomca/components/btl/ugni"
	collbasic "github.com/gomca/gomca/components/coll/basic"
	collhan "github.com/gomca/gomca/components/coll/han"
	collsm "github.com/gomca/gomca/components/coll/sm"
	oscdirect "github.com/gomca/gomca/components/osc/direct"
	pmlob1 "github.com/gomca/gomca/components/pml/ob1"
	spmldirect "github.com/gomca/gomca/components/spml/direct"
	sshmemmmap "github.com/gomca/gomca/components/sshmem/mmap"
	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/mca/coll"
	"github.com/gomca/gomca/mca/osc"
	"github.com/gomca/gomca/mca/pml"
	"github.com/gomca/gomca/mca/spml"
	"github.com/gomca/gomca/mca/sshmem"
)

func init() {
	plugins["mca_btl_self"] = func() { btl.Serve(btlself.Component) }
	plugins["mca_btl_sm"] = func() { btl.Serve(btlsm.Component) }
	plugins["mca_btl_tcp"] = func() { btl.Serve(btltcp.Component) }
	plugins["mca_btl_ugni"] = func() { btl.Serve(btlugni.Component) }
	plugins["mca_coll_basic"] = func() { coll.Serve(collbasic.Component) }
	plugins["mca_coll_han"] = func() { coll.Serve(collhan.Component) }
	plugins["mca_coll_sm"] = func() { coll.Serve(collsm.Component) }
	plugins["mca_osc_direct"] = func() { osc.Serve(oscdirect.Component) }
	plugins["mca_pml_ob1"] = func() { pml.Serve(pmlob1.Component) }
	plugins["mca_spml_direct"] = func() { spml.Serve(spmldirect.Component) }
	plugins["mca_sshmem_mmap"] = func() { sshmem.Serve(sshmemmmap.Component) }
}
