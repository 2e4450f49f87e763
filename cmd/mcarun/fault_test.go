package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gomca/gomca/internal/testing/jobtest"
)

// prompt is far above the second that a fault should take, for loaded machines,
// and far below the time that the other ranks would run.
const prompt = 10 * time.Second

func TestFirstCauseEndsTheJob(t *testing.T) {
	for name, c := range map[string]struct {
		steps  []string
		status int
		text   string
	}{
		"exit":               {[]string{"init", "1:exit=3", "barrier"}, 3, "exited with status 3"},
		"exit before init":   {[]string{"1:exit=3", forever}, 3, "exited with status 3"},
		"panic":              {[]string{"init", "1:panic=oh", "barrier"}, 2, "panic: oh"},
		"signal":             {[]string{"init", "1:raise=9", "barrier"}, 137, "SIGKILL"},
		"0 before init":      {[]string{"1:exit=0", "init", "barrier"}, 1, "before calling init"},
		"0 before late":      {[]string{"1:exit=0", "sleep=100", "init", "barrier"}, 1, "before calling init"},
		"0 while waiting":    {[]string{"1:sleep=100", "1:exit=0", "init", "barrier"}, 1, "before calling init"},
		"no finalize":        {[]string{"init", "1:exit=0", "barrier"}, 1, "without calling finalize"},
		"early finalize":     {[]string{"init", "1:finalize", "1:exit=0", "barrier"}, 1, "after finalize"},
		"abort":              {[]string{"init", "1:abort=bad mesh; 100% \\ é", "barrier"}, 7, "aborted the job: bad mesh; 100% \\ é"},
		"death is reported":  {[]string{"init", "barrier", "0:lost=1", "2:lost=1", "sleep=20", "raise=9"}, 137, "SIGKILL"},
		"abort is reported":  {[]string{"init", "barrier", "0:lost=1", "sleep=20", "1:abort=plugin died", forever}, 7, "plugin died"},
		"words do not count": {[]string{"init", "barrier", "1:abort=could not connect to rank 0's database", "sleep=150", "0:exit=3", forever}, 7, "0's database"},
		"plugin in a dial":   {[]string{"init", "barrier", "0:lost=1", "sleep=20", "1:abort=cannot connect to rank 2: plugin p exited", forever}, 7, "plugin p"},
		"only a report":      {[]string{"init", "1:lost=2", forever}, 7, "lost rank 2"},
	} {
		t.Run(name, func(t *testing.T) {
			r := probes(t, "-n 3", c.steps...).Run(t)
			wantFault(t, r, c.status, "mcarun: rank 1 (", c.text)
			if r.Elapsed > prompt {
				t.Errorf("took %v", r.Elapsed)
			}
		})
	}
}

func TestManyAbortsGiveOneMessage(t *testing.T) {
	r := probes(t, "-n 8", "init", "barrier", "abort=no input").Run(t)
	wantFault(t, r, 7, "no input")
	if strings.Count(r.Stderr, "\n") != 1 {
		t.Errorf("want one line, got %v", r)
	}
}

func TestGarbageOnThePMISocket(t *testing.T) {
	wantFault(t, mcarun(t, "-n 1 bash -c", "echo hello >&$PMI_FD; sleep 600").Run(t), 1, "rank 0", "not a PMI-1 message")
}

func TestRankThatIgnoresTermination(t *testing.T) {
	job := script(t, "-n 2", `trap "" TERM; [ $PMI_RANK = 1 ] && exit 4; sleep 600`)
	wantFault(t, job.Run(t), 4, "rank 1")
}

func TestTimeout(t *testing.T) {
	wantFault(t, probes(t, "-n 3 --timeout 300ms", "init", "barrier", forever).Run(t), 110, "time limit", "ranks 0-2")
	wantFault(t, with(probes(t, "-n 1", forever), "MPIEXEC_TIMEOUT=0.2").Run(t), 110, "time limit")
}

func TestNothingSurvivesTheLauncher(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGKILL} {
		for name, job := range map[string]jobtest.Job{
			"ranks":    probes(t, "-n 2", "init", "say=ready", "0:barrier", forever),
			"wrappers": script(t, "-n 2", `sleep 600 & sh -c 'sleep 600 & echo ready; wait'; true`),
			"escaped":  script(t, "-n 2", `setsid sleep 600 & timeout 600 sh -c 'echo ready; sleep 600'; true`),
		} {
			running := job.Start(t)
			running.Await("ready", 2)
			running.Signal(signal)
			if r := running.Wait(); r.Status != 128+int(signal) {
				t.Errorf("%s, %v: %v", name, signal, r)
			}
		}
	}
}

func TestLeftoversAreEnded(t *testing.T) {
	t.Parallel()
	r := script(t, "-n 2", "sleep 600 & setsid sleep 600 & (sleep 0.1; echo late) &").Run(t)
	if r.Status != 0 || r.Stdout != "late\nlate\n" {
		t.Errorf("want success, and the output of the processes that ended in time, got %v", r)
	}
	if !strings.HasPrefix(r.Stderr, `mcarun: warning: killing ["sleep"]`) || strings.Count(r.Stderr, "\n") != 1 {
		t.Errorf("want one warning that names what was killed, got %v", r)
	}
}

func TestSignalsAreForwarded(t *testing.T) {
	for signal, status := range map[syscall.Signal]int{syscall.SIGUSR1: 0, syscall.SIGUSR2: 0, syscall.SIGTERM: 143} {
		running := probes(t, "-n 2", fmt.Sprintf("catch=%d", signal)).Start(t)
		running.Await("ready", 2)
		running.Signal(signal)
		if r := running.Wait(); r.Status != status || strings.Count(r.Stdout, "caught "+signal.String()) != 2 {
			t.Errorf("%v: %v", signal, r)
		}
	}
}

// suspend does what Ctrl-Z does, and waits until count processes have stopped.
func suspend(t *testing.T, running *jobtest.Running, count int) {
	t.Helper()
	running.Signal(syscall.SIGTSTP)
	for limit := time.Now().Add(prompt); ; time.Sleep(5 * time.Millisecond) {
		stopped := slices.DeleteFunc(running.Processes(), func(pid int) bool {
			stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
			return !strings.Contains(string(stat), ") T ")
		})
		if len(stopped) == count {
			return
		}
		if time.Now().After(limit) {
			t.Fatalf("of the processes %v, %v stopped, want %d", running.Processes(), stopped, count)
		}
	}
}

func TestSuspendAndResume(t *testing.T) {
	running := probes(t, "-n 2", fmt.Sprintf("catch=%d", syscall.SIGCONT)).Start(t)
	running.Await("ready", 2)
	suspend(t, running, 3)
	running.Signal(syscall.SIGCONT)
	running.Wait().Succeeded(t)
}
