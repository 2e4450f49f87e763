// Package colltest proves a coll's plans right.
//
//	func TestConformance(t *testing.T) { colltest.Run(t, component) }
//
// It runs the plans of all ranks on symbols, for every collective and size, among 1
// to 1,000 ranks. "mcaplugin check" does the same with an executable.
package colltest

import (
	"testing"

	"github.com/gomca/gomca/internal/testing/conform/collrules"
	"github.com/gomca/gomca/mca/coll"
)

// Run checks c linked, and then as a plugin process. Parameters are pairs of a full
// name and a value.
func Run(t *testing.T, c coll.Component, parameters ...string) {
	t.Helper()
	collrules.BothWays().Run(t, c, func() { coll.Serve(c) }, parameters...)
}
