// Command mca_sshmem_mmap is sshmem/mmap as a plugin.
package main

import (
	"github.com/gomca/gomca/components/sshmem/mmap"
	"github.com/gomca/gomca/mca/sshmem"
)

func main() { sshmem.Serve(mmap.Component) }
