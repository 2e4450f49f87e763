// Package osctest checks that an osc keeps its contract.
//
//	func TestConformance(t *testing.T) { osctest.Run(t, component) }
//
// The rules are listed in docs/writing-plugins.md. "mcaplugin check" applies the
// same ones to an executable.
package osctest

import (
	"testing"

	"github.com/gomca/gomca/internal/testing/conform/rmarules"
	"github.com/gomca/gomca/mca/osc"
)

// Run checks c linked, and then as a plugin process, as btltest.Run does a btl.
// Parameters are pairs of a full name and a value.
func Run(t *testing.T, c osc.Component, parameters ...string) {
	t.Helper()
	rmarules.OSC.Run(t, c, func() { osc.Serve(c) }, parameters...)
}
