package tests

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gomca/gomca/internal/testing/jobtest"
	"github.com/gomca/gomca/internal/testing/jobtest/cluster"
)

var lineNumber = regexp.MustCompile(`\.go:\d+`)

// wantAccount tries again with more time, in case a rank had not reached its last call.
func wantAccount(t *testing.T, job jobtest.Job, want string) {
	got := account(t, job, 4, 200*time.Millisecond)
	if got != want {
		got = account(t, job, 4, 3*time.Second)
	}
	if got != want {
		t.Errorf("got%s\nwant%s", got, want)
	}
}

// account sends SIGQUIT to a job some time after its ranks are ready, and returns
// what mcarun says of them, without line numbers.
func account(t *testing.T, job jobtest.Job, ranks int, settle time.Duration) string {
	running := job.Start(t)
	running.Await("ready", ranks)
	time.Sleep(settle)
	running.Signal(syscall.SIGQUIT)
	result := running.Wait()
	_, text, _ := strings.Cut(result.Stderr, "mcarun: the job was ended by SIGQUIT.")
	if result.Status != 128+int(syscall.SIGQUIT) {
		t.Fatal(result)
	}
	return lineNumber.ReplaceAllString(text, ".go")
}

const (
	wrongTags = `
  ranks 0-3: in mpi.WaitAll at hang.go
      waits to send 1048576 bytes to rank r+1 with tag 1 on communicator 1
      has begun to receive from rank r-1 with tag 2 on communicator 1
      holds an unmatched message of 1048576 bytes from rank r-1 with tag 1 on communicator 1
  A cycle of waits: rank 0 -> 1 -> 2 -> 3 -> 0.
`
	missedCollective = `
  rank 0: in mpi.Allreduce at hang.go
      waits for rank 2 in Allreduce on world
      holds an unmatched message of 4 bytes from rank 2 with tag 3 on world
  ranks 1,3: in mpi.Allreduce at hang.go
      waits for rank 2 in Allreduce on world
  rank 2: in mpi.Ssend at hang.go
      waits to send 4 bytes to rank 0 with tag 3 on world
  A cycle of waits: rank 0 -> 2 -> 0.
`
)

func TestAHangIsExplained(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ args, want string }{
		"wrong tags":             {"-- hang tags", wrongTags},
		"wrong tags, by a relay": {"--mca mca_base_placement plugin -- hang tags", wrongTags},
		"collective":             {"-- hang collective", missedCollective},
		"collective, by tcp":     {"--mca btl self,tcp -- hang collective", missedCollective},
		"finalize": {"-- hang finalize", `
  rank 0: in mpi.Probe at hang.go
      waits to probe a message from rank 1 with any tag on world
  rank 1: in mpi.Probe at hang.go
      waits to probe a message from rank 0 with any tag on world
  ranks 2-3: in mpi.Finalize at main.go
      waits for ranks 0-1 in Finalize
  A cycle of waits: rank 0 -> 1 -> 0.
`},
		"flag": {"-- flag", `
  rank 0: in shmem.WaitUntil at hang.go
      waits until the word at heap offset 0, now -4, is >= 5
  ranks 1-3: in shmem.World.Barrier at hang.go
      waits for rank 0 in Barrier on the team of all PEs
`},
		"asleep and stopped": {"-- hang absent", `
  ranks 0,3: in mpi.Recv at hang.go
      waits to receive from any rank with tag 0 on world
  rank 1: in no call, at hang.go
  rank 2: does not answer: it is stopped or starved of CPU, or its host is silent
`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			wantAccount(t, scenario(t, 4, strings.Fields(c.args)...), c.want)
		})
	}
}

func TestAHangAcrossHostsIsExplained(t *testing.T) {
	t.Parallel()
	c := cluster.New(t, 2)
	c.Hosts[1].StartSSH()
	job := c.Hosts[0].Job(scenario(t, 4, "--host", "node1:2,node2:2", "--", "hang", "collective").Argv...)
	wantAccount(t, job, missedCollective)
}

