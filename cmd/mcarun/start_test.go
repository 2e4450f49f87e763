package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gomca/gomca/internal/cpus"
	"github.com/gomca/gomca/internal/testing/jobtest"
)

func places(n int) (lines []string) {
	for rank := range n {
		lines = append(lines, fmt.Sprintf("%d/%d %s", rank, n, hostname()))
	}
	return lines
}

func TestRanksFindEachOther(t *testing.T) {
	for _, n := range []int{1, 2, 3, 9, 32} {
		wantLines(t, with(probes(t, fmt.Sprint("-n ", n), exchange...), "GOMAXPROCS=1"), places(n)...)
	}
}

func TestFlagSpellings(t *testing.T) {
	for _, flags := range []string{"-np 2", "-c 2", "--np=2", "--n 2", "-n2", "-N 2", "--map-by ppr:2:node", "-H localhost,localhost",
		"-allow-run-as-root -oversubscribe -bind-to none -host 127.0.0.1:2 --"} {
		wantLines(t, mcarun(t, flags, "echo", "-n x", "--help"), "-n x --help", "-n x --help")
	}
}

func TestEnvironmentOfRanks(t *testing.T) {
	const show = `echo $OMPI_COMM_WORLD_RANK/$OMPI_COMM_WORLD_SIZE $OMPI_COMM_WORLD_LOCAL_RANK/$OMPI_COMM_WORLD_LOCAL_SIZE $A,$B,$PRE1 $(pwd)`
	cwd, _ := os.Getwd()
	job := mcarun(t, "-n 1 -x A=a=1 -x PRE* --wdir /", "sh", "-c", show, ":", "-n", "2", "-x", "B=b", "sh", "-c", show)
	wantLines(t, with(job, "PRE1=p"), "0/3 0/3 a=1,,p /", "1/3 1/3 a=1,b,p "+cwd, "2/3 2/3 a=1,b,p "+cwd)
}

func TestParametersReachRanks(t *testing.T) {
	tune := file(t, "tune", "-x FROM_TUNE=t\n")
	job := script(t, "-n 1 --mca plm_link_timeout 5 -x OMPI_MCA_plm_link_timeout=6 --tune "+tune, "echo $OMPI_MCA_plm_link_timeout $FROM_TUNE")
	wantLines(t, with(job, "OMPI_MCA_plm_link_timeout=7"), "5 t")
}

func TestBadCommandLinesStartNothing(t *testing.T) {
	for flags, text := range map[string]string{
		"-n -1":                        "whole number",
		"-n 99999999999":               "whole number",
		"--tag-outptu":                 "--tag-output",
		"--bind-to sock":               "core",
		"--map-by rack":                "ppr:N:node",
		"--timeout soon":               "--timeout soon",
		"-n 2 --stdin 2":               "last rank is 1",
		"--stdin some":                 "none",
		"--wdir /no/such":              "/no/such",
		"--hostfile /no/such":          "/no/such",
		"--host -oProxyCommand=x":      "not a host name",
		"-x =1":                        "NAME=VALUE",
		"--mca plm_link_timeout never": "plm_link_timeout",
		"--mca plm_rsh_args a;b":       "plm_rsh_args",
		"-n 1 echo started :":          "needs -n",
		"-n 3 -N 2":                    "do not fit",
	} {
		r := mcarun(t, flags, "echo", "started").Run(t)
		wantFault(t, r, 1, text)
		if r.Stdout != "" {
			t.Errorf("%s started a rank", flags)
		}
	}
	wantFault(t, mcarun(t, "-n 2").Run(t), 1, "no program")
}

func TestProgramsThatCannotStart(t *testing.T) {
	plain := file(t, "plain", "")
	if err := os.Chmod(plain, 0o644); err != nil {
		t.Fatal(err)
	}
	r := mcarun(t, "-n 1 echo started : -n 1 no-such-program").Run(t)
	wantFault(t, r, 127, "rank 1", "no-such-program", "PATH")
	if r.Stdout != "" {
		t.Error("a rank started")
	}
	wantFault(t, mcarun(t, "-n 2", plain).Run(t), 126, "not executable")
	wantFault(t, mcarun(t, "-n 2", file(t, "crlf", "#!/bin/sh\r\n")).Run(t), 126, "#!")
}

