//go:build libmpi

// Command libmpi is the C library, libmpi_abi.so.1. "make lib" builds it, with
// the linker script start.ld and the list of exported symbols exports.map.
package main

func main() {}
