//go:build ofi && cgo

package main

import (
	_ "github.com/gomca/gomca/components/btl/ofi"
	_ "github.com/gomca/gomca/components/pml/ofi"
)
