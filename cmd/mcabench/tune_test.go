package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gomca/gomca/internal/testing/jobtest"
	"github.com/gomca/gomca/internal/testing/jobtest/cluster"
)

var quickly = []string{"-q", "--rounds=1", "--time=1ms", "--timeout=1m"}

func TestTuneWritesAFileThatMcarunTakes(t *testing.T) {
	t.Parallel()
	bin, out := jobtest.Install(t, "cmd/mcarun", "cmd/mcabench"), t.TempDir()
	mcabench, tuned := filepath.Join(bin, "mcabench"), filepath.Join(out, tunedFile)
	printed := jobtest.Run(t, append([]string{mcabench, "tune", "alltoall", "--ranks=2", "--sizes=8,64", "--out", out}, quickly...)...).Succeeded(t)
	written, err := os.ReadFile(tuned)
	if err != nil || string(written) != printed || !strings.Contains(printed, "# Measured: ranks=2 hosts=1\n") || !strings.Contains(printed, "alltoall") {
		t.Errorf("%v: it printed\n%s\nand wrote\n%s", err, printed, written)
	}
	if result := jobtest.Run(t, filepath.Join(bin, "mcarun"), "--tune", tuned, "-n", "2", mcabench, "--rank", "1", "alltoall:64"); result.Status != 0 || result.Stderr != "" {
		t.Error(result)
	}
	jobtest.Run(t, mcabench, "tune", "latency").Failed(t, `cannot tune "latency"`, "allreduce")
	jobtest.Run(t, mcabench, "tune", "bcast", "--mca", "coll_bcast_algorithm", "binomial").Failed(t, "which --mca sets")
	jobtest.Run(t, mcabench, "tune", "--ranks=1").Failed(t, "--ranks: want numbers from 2")
	jobtest.Run(t, mcabench, "tune", "--hostfile", tuned+".missing").Failed(t, tuned+".missing")
	jobtest.Run(t, mcabench, "--host", "localhost", "--peers", "ompi").Failed(t, "leave out --peers")
	jobtest.Run(t, mcabench, "--host", "localhost", "idle").Failed(t, "leaving out idle", "none of the rows")
}

func TestRulesChooseBySizeAndRanks(t *testing.T) {
	t.Parallel()
	bin := jobtest.Install(t, "cmd/mcarun", "cmd/mcabench")
	run := func(rules string) jobtest.Result {
		return jobtest.Run(t, filepath.Join(bin, "mcarun"), "-n", "2", "--mca", "coll_base_verbose", "info", "--mca", "coll_bcast_rules", rules,
			filepath.Join(bin, "mcabench"), "--rank", "1", "bcast:8", "bcast:80", "bcast:800")
	}
	log := run("scatter_allgather:ranks=3-,binomial:bytes=64-128").Stderr
	for _, want := range []string{"bytes=8 component=sm", "bytes=80 component=basic", "bytes=800 component=sm"} {
		if !strings.Contains(log, want) {
			t.Errorf("no %q in\n%s", want, log)
		}
	}
	run("binomial:bytes=many").Failed(t, "coll_bcast_rules", `bad rule "binomial:bytes=many"`)
}

func TestOnHosts(t *testing.T) {
	t.Parallel()
	c := cluster.New(t, 2)
	c.StartShell()
	mcabench, hostfile := filepath.Join(jobtest.Install(t, "cmd/mcarun", "cmd/mcabench"), "mcabench"), filepath.Join(t.TempDir(), "hosts")
	if err := os.WriteFile(hostfile, []byte("node1 slots=2\nnode2 slots=1\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	run := func(args ...string) jobtest.Result {
		return c.Hosts[0].Job(append(append([]string{mcabench}, args...), quickly...)...).Run(t)
	}
	if table := run("--host", c.List(), "latency-8").Succeeded(t); !strings.Contains(table, "latency-8") {
		t.Error(table)
	}
	run("--host", "node1:2,node2", "--mca", "btl", "self,sm", "latency-8").Failed(t, "did not finish every row") // the pair is on two hosts
	if file := run("tune", "barrier", "--hostfile", hostfile).Succeeded(t); !strings.Contains(file, "ranks=2 hosts=2\n# Measured: ranks=3 hosts=2\n") {
		t.Error(file)
	}
}
