// Package pmltest checks that a pml keeps its contract.
//
//	func TestConformance(t *testing.T) { pmltest.Run(t, component) }
//
// The rules are listed in docs/writing-plugins.md. "mcaplugin check" applies the
// same ones to an executable.
package pmltest

import (
	"testing"

	"github.com/gomca/gomca/internal/testing/conform/pmlrules"
	"github.com/gomca/gomca/mca/pml"
)

// Run checks c linked, and then as a plugin process, as btltest.Run does a btl.
// Parameters are pairs of a full name and a value. A pml that uses btls gets the
// built-in ones.
func Run(t *testing.T, c pml.Component, parameters ...string) {
	t.Helper()
	pmlrules.Suite.Run(t, c, func() { pml.Serve(c) }, parameters...)
}
