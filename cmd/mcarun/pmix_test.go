package main

import (
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/gomca/gomca/internal/testing/jobtest"
	"github.com/gomca/gomca/internal/testing/jobtest/cluster"
)

// underPMIx returns a job of probes that have the plugin, on a cluster.
func underPMIx(t *testing.T, c *cluster.Cluster, launcher string, steps ...string) jobtest.Job {
	_, plugin := jobtest.PMIxPlugin(t)
	return with(on(c, under(t, launcher, steps...)), plugin)
}

// succeeded returns a job's sorted output. These launchers now and then warn of their own affairs.
func succeeded(t *testing.T, job jobtest.Job) []string {
	t.Helper()
	r := job.Run(t)
	if r.Status != 0 || strings.Contains(r.Stderr, "gomca") || strings.Contains(r.Stderr, "mca:base") {
		t.Fatalf("%q: want a success without a warning, got %v", job.Argv, r)
	}
	return jobtest.SortedLines(r.Stdout)
}

func wantPlaces(t *testing.T, job jobtest.Job, hosts ...int) {
	t.Helper()
	if got, want := succeeded(t, job), slices.Sorted(slices.Values(spread(hosts...))); !slices.Equal(got, want) {
		t.Errorf("%q printed %q, want %q", job.Argv, got, want)
	}
}

// testPMIx has what holds under every PMIx launcher. Its command is given a number of ranks, and starts rank 0 on node1.
func testPMIx(t *testing.T, c *cluster.Cluster, launcher string) {
	plugin, _ := jobtest.PMIxPlugin(t)
	check := []string{jobtest.Build(t, "cmd/mcaplugin"), "check", plugin, "--patience", "1m", "--launcher", launcher}
	if out := succeeded(t, on(c, jobtest.Job{Argv: check})); !strings.Contains(out[0], "skipped: 0") {
		t.Errorf("got %q", out)
	}
	// A rank's child is a job of one.
	wantPlaces(t, underPMIx(t, c, launcher+" 2", "Init", "0:child=Init,Where,Finalize", "Allreduce", "Finalize"), 1)
	const noLibrary = "OMPI_MCA_bootstrap_pmix_library=/no/libpmix.so"
	with(underPMIx(t, c, launcher+" 2", talk...), noLibrary).Run(t).Failed(t, "bootstrap/pmix", "/no/libpmix.so")
	wantPlaces(t, with(underPMIx(t, c, launcher+" 1", talk...), noLibrary), 1)
	with(on(c, under(t, launcher+" 2", "1:Init")), pluginPath(t)).Run(t).Failed(t, "mca_bootstrap_pmix")
}

func testSlurmPMIx(t *testing.T, c *cluster.Cluster) {
	// Steps of one allocation start at once, where jobs would wait for the scheduler.
	id := strings.TrimSpace(c.Hosts[0].Shell("salloc -Q --no-shell -J pmix -N 3 -n 12; squeue -h -n pmix -o %i"))
	defer c.Hosts[0].Shell("scancel " + id)
	srun := "srun -Q --mpi=pmix --overlap --jobid " + id
	testPMIx(t, c, srun+" -N 1-3 -r 0 -m cyclic -n")
	wantPlaces(t, underPMIx(t, c, srun+" -N 3 -n 12", talk...), 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3)
	wantExposure(t, c, underPMIx(t, c, srun+" -w node1,node2 -N 2 -n 2"), exposure{card: true})
	// Either Slurm or rank 0 sees the death first, and ends the job.
	underPMIx(t, c, srun+" -N 2 -n 2", "Init", "1:exit=3", "Recv").Run(t).Failed(t)
}

// Open MPI's launcher listens on every address, so it too runs in the cluster.
func testOpenMPILauncher(t *testing.T, c *cluster.Cluster) {
	prefix := cluster.OpenMPI(t)
	mpirun := "env TMPDIR=" + t.TempDir() + " " + filepath.Join(prefix, "bin", "mpirun") + " --allow-run-as-root --bind-to none "
	testPMIx(t, c, mpirun+"--host localhost:3 -n")
	across := underPMIx(t, c, mpirun+"--prefix "+prefix+" --host node1:2,node2:2", talk...)
	wantPlaces(t, with(across, "PRTE_MCA_plm_ssh_args=-F "+c.SSHConfig()), 1, 1, 2, 2)

	running := underPMIx(t, c, mpirun+"--host localhost:2 -n 2", "Init", "say=ready", "Recv").Start(t)
	running.Await("ready", 2)
	running.Signal(syscall.SIGKILL)
	running.Wait() // which checks that no rank or plugin is left
}
