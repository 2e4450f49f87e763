//go:build ucx && cgo

// Command mca_sshmem_ucx describes sshmem/ucx to mcarun and mcainfo. The component runs only linked.
package main

import (
	"github.com/gomca/gomca/components/sshmem/ucx"
	"github.com/gomca/gomca/mca/sshmem"
)

func main() { sshmem.Serve(ucx.Component) }
