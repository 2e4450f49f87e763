package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/gomca/gomca/internal/cpus"
	"github.com/gomca/gomca/internal/testing/jobtest"
	"github.com/gomca/gomca/internal/testing/jobtest/cluster"
)

// under returns a job of probes under another launcher.
func under(t *testing.T, launcher string, steps ...string) jobtest.Job {
	return jobtest.Job{Argv: append(append(strings.Fields(launcher), probe(t)), steps...)}
}

func TestSlurm(t *testing.T) {
	t.Parallel()
	c := cluster.New(t, 3)
	c.StartSlurm(4)
	salloc := strings.Fields("salloc --quiet -N 3 --ntasks-per-node 2")

	t.Run("srun", func(t *testing.T) {
		wantLines(t, on(c, under(t, "srun -Q --mpi=pmi2 -N 3 -n 3", exchange...)), spread(1, 2, 3)...)
		wantLines(t, on(c, under(t, "srun -Q --mpi=pmi2 -N 3 -n 12", exchange...)), spread(1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3)...)
		on(c, under(t, "srun -Q --mpi=pmi2 -N 2", "init", "barrier", "1:abort=bad mesh", forever)).Run(t).Failed(t, "bad mesh")
	})
	placements(t, func(t *testing.T, path string, placed func(jobtest.Job) jobtest.Job) {
		wantReport(t, placed(on(c, under(t, "srun -Q --mpi=pmi2 -N 3 --ntasks-per-node 3", talk...))), path, "ranks 1-2", "ranks 3-8", 1, 1, 1, 2, 2, 2, 3, 3, 3)
		wantReport(t, placed(on(c, probes(t, "", talk...), salloc...)), path, "rank 1", "ranks 2-5", 1, 1, 2, 2, 3, 3)
	})
	t.Run("PMIx", func(t *testing.T) { testSlurmPMIx(t, c) })
	t.Run("captured", func(t *testing.T) {
		wantExposure(t, c, on(c, under(t, "srun -Q --mpi=pmi2 -N 2")), exposure{card: true})
		wantExposure(t, c, on(c, probes(t, "-H node1,node2 -N 1"), salloc...), exposure{card: true})
	})
	t.Run("srun with a dead rank", func(t *testing.T) {
		on(c, under(t, "srun -Q --mpi=pmi2 -N 3", "Init", "Alltoall=8", "Barrier", "1:raise=9", "Recv")).Run(t).Failed(t, "task 1")
	})
	t.Run("srun with a dead rank that has no link", func(t *testing.T) {
		on(c, under(t, "srun -Q --mpi=pmi2 -N 2", "Init", "1:exit=3", "Recv")).Run(t).Failed(t, "lost rank 1")
		on(c, under(t, "srun -Q --mpi=pmi2 -N 3", "Init", "0:raise=6", "Finalize")).Run(t).Failed(t, "lost rank 0")
		noRings := with(on(c, under(t, "srun -Q --mpi=pmi2 -N 2 -n 4", "Init", "3:exit=0", "Recv")), "OMPI_MCA_btl=self,tcp")
		noRings.Run(t).Failed(t, "lost rank 3")
	})
	t.Run("srun with one port for each rank", func(t *testing.T) {
		job := on(c, under(t, "srun -Q --mpi=pmi2 -N 2", talk...))
		wantLines(t, with(job, "OMPI_MCA_btl_tcp_port_min_v4=7100", "OMPI_MCA_btl_tcp_port_range_v4=1"), spread(1, 2)...)
	})
	t.Run("srun and dynamic processes", func(t *testing.T) { testOtherLauncher(t, c, "srun -Q --mpi=pmi2 -N 2") })
	t.Run("srun with bound ranks", func(t *testing.T) { testCrowding(t, c, "srun -Q --mpi=pmi2 -N 1 -n 2") })
	t.Run("srun without PMI", func(t *testing.T) {
		on(c, under(t, "srun -Q -N 2", talk...)).Run(t).Failed(t, "srun --mpi=pmi2")
		wantLines(t, on(c, under(t, "", exchange...), salloc...), spread(1)...)
	})
	t.Run("mcarun", func(t *testing.T) { // there is no sshd
		wantLines(t, on(c, probes(t, "", exchange...), salloc...), spread(1, 1, 2, 2, 3, 3)...)
		wantLines(t, on(c, probes(t, "-H node3", exchange...), salloc...), spread(3, 3)...)
		wantLines(t, on(c, probes(t, "-H localhost", exchange...), salloc...), spread(1, 1)...)
		checkEcho(t, on(c, mcarun(t, "-H node2 cat"), salloc...))
		wantFault(t, on(c, probes(t, "", "init", "4:exit=3", "barrier"), salloc...).Run(t), 3, "rank 4", "node3")
		wantFault(t, on(c, probes(t, "-H node9"), salloc...).Run(t), 1, "node9", "Slurm allocation")
	})
	t.Run("mcarun killed", func(t *testing.T) {
		// The allocation stays, so it is not Slurm that ends the ranks.
		job := script(t, "-N 1", "echo ready; exec sleep 600")
		job = on(c, job, append(salloc, "sh", "-c", `"$@" & read x; kill -9 $!; while squeue -hs | grep -q .; do sleep 0.1; done`, "sh")...)
		reader, writer := pipe(t)
		job.Stdin = reader
		running := job.Start(t)
		running.Await("ready", 3)
		writer.Close()
		running.Wait().Succeeded(t)
	})
}

