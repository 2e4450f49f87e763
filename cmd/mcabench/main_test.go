package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/gomca/gomca/internal/testing/jobtest"
	"github.com/gomca/gomca/internal/tools/bench"
)

func TestCommand(t *testing.T) {
	mcabench, out := filepath.Join(jobtest.Install(t, "cmd/mcarun", "cmd/mcabench"), "mcabench"), filepath.Join(t.TempDir(), "new")
	text := jobtest.Run(t, mcabench, "-q", "latency", "--sizes", "8,1kB", "--peers=none", "--rounds=1", "--time=1ms", "--timeout=20s", "--json", "--out", out).Succeeded(t)
	var report bench.Report
	if err := json.Unmarshal([]byte(text), &report); err != nil {
		t.Fatal(err)
	}
	if rows := report.Tables[0].Results; len(rows) != 2 || rows[1].Bytes != 1000 || rows[1].Figures[0].Median <= 0 {
		t.Errorf("got %s", text)
	}
	if table, err := os.ReadFile(filepath.Join(out, "report.md")); !strings.Contains(string(table), "| latency-1kB |") {
		t.Errorf("report.md: %v\n%s", err, table)
	}
	// Wait also fails the test if a rank or a file is left.
	slow := jobtest.Job{Argv: []string{"sh", "-c", `exec "$0" start idle --peers=none --time=1m 2>&1`, mcabench}}.Start(t)
	slow.Await("1 of 1 rows", 1)
	slow.Signal(syscall.SIGINT)
	if result := slow.Wait(); result.Status != 1 || !strings.Contains(result.Stdout, "start-n2") || !strings.Contains(result.Stdout, "interrupted") {
		t.Errorf("after an interrupt: %v", result)
	}
	if got := jobtest.Run(t, mcabench, "--list", "tcp").Succeeded(t); !strings.HasPrefix(got, "tcp-latency-8\n") {
		t.Errorf("--list printed %q", got)
	}
	jobtest.Run(t, mcabench, "--rounds", "0").Failed(t, "--rounds must be at least 1")
	jobtest.Run(t, mcabench, "--peers", "lam").Failed(t, `no peer is called "lam"`)
	jobtest.Job{Argv: []string{mcabench, "--peers", "mpich"}, Env: []string{"PEERS=" + out}}.Run(t).Failed(t, "mpich is not installed")
}
