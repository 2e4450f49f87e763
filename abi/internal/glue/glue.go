//go:build libmpi

// Package glue is the library's written C: what lets Go's runtime live in a C
// process (guest*), and what the generated functions are made of.
//
// It imports no Go, and neither do the packages of generated C. So a change to Go
// code compiles no C again.
package glue

// #cgo LDFLAGS: -ldl
import "C"

import "embed"

// Headers makes the go command, which watches only a package's own directory,
// rebuild the importers of this package when a header changes.
//
//go:embed *.h
var Headers embed.FS
