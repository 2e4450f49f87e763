//go:build libmpi

// Package shmem is the generated C routines of OpenSHMEM.
package shmem

// #cgo CFLAGS: -g0
import "C"

import _ "github.com/gomca/gomca/abi/internal/glue" // what they are made of