func TestProgramIsFoundInTheWorkingDirectory(t *testing.T) {
	dir := filepath.Dir(file(t, "a dir/local", "#!/bin/sh\necho here\n"))
	wantLines(t, mcarun(t, "-n 1 --wdir", dir, "local"), "here")
	wantLines(t, mcarun(t, "-n 1 --wdir", dir, "./local"), "here")
}

func TestGoRun(t *testing.T) {
	wantLines(t, mcarun(t, "-n 2 go run ./testdata/probe", exchange...), places(2)...)
}

func TestWrapperRunsProgramsInTurn(t *testing.T) {
	program := probe(t) + " " + strings.Join(exchange, " ")
	wantLines(t, script(t, "-n 2", "exec 3>/dev/null; "+program+" >&3; "+program), places(2)...)
}

func TestChildOfRankIsAlone(t *testing.T) {
	wantLines(t, probes(t, "-n 2", "init", "child", "barrier", "finalize"), places(1)[0], places(1)[0])
}

func TestLauncherInsideRank(t *testing.T) {
	wantLines(t, mcarun(t, "-n 1", probes(t, "-n 2", exchange...).Argv...), places(2)...)
}

func TestMoreRanksThanCPUs(t *testing.T) {
	flags := fmt.Sprint("-n ", cpus.Available()+1)
	mcarun(t, flags, "true").Run(t).Succeeded(t)
	strict := "--tune " + file(t, "strict", "rmaps_base_oversubscribe = false\n") + " " + flags
	wantFault(t, mcarun(t, strict, "true").Run(t), 1, "do not fit")
	mcarun(t, strict+" --oversubscribe", "true").Run(t).Succeeded(t)
	with(mcarun(t, strict, "true"), "OMPI_MCA_rmaps_base_oversubscribe=1").Run(t).Succeeded(t)
}

const showCPUs = `echo $(grep Cpus_allowed_list /proc/self/status | cut -f2) $GOMAXPROCS $GOMCA_HOST_CPUS`

func TestRanksDivideTheCPUs(t *testing.T) {
	if cpus.Available() < 2 {
		jobtest.Skip(t, "needs two CPUs")
	}
	script(t, "-n 1", "echo ready; exec sleep 600").Start(t).Await("ready", 1) // another job takes no CPU away
	var lines []string
	for _, share := range cpus.Divide(cpus.Allowed(), 2, 1) {
		lines = append(lines, fmt.Sprint(share, min(len(share), cpus.Available()/2), cpus.Available()))
	}
	wantLines(t, script(t, "-n 2", showCPUs), lines...)
}

func TestRanksThatNeedMoreThanAShareAreNotBound(t *testing.T) {
	all := cpus.Available()
	unbound := func(ranks, threads int) []string {
		return slices.Repeat([]string{fmt.Sprint(cpus.Allowed(), threads, all)}, ranks)
	}
	wantLines(t, script(t, "-n 1", showCPUs), unbound(1, all)...)
	wantLines(t, script(t, fmt.Sprint("-n ", all+1), showCPUs), unbound(all+1, 1)...)
	wantLines(t, script(t, "-n 2 --bind-to none", showCPUs), unbound(2, max(all/2, 1))...)
	wantLines(t, with(script(t, "-n 2", showCPUs), fmt.Sprint("GOMAXPROCS=", all)), unbound(2, all)...)
	wantLines(t, with(script(t, "-n 2", showCPUs), fmt.Sprint("OMP_NUM_THREADS=", all, ",2")), unbound(2, max(all/2, 1))...)
}

func TestOpenMPGetsItsShareUnlessSet(t *testing.T) {
	wantLines(t, script(t, "-n 1", "echo $OMP_NUM_THREADS"), fmt.Sprint(cpus.Available()))
	wantLines(t, with(script(t, "-n 1", "echo $OMP_NUM_THREADS $GOMAXPROCS"), "OMP_NUM_THREADS=3,2", "GOMAXPROCS=17"), "3,2 17")
}

