//go:build ucx && cgo

package main

import (
	_ "github.com/gomca/gomca/components/pml/ucx"
	_ "github.com/gomca/gomca/components/spml/ucx"
)
