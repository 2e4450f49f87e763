// Package bootstraptest checks a bootstrap against its contract, under its own launcher.
//
//	func TestConformance(t *testing.T) { bootstraptest.Run(t, component, []string{"mylauncher", "-n"}) }
//
// "mcaplugin check --launcher" does the same with an executable.
package bootstraptest

import (
	"testing"

	"github.com/gomca/gomca/internal/testing/conform/bootrules"
	"github.com/gomca/gomca/mca/bootstrap"
)

// Run checks c linked, and then as a plugin process. The launcher's command is given a
// number of ranks and a program, and must start them on this host. Parameters are pairs
// of a full name and a value.
func Run(t *testing.T, c bootstrap.Component, launcher []string, parameters ...string) {
	t.Helper()
	suite := bootrules.Suite
	suite.Launcher = launcher
	suite.Run(t, c, func() { bootstrap.Serve(c) }, parameters...)
}
