package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/gomca/gomca/internal/testing/jobtest"
	"github.com/gomca/gomca/internal/testing/jobtest/cluster"
)

func TestPMIxLaunchersStartACProgram(t *testing.T) {
	t.Parallel()
	_, plugin := jobtest.PMIxPlugin(t)
	program := install(t).compile(t, jobtest.Root()+"/cmd/mcarun/testdata/allreduce.c")
	mpirun := cluster.OpenMPI(t) + "/bin/mpirun --allow-run-as-root --bind-to none --host localhost:2"
	c := cluster.New(t, 2)
	c.StartSlurm(1)
	run := func(launcher string, args ...string) jobtest.Result {
		job := c.Hosts[0].Job(slices.Concat(strings.Fields(launcher), []string{program}, args)...)
		job.Env = append(job.Env, plugin)
		return job.Run(t)
	}
	for launcher, here := range map[string]string{"srun -Q --mpi=pmix -N 2": "1", mpirun: "2"} {
		want := []string{"0/2 sum 1, " + here + " here", "1/2 sum 1, " + here + " here"}
		if r := run(launcher); r.Status != 0 || !slices.Equal(jobtest.SortedLines(r.Stdout), want) {
			t.Errorf("under %s: want %q, got %v", launcher, want, r)
		}
	}
	if r := run(mpirun, "abort"); r.Status != 9 {
		t.Errorf("want the status that MPI_Abort was given, got %v", r)
	}
}