// testCrowding binds two ranks to a CPU each, and then both to one.
func testCrowding(t *testing.T, c *cluster.Cluster, launcher string) {
	if cpus.Available() < 2 {
		return
	}
	allowed := cpus.Allowed()
	for second, crowded := range map[int]string{allowed[1]: "false", allowed[0]: "true"} {
		bind := file(t, "bind", fmt.Sprintf("#!/bin/sh\nexec taskset -c $((PMI_RANK ? %d : %d)) \"$@\"\n", second, allowed[0]))
		wantLines(t, on(c, under(t, launcher+" "+bind, "Crowded")), crowded, crowded)
	}
}

// Hydra listens on every address, so even a job on one host runs in the cluster.
func testHydra(t *testing.T, c *cluster.Cluster) {
	mpiexec := cluster.MPICH(t) + "/bin/mpiexec"
	wantLines(t, on(c, under(t, mpiexec+" -n 2", exchange...)), spread(1, 1)...)
	wantLines(t, on(c, under(t, mpiexec+" -pmi-port -n 2", exchange...)), spread(1, 1)...)
	testCrowding(t, c, mpiexec+" -n 2")
	testOtherLauncher(t, c, mpiexec+" -n 2")
	across := func(steps ...string) jobtest.Job {
		return with(on(c, under(t, mpiexec+" -disable-x -n 9 -hosts "+c.List(), steps...)), "HYDRA_LAUNCHER_EXTRA_ARGS=-F "+c.SSHConfig())
	}
	hosts := []int{1, 2, 3, 1, 2, 3, 1, 2, 3}
	wantLines(t, across(exchange...), spread(hosts...)...)
	placements(t, func(t *testing.T, path string, placed func(jobtest.Job) jobtest.Job) {
		wantReport(t, placed(across(talk...)), path, "ranks 3,6", "ranks 1-2,4-5,7-8", hosts...)
	})

	r := on(c, under(t, mpiexec+" -n 2", "init", "barrier", "1:abort=bad mesh", forever)).Run(t)
	r.Failed(t, "bad mesh")
	if r.Status != 7 {
		t.Error(r)
	}
	running := on(c, under(t, mpiexec+" -n 2", "init", "say=ready", "orphan")).Start(t)
	running.Await("ready", 2)
	running.Signal(syscall.SIGKILL)
	running.Wait()
}

func testProgramBuiltWithMPICH(t *testing.T, c *cluster.Cluster) {
	prefix := cluster.MPICH(t)
	program := filepath.Join(t.TempDir(), "allreduce")
	jobtest.Run(t, "gcc", "-o", program, "testdata/allreduce.c", "-I"+prefix+"/include", "-L"+prefix+"/lib",
		"-Wl,-rpath,"+prefix+"/lib", "-Wl,--allow-shlib-undefined", "-lmpi").Succeeded(t)
	line := func(rank, neighbours int) string { return fmt.Sprintf("%d/3 sum 3, %d here", rank, neighbours) }

	wantLines(t, on(c, mcarun(t, "-n 3", program)), line(0, 3), line(1, 3), line(2, 3))
	network := "-x UCX_TLS=tcp,self -x UCX_NET_DEVICES=eth0 -x FI_PROVIDER=tcp -x FI_TCP_IFACE=eth0"
	wantLines(t, on(c, mcarun(t, network+" -H node2,node3 -n 3 --map-by node", program)), line(0, 2), line(1, 1), line(2, 2))
	wantFault(t, on(c, mcarun(t, "-n 2", program, "abort")).Run(t), 9, "rank 1")
}