func TestALoopRoundIprobeIsNoProgress(t *testing.T) {
	got := account(t, scenario(t, 2, "--", "hang", "polling"), 2, 200*time.Millisecond)
	if !strings.Contains(got, "probes in vain for a message from rank 1 with tag 5 on world") || strings.Contains(got, "still communicating") {
		t.Errorf("got%s", got)
	}
}

func TestTheLibrarysOwnProbesAreNotReported(t *testing.T) {
	t.Parallel()
	if got := account(t, scenario(t, 1, "--", "create"), 1, 0); strings.Contains(got, "probe") {
		t.Errorf("got%s", got)
	}
}

func TestAStoppedPluginIsNamed(t *testing.T) {
	running := scenario(t, 2, "--mca", "pml_ob1_placement", "plugin", "--", "hang", "busy").Start(t)
	running.Await("ready", 2)
	for _, pid := range running.Processes() {
		if program, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", pid)); filepath.Base(program) == "mca_pml_ob1" {
			running.SignalProcess(pid, syscall.SIGSTOP)
		}
	}
	running.Signal(syscall.SIGQUIT)
	running.Wait().Failed(t, "its plugin mca_pml_ob1 is stopped")
}

func TestABusyJobHasNoCycle(t *testing.T) {
	if got := account(t, scenario(t, 2, "--", "hang", "busy"), 2, 0); !strings.Contains(got, "still communicating") || strings.Contains(got, "cycle") {
		t.Errorf("got%s", got)
	}
}

// The script speaks PMI-1 as another MPI would, and prints whatever else it is sent.
func TestOtherProgramsAreNotAsked(t *testing.T) {
	t.Parallel()
	const other = `echo cmd=init pmi_version=1 pmi_subversion=1 >&$PMI_FD; read <&$PMI_FD; cat <&$PMI_FD`
	result := scenario(t, 1, "--timeout", "2", "--", "stall", ":", "-n", "1", "bash", "-c", other, ":", "-n", "1", "sleep", "60").Run(t)
	result.Failed(t, "time limit", "rank 0: in mpi.Init", "rank 1: cannot be asked, since it is not built with gomca", "rank 2: has not called Init")
	if result.Stdout != "" {
		t.Errorf("the script was sent something: %v", result)
	}
}

func TestStats(t *testing.T) {
	t.Parallel()
	for flags, transport := range map[string]string{"btl self,sm": "btl/sm", "btl self,tcp": "btl/tcp", "mca_base_placement plugin": "btl/sm"} {
		result := scenario(t, 2, strings.Fields("--stats --mca "+flags+" -- traffic")...).Run(t)
		found := regexp.MustCompile(`^statistics of 2 of 2 ranks:\n.*\n  ` + transport + ` +1001 +1008000\n  waiting: (\d+)% .* at most \S+ \(rank 1\)\n$`).FindStringSubmatch(result.Stderr)
		if result.Status != 0 || found == nil {
			t.Fatalf("%s: %v", flags, result)
		}
		if share, _ := strconv.Atoi(found[1]); share < 5 || share > 100 {
			t.Errorf("one of two ranks waits nearly throughout: %v", result)
		}
	}
}

func TestStatsCountOneSidedOperations(t *testing.T) {
	bytes := func(puts string) int {
		result := scenario(t, 2, "--stats", "--mca", "btl", "self,tcp", "--", "puts", puts).Run(t)
		found := regexp.MustCompile(`btl/tcp +\d+ +(\d+)`).FindStringSubmatch(result.Stderr)
		if found == nil {
			t.Fatal(result)
		}
		n, _ := strconv.Atoi(found[1])
		return n
	}
	if got := bytes("10") - bytes("0"); got != 2*10*1000 {
		t.Errorf("ten puts of 1000 bytes by each of two PEs count as %d bytes", got)
	}
}
