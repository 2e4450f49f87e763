// Package btltest checks that a btl keeps its contract.
//
//	func TestConformance(t *testing.T) { btltest.Run(t, component) }
//
// The rules are listed in docs/writing-plugins.md. "mcaplugin check" applies the
// same ones to an executable.
package btltest

import (
	"testing"

	"github.com/gomca/gomca/internal/testing/conform/btlrules"
	"github.com/gomca/gomca/mca/btl"
)

// Run checks c linked, and then as a plugin process, with a subtest for each
// rule. It stops at the first rule that is broken, and skips t if c is not
// available. Parameters are pairs of a full name and a value.
//
// Each rank and plugin is a new process of the test binary, which runs the same
// test from its start. So the code before Run must reach it in the same way
// every time, and print nothing.
func Run(t *testing.T, c btl.Component, parameters ...string) {
	t.Helper()
	btlrules.Suite.Run(t, c, func() { btl.Serve(c) }, parameters...)
}
