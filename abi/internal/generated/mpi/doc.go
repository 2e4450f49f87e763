//go:build libmpi

// Package mpi is the generated C functions of MPI's standard ABI, a chapter to a file.
package mpi

// #cgo CFLAGS: -g0
import "C"

import _ "github.com/gomca/gomca/abi/internal/glue" // what they are made of
