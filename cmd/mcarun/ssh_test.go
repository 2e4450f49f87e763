package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gomca/gomca/internal/cpus"
	"github.com/gomca/gomca/internal/testing/jobtest"
	"github.com/gomca/gomca/internal/testing/jobtest/cluster"
)

// on moves a job to a cluster's first host, and puts words before its command.
func on(c *cluster.Cluster, job jobtest.Job, before ...string) jobtest.Job {
	return with(c.Hosts[0].Job(append(before, job.Argv...)...), job.Env...)
}

func sshCluster(t *testing.T) *cluster.Cluster {
	c := cluster.New(t, 3)
	c.StartSSH()
	return c
}

// spread returns what probes print when rank r is on host node<hosts[r]>.
func spread(hosts ...int) (lines []string) {
	for rank, host := range hosts {
		lines = append(lines, fmt.Sprintf("%d/%d node%d", rank, len(hosts), host))
	}
	return lines
}

// TestCluster runs the tests that leave the hosts as they are on one cluster.
func TestCluster(t *testing.T) {
	t.Parallel()
	c := sshCluster(t)
	for name, test := range map[string]func(*testing.T, *cluster.Cluster){
		"mapping": testMapping, "text": testTextIsLeftAlone, "input and output": testInputAndOutput,
		"faults": testFaults, "no start": testHostsThatCannotStart, "stopped": testStoppedIsNotLost,
		"MPI": testMPI, "MPI faults": testMPIFaults, "MPI stopped": testStoppedPeerIsNotLost,
		"schedulers": testSchedulersOverSSH,
		"spawn":      testSpawnOnHosts,
		"interfaces": testInterfaces, "ports": testPorts, "Hydra": testHydra, "Open MPI": testOpenMPILauncher, "MPICH": testProgramBuiltWithMPICH,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, c)
		})
	}
}

func testMapping(t *testing.T, c *cluster.Cluster) {
	wantLines(t, on(c, probes(t, "-H node1:2,node2,node3:2", exchange...)), spread(1, 1, 2, 3, 3)...)
	wantLines(t, on(c, probes(t, "-H node3,root@10.77.0.2,[fd77::1] -n 10 --map-by node", exchange...)), spread(3, 2, 1, 3, 2, 1, 3, 2, 1, 3)...)

	// Hosts without a count are asked, and one that gets no rank is let go.
	n := cpus.Available()
	flags := fmt.Sprint("--hostfile ", file(t, "hosts", "node2\nnode1 slots=1\nnode3\n"), " -n ", n+1)
	wantLines(t, on(c, probes(t, flags, exchange...)), spread(append(slices.Repeat([]int{2}, n), 1)...)...)

	const show = "echo $0 $(hostname) $OMPI_COMM_WORLD_RANK $OMPI_COMM_WORLD_LOCAL_RANK/$OMPI_COMM_WORLD_LOCAL_SIZE"
	wantLines(t, on(c, mcarun(t, "-H node2 sh -c", show, "a", ":", "-H", "node3,node2:2", "sh", "-c", show, "b")),
		"a node2 0 0/2", "b node3 1 0/1", "b node2 2 1/2")
}

func testTextIsLeftAlone(t *testing.T, c *cluster.Cluster) {
	const odd = `a b 'c' "d" $HOME ; & \ * ` + "`e` \xff"
	bin := jobtest.Install(t, "cmd/mcarun")
	dir := filepath.Join(filepath.Dir(bin), odd)
	if err := os.Rename(bin, dir); err != nil {
		t.Fatal(err)
	}
	job := jobtest.Job{Argv: []string{dir + "/mcarun", "-H", "node2", "--wdir", dir, "-x", "V=" + odd, "-x", "NAMED",
		"sh", "-c", `printf '%s\n' "$1" "[$2]" "$V" "$(pwd)" "$NAMED,$UNNAMED,$OMPI_OWN"`, "sh", odd, ""}}
	wantLines(t, on(c, with(job, "NAMED=n", "UNNAMED=u", "OMPI_OWN=o")), odd, "[]", odd, dir, "n,,o")
}

func testInputAndOutput(t *testing.T, c *cluster.Cluster) {
	checkEcho(t, on(c, mcarun(t, "-H node2,node3 cat")))
	checkFlood(t, on(c, probes(t, "-H node1,node2:2,node3 --tag-output", "flood=10000")).Run(t).Succeeded(t), 4, 10000)
}

