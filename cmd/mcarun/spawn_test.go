package main

import (
	"crypto/rand"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/gomca/gomca/internal/testing/jobtest"
	"github.com/gomca/gomca/internal/testing/jobtest/cluster"
)

// dynamic returns a job that runs a part of testdata/dynamic. Without flags it has no launcher.
func dynamic(t *testing.T, flags string, args ...string) jobtest.Job {
	argv := append([]string{jobtest.Build(t, "./testdata/dynamic")}, args...)
	if flags == "" {
		return jobtest.Job{Argv: argv, Env: []string{"PATH=" + filepath.Dir(jobtest.Mcarun(t)) + ":/usr/bin:/bin"}}
	}
	return mcarun(t, flags, argv...)
}

func TestSpawn(t *testing.T) {
	const child = `child 2/3 ["a b" "\xff"] red in /usr`
	placements(t, func(t *testing.T, _ string, placed func(jobtest.Job) jobtest.Job) {
		wantLines(t, placed(dynamic(t, "-n 2", "spawn")), child, "over btl/sm")
	})
	wantLines(t, dynamic(t, "-n 2 --mca btl self,tcp --tag-output", "spawn"), "[2,2]<stdout>: "+child, "[1,0]<stdout>: over btl/tcp")
	wantLines(t, dynamic(t, "", "spawn"), child, "over btl/sm")
	wantLines(t, dynamic(t, "", "spawn", "--mca", "btl", "self,tcp"), child, "over btl/tcp")
}

func TestAFailedSpawnIsOnlyAnError(t *testing.T) {
	wantLines(t, dynamic(t, "-n 2", "refusals"), "went on")
	wantLines(t, dynamic(t, "-H localhost:2 -n 2 --nooversubscribe", "cannot", "do not fit in the 0 free slots"), "refused")
	wantLines(t, with(dynamic(t, "", "cannot", "put its directory on PATH"), "PATH=/nowhere"), "refused")
	wantLines(t, with(dynamic(t, "-n 2 --mca pml_ob1_placement plugin", "cannot", "--mca pml ob1"), pluginPath(t, "mca_pml_ob1")), "refused")
}

func TestSpawnedJobsLeaveNothingOpen(t *testing.T) {
	wantLines(t, dynamic(t, "-n 2", "many"), "no leak")
	wantLines(t, dynamic(t, "-n 2 --mca btl self,tcp", "many"), "no leak")
}

func TestASpawnedJobSharesItsParentsFate(t *testing.T) {
	wantFault(t, dynamic(t, "-n 2", "fatal", "abort").Run(t), 7, "in the spawned job 2, rank 0", "bad mesh")
	wantFault(t, dynamic(t, "-n 2", "fatal", "kill").Run(t), 137, "in the spawned job 2, rank 0", "SIGKILL")
	dynamic(t, "", "fatal", "abort").Run(t).Failed(t, "in the spawned job 2, rank 0", "bad mesh")
	for flags, signal := range map[string]syscall.Signal{"-n 1": syscall.SIGTERM, "": syscall.SIGKILL} {
		running := dynamic(t, flags, "fatal", "wait").Start(t)
		running.Await("ready", 1)
		running.Signal(signal)
		if r := running.Wait(); r.Status != 128+int(signal) {
			t.Error(r)
		}
	}
	wantLines(t, dynamic(t, "-n 1", "outlived"), "alone")
}

func TestPortsAndNames(t *testing.T) {
	wantLines(t, dynamic(t, "-n 3", "ports"), "done")
	wantLines(t, dynamic(t, "", "names"), "done")
}

// The first client dies once it has disconnected, which is nothing to the server.
func TestSeparateJobsConnect(t *testing.T) {
	for _, flags := range []string{"-n 2", "-n 2 --mca btl self,tcp"} {
		service := rand.Text()
		server := dynamic(t, flags, "server", service).Start(t)
		server.Await("ready", 1)
		dynamic(t, flags, "client", service, "die").Run(t).Failed(t, "SIGKILL")
		dynamic(t, "", append([]string{"client", service}, strings.Fields(flags)[2:]...)...).Run(t).Succeeded(t)
		server.Wait().Succeeded(t)
	}
}

func TestAConnectedJobsDeathEndsTheOther(t *testing.T) {
	service := rand.Text()
	server := dynamic(t, "-n 2", "server", service).Start(t)
	server.Await("ready", 1)
	dynamic(t, "-n 1", "deserter", service).Run(t).Failed(t, "SIGKILL")
	wantFault(t, server.Wait(), 1, "rank 0 of a connected job")
}

func testSpawnOnHosts(t *testing.T, c *cluster.Cluster) {
	wantLines(t, on(c, dynamic(t, "-H node1:2,node2:1 -n 1", "hosts", "free", "node3")), "0 0 node1", "0 1 node2", "1 0 node3", "1 1 node3")

	server := on(c, dynamic(t, "-H node2,node3", "server", "service")).Start(t)
	name, _, _ := strings.Cut(server.Await("ready", 1), " ")
	on(c, dynamic(t, "-H node3,node1", "client", "service")).Run(t).Succeeded(t)
	c.Hosts[2].Job(dynamic(t, "", "client", name).Argv...).Run(t).Succeeded(t)
	server.Wait().Succeeded(t)
}

// testOtherLauncher is for one that keeps names, and cannot spawn.
func testOtherLauncher(t *testing.T, c *cluster.Cluster, launcher string) {
	words := strings.Fields(launcher)
	wantLines(t, on(c, dynamic(t, "", "cannot", "launcher cannot spawn"), words...), "refused")
	wantLines(t, on(c, dynamic(t, "", "names"), words...), "done")
}
