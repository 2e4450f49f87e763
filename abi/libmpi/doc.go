//go:build libmpi

// Command libmpi is the C library, libmpi_abi.so.1. "make lib" builds it, with
// the linker script start.ld and the list of exported symbols exports.map.
package main

import (
	_ "github.com/gomca/gomca/abi/internal/generated/mpi"
	_ "github.com/gomca/gomca/abi/internal/generated/shmem"
)

func main() {}
