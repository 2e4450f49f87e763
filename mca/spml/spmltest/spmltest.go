// Package spmltest checks that an spml keeps its contract.
//
//	func TestConformance(t *testing.T) { spmltest.Run(t, component) }
//
// The rules are listed in docs/writing-plugins.md. "mcaplugin check" applies the
// same ones to an executable.
package spmltest

import (
	"testing"

	"github.com/gomca/gomca/internal/testing/conform/rmarules"
	"github.com/gomca/gomca/mca/spml"
)

// Run checks c linked, and then as a plugin process, as btltest.Run does a btl.
// Parameters are pairs of a full name and a value.
func Run(t *testing.T, c spml.Component, parameters ...string) {
	t.Helper()
	rmarules.SPML.Run(t, c, func() { spml.Serve(c) }, parameters...)
}