func testFaults(t *testing.T, c *cluster.Cluster) {
	all := "-H " + c.List()
	wantFault(t, on(c, probes(t, all, "init", "2:exit=3", "barrier")).Run(t), 3, "rank 2", "node3")
	wantFault(t, on(c, probes(t, all, "2:exit=0", "init", "barrier")).Run(t), 1, "rank 2", "before calling init")
	wantFault(t, on(c, probes(t, all, "init", "barrier", "0:lost=2", "2:raise=9", forever)).Run(t), 137, "rank 2", "SIGKILL")
	wantFault(t, on(c, script(t, all, "[ $PMI_RANK = 1 ] && kill -9 $PPID; sleep 600")).Run(t), 1, "node1 lost host node2")

	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		running := on(c, script(t, all, "sleep 600 & echo ready; wait")).Start(t)
		running.Await("ready", 3)
		running.Signal(signal)
		if r := running.Wait(); r.Status != 128+int(signal) {
			t.Error(r)
		}
	}
}

func testHostsThatCannotStart(t *testing.T, c *cluster.Cluster) {
	agent := "--mca plm_launch_agent "
	for flags, texts := range map[string][]string{
		"-H node1,node2,nowhere":                                                                    {"nowhere", "resolve", "works without asking"},
		"-H node1,10.77.0.9 --mca plm_launch_timeout 300ms":                                         {"10.77.0.9", "plm_launch_timeout"},
		"-H node1,node2 --prefix /no/such":                                                          {"node2", "/no/such/bin/mcarun", "--prefix"},
		"-H node1,node2 --mca plm_rsh_agent no-shell":                                               {"no-shell", "plm_rsh_agent"},
		"-H node1,node2 " + agent + file(t, "later", "#!/bin/sh\necho gomca-agent 99 7.0.0; cat\n"): {"node2", "7.0.0", "same release"},
	} {
		r := on(c, mcarun(t, flags, "echo", "started")).Run(t)
		wantFault(t, r, 1, texts...)
		if r.Stdout != "" {
			t.Errorf("%s started a rank", flags)
		}
	}
	chatty := file(t, "chatty", "#!/bin/sh\nprintf 'Welcome!\\nno newline'; echo warning >&2; exec "+jobtest.Mcarun(t)+" \"$@\"\n")
	wantLines(t, on(c, mcarun(t, "-H node2 "+agent+chatty, "hostname")), "node2")
}

func TestCutLink(t *testing.T) {
	t.Parallel()
	c := sshCluster(t)
	running := on(c, script(t, "--mca plm_link_timeout 1s -H "+c.List(), "echo ready; sleep 600")).Start(t)
	running.Await("ready", 3)
	c.Hosts[2].Cut()
	began := time.Now()
	// Wait also sees to it that the rank beyond the cut has ended.
	wantFault(t, running.Wait(), 1, "node1 lost host node3", "1s", "plm_link_timeout")
	if time.Since(began) > prompt {
		t.Errorf("took %v", time.Since(began))
	}
}

func testStoppedIsNotLost(t *testing.T, c *cluster.Cluster) {
	running := on(c, probes(t, "--mca plm_link_timeout 1s -H "+c.List(), "init", "say=ready", "1:raise=19", "barrier", "finalize")).Start(t)
	running.Await("ready", 3)
	time.Sleep(1500 * time.Millisecond) // one rank is stopped
	suspend(t, running, 4)
	time.Sleep(1500 * time.Millisecond) // all are, and mcarun too
	running.Signal(syscall.SIGCONT)
	running.Wait().Succeeded(t)
}

func TestMPIOperator(t *testing.T) {
	t.Parallel()
	c := cluster.New(t, 3)
	options := "=-F " + c.SSHConfig() + " -o ConnectionAttempts=1"
	styles := [][]string{
		{"OMPI_MCA_orte_default_hostfile=" + file(t, "open", "node2 slots=2\nnode3 slots=2\n"), "OMPI_MCA_plm_rsh_args" + options,
			"OMPI_MCA_orte_keep_fqdn_hostnames=true", "OMPI_MCA_orte_set_default_slots=2"},
		{"HYDRA_HOST_FILE=" + file(t, "mpich", "node2:2\nnode3:2\n"), "HYDRA_LAUNCH_EXTRA_ARGS" + options},
		{"I_MPI_HYDRA_HOST_FILE=" + file(t, "intel", "node2\nnode3\n"), "I_MPI_HYDRA_BOOTSTRAP_EXEC_EXTRA_ARGS" + options, "I_MPI_PERHOST=2"},
	}
	for i, env := range styles {
		job := on(c, probes(t, "", exchange...))
		job.Env = append(env, "K_MPI_JOB_ROLE=launcher")
		running := job.Start(t)
		if i == 0 { // the workers come up after the launcher
			time.Sleep(200 * time.Millisecond)
			c.StartSSH()
		}
		if got := jobtest.SortedLines(running.Wait().Succeeded(t)); !slices.Equal(got, spread(2, 2, 3, 3)) {
			t.Errorf("%s: got %q", strings.Join(env, " "), got)
		}
	}
}
