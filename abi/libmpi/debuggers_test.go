package main

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gomca/gomca/internal/testing/jobtest"
)

var debuggers = flag.Bool("debuggers", false, "run C programs under gdb and Valgrind")

func debugged(t *testing.T, tool string) (mcarun []string, program string) {
	t.Helper()
	if !*debuggers {
		t.Skip("it needs -debuggers")
	}
	need(t, tool)
	in := install(t, "plugins/mca_btl_sm", "plugins/mca_btl_tcp")
	return []string{in.path("bin/mcarun"), "-n", "2", "--timeout", "240", tool}, in.compile(t, "testdata/debugged.c", "-g")
}

func TestDebuggerStopsOnlyAtTheBreakpoint(t *testing.T) {
	mcarun, program := debugged(t, "gdb")
	out := jobtest.Job{
		Argv: append(mcarun, "-nx", "-batch", "-ex", "break partner_of", "-ex", "run", "-ex", "continue", program),
		Env:  []string{"XDG_CACHE_HOME=" + t.TempDir()}, Timeout: 5 * time.Minute, // so that plugins are started, described and stopped
	}.Run(t).Succeeded(t)
	if strings.Count(out, "hit Breakpoint 1") != 2 || strings.Count(out, "exited normally") != 2 || strings.Contains(out, "received signal") {
		t.Error(out)
	}
}

func TestDebuggerOfMemoryReportsOnlyTheProgramsErrors(t *testing.T) {
	mcarun, program := debugged(t, "valgrind")
	logs := t.TempDir()
	expect(t, jobtest.Job{
		Argv:    append(mcarun, "--leak-check=full", "--child-silent-after-fork=yes", "--log-file="+logs+"/%q{OMPI_COMM_WORLD_RANK}", program, "plant"),
		Timeout: 5 * time.Minute,
	}.Run(t), "0 wrong\n")
	for rank, want := range map[string]string{"0": ": main (debugged.c:39)", "1": " a block of size 40 "} {
		log, err := os.ReadFile(filepath.Join(logs, rank))
		must(t, err)
		if text := string(log); !strings.Contains(text, want) || !strings.Contains(text, "Invalid write") || !strings.Contains(text, "from 1 contexts") {
			t.Errorf("rank %s has not just the planted error:\n%s", rank, text)
		}
	}
}