func TestBinding(t *testing.T) {
	allowed := cpus.Allowed()
	first, second := allowed[0], allowed[1%len(allowed)]
	r := script(t, "-n 2 --bind-to hwthread --report-bindings", showCPUs).Run(t)
	for rank, cpu := range []int{first, second} {
		if !strings.Contains(r.Stdout, fmt.Sprintln(cpu, 1, cpus.Available())) ||
			!strings.Contains(r.Stderr, fmt.Sprintf("rank %d is bound to CPUs %d\n", rank, cpu)) {
			t.Errorf("want rank %d on CPU %d, got %v", rank, cpu, r)
		}
	}
}

func TestAffinityIsFollowed(t *testing.T) {
	cpu := fmt.Sprint(slices.Max(cpus.Allowed()))
	for flags, ranks := range map[string]int{"": 1, "-n 4": 4, "-n 4 --bind-to core": 4} {
		job := script(t, flags, showCPUs)
		job.Argv = append([]string{"taskset", "-c", cpu}, job.Argv...)
		wantLines(t, job, slices.Repeat([]string{cpu + " 1 1"}, ranks)...)
	}
}

func TestQuotaIsFollowed(t *testing.T) {
	for dir, quota := range map[string][2]string{"/sys/fs/cgroup/cpu": {"cpu.cfs_quota_us", "150000"}, "/sys/fs/cgroup": {"cpu.max", "150000 100000"}} {
		if _, err := os.Stat(dir + "/cgroup.procs"); err != nil {
			continue
		}
		group, err := os.MkdirTemp(dir, "gomca-test")
		if err != nil {
			continue
		}
		defer os.Remove(group)
		if os.WriteFile(filepath.Join(group, quota[0]), []byte(quota[1]), 0) != nil {
			continue
		}
		job := script(t, "", "echo $OMPI_COMM_WORLD_SIZE $GOMAXPROCS $GOMCA_HOST_CPUS")
		job.Argv = append([]string{"sh", "-ec", `mkdir $0/inner; (echo 0 >$0/inner/cgroup.procs; exec "$@"); rmdir $0/inner`, group}, job.Argv...)
		wantLines(t, job, "1 1 1")
		return
	}
	jobtest.Skip(t, "needs the right to make a cgroup with a CPU quota")
}

func TestWithoutMcarun(t *testing.T) {
	alone := jobtest.Job{Argv: append([]string{probe(t)}, exchange...)}
	wantLines(t, alone, places(1)...)
	wantLines(t, with(alone, "SLURM_JOB_ID=1", "SLURM_NTASKS=4", "SLURM_PROCID=0"), places(1)...) // a batch script
	for variable, fix := range map[string]string{
		"PMI_SIZE=4": "mcarun", "OMPI_COMM_WORLD_SIZE=4": "mcarun", "SLURM_STEP_NUM_TASKS=4": "--mpi=pmi2", "PMI_FD=1": "close_fds",
	} {
		with(alone, variable).Run(t).Failed(t, variable, fix)
	}
}

func TestDryRun(t *testing.T) {
	hostfile := file(t, "hosts", "w.a.invalid slots=1\r\nw.b.invalid slots=1\r\nh:2\r\nidle slots=0\r\nr\r\nr\r\nme@u port=2222 slots=1")
	job := mcarun(t, "--dry-run --map-by node --prefix", "/opt/my mpi", "--hostfile", hostfile, "prog", "a b")
	const agent = ` ''\''/opt/my mpi/bin/mcarun'\'' --agent'`
	wantLines(t, job,
		"w.a.invalid: ranks 0: prog 'a b'", "w.b.invalid: ranks 1: prog 'a b'", "h: ranks 2,5: prog 'a b'",
		"r: ranks 3,6: prog 'a b'", "u: ranks 4: prog 'a b'",
		"# ssh -T w.a.invalid"+agent, "# ssh -T w.b.invalid"+agent, "# ssh -T h"+agent, "# ssh -T r"+agent, "# ssh -T -p 2222 -l me u"+agent)
	wantFault(t, mcarun(t, "--dry-run -H w --hostfile", hostfile, "prog").Run(t), 1, "host w is not among", hostfile)
	bad := file(t, "bad", "a\n\nb slots=two\n")
	wantFault(t, mcarun(t, "--dry-run --hostfile", bad, "prog").Run(t), 1, bad+":3", "two")
	wantLines(t, mcarun(t, "--display-map -n 2 true"), hostname()+": ranks 0-1: true")
}
