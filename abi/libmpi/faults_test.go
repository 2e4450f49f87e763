package main

import (
	"strings"
	"testing"

	"github.com/gomca/gomca/internal/testing/jobtest"
)

func expectOneDeath(t *testing.T, r jobtest.Result) {
	t.Helper()
	if r.Status != 0 || r.Stdout != "ok\n" || strings.Count(r.Stderr, "\n") != 1 {
		t.Fatalf("want one death, and a success: %v", r)
	}
}

func TestSurvivorsGoOn(t *testing.T) {
	t.Parallel()
	in := install(t)
	program := in.compile(t, "testdata/faults.c")
	bothWays(t, func(t *testing.T, setting ...string) {
		expectOneDeath(t, in.run(t, 4, append(setting, "--with-ft", "ulfm", "--initial-errhandler", "mpi_errors_return", program)...))
	})
}

func TestSurvivorsGoOnUnderALayer(t *testing.T) {
	eachPeer(t, func(t *testing.T, in installation, p peer) {
		expectOneDeath(t, in.run(t, 4, "--with-ft", "ulfm", "--initial-errhandler", "mpi_errors_return", "--abi", p.Name, p.compile(t, "testdata/faults.c")))
	})
}

func TestSurvivorsGoOnInFortran(t *testing.T) {
	t.Parallel()
	in := installFortran(t)
	expectOneDeath(t, in.run(t, 3, "--with-ft", "ulfm", buildFortran(t, in.path("bin/mcacc"), "faults.F90")))
}
