//go:build libmpi && ofi

package main

// The library has cgo already, so it needs no relay. libfabric itself is loaded only if one of these opens.
import (
	_ "github.com/gomca/gomca/components/btl/ofi"
	_ "github.com/gomca/gomca/components/pml/ofi"
)
