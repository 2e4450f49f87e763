//go:build libmpi && ucx

package main

// The library has cgo already, so it needs no relay. UCX itself is loaded only if one of these opens.
import (
	_ "github.com/gomca/gomca/components/btl/ucx"
	_ "github.com/gomca/gomca/components/osc/ucx"
	_ "github.com/gomca/gomca/components/pml/ucx"
	_ "github.com/gomca/gomca/components/spml/ucx"
	_ "github.com/gomca/gomca/components/sshmem/ucx"
)
