package jobtest

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/gomca/gomca/internal/child"
)

// Job is a command to run in a clean environment: no parameters from the user's
// variables or files, no launcher's variables, and an empty TMPDIR.
type Job struct {
	Argv    []string
	Env     []string // NAME=value, added to the clean environment
	Dir     string
	Stdin   io.Reader
	Timeout time.Duration // 0 means 2 minutes, which allows for a busy machine
}

// Result is how a job ended.
type Result struct {
	Stdout, Stderr string
	Status         int // 128 + N if signal N killed the command
	Elapsed        time.Duration
}

func (r Result) String() string {
	return fmt.Sprintf("status %d after %v\n--- stdout\n%.4000s\n--- stderr\n%.8000s", r.Status, r.Elapsed, r.Stdout, r.Stderr)
}

// Succeeded ends the test unless the status is 0 and standard error is empty.
// It returns standard output.
func (r Result) Succeeded(t testing.TB) string {
	t.Helper()
	if r.Status != 0 || r.Stderr != "" {
		t.Fatalf("want a quiet success, got %v", r)
	}
	return r.Stdout
}

// Failed ends the test unless the status is not 0 and standard error holds each
// of texts.
func (r Result) Failed(t testing.TB, texts ...string) {
	t.Helper()
	if r.Status == 0 || slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(r.Stderr, text) }) {
		t.Fatalf("want a failure that says %q, got %v", texts, r)
	}
}

// SortedLines returns the lines of text in order, since ranks print in none.
func SortedLines(text string) []string {
	return slices.Sorted(strings.SplitSeq(strings.TrimSuffix(text, "\n"), "\n"))
}

// Run runs a Job that has only arguments.
func Run(t testing.TB, argv ...string) Result { t.Helper(); return Job{Argv: argv}.Run(t) }

// Run starts the job and waits for it.
func (j Job) Run(t testing.TB) Result { t.Helper(); return j.Start(t).Wait() }

// Running is a job that has started.
type Running struct {
	Pid int

	t              testing.TB
	process        *os.Process
	mark           child.Mark
	tmp            string
	stdout, stderr buffer
	deadline       time.Time
	ended          chan struct{}
	result         Result
}

// inheritedSettings matches the variables that would change what a job does.
var inheritedSettings = regexp.MustCompile(`^(OMPI_|GOMCA_|SHMEM_|SMA_|PMI_|PMIX_|PRTE_|OPAL_|SLURM|PBS_|PE_HOSTFILE=|LSB_|LOADL_|COBALT_|HYDRA_|I_MPI_|K_MPI_|MPIEXEC_|GOMAXPROCS=|OMP_NUM_THREADS=)`)

// Start starts the job. Whatever is left of it is killed when the test ends.
func (j Job) Start(t testing.TB) *Running {
	t.Helper()
	home, err := os.MkdirTemp("", "job") // shorter than t.TempDir, for the paths of sockets
	check(t, err)
	r := &Running{t: t, mark: child.NewMark("GOMCA_TEST_JOB"), tmp: filepath.Join(home, "tmp"), ended: make(chan struct{})}
	t.Cleanup(func() {
		r.mark.Kill()
		os.RemoveAll(home)
	})
	check(t, os.Mkdir(r.tmp, 0o700))
	config, _ := userConfig()
	cmd := exec.Command(j.Argv[0], j.Argv[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = j.Dir, j.Stdin, &r.stdout, &r.stderr, time.Second
	cmd.Env = slices.Concat(slices.DeleteFunc(cmd.Environ(), inheritedSettings.MatchString), []string{
		r.mark.Entry(), "TMPDIR=" + r.tmp, "XDG_CONFIG_HOME=" + home, "XDG_DATA_HOME=" + home,
		"GOENV=" + cmp.Or(os.Getenv("GOENV"), filepath.Join(config, "go", "env")),
		"UCX_NET_DEVICES=lo", "FI_TCP_IFACE=lo",
	}, j.Env)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	began := time.Now()
	check(t, cmd.Start())
	r.process, r.Pid, r.deadline = cmd.Process, cmd.Process.Pid, began.Add(cmp.Or(j.Timeout, 2*time.Minute))
	t.Cleanup(func() { _ = cmd.Process.Kill() })
	go func() {
		defer close(r.ended)
		_ = cmd.Wait() // the state says it all
		r.result = Result{Status: cmd.ProcessState.ExitCode(), Elapsed: time.Since(began)}
		if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
			r.result.Status = 128 + int(status.Signal())
		}
	}()
	return r
}

// Signal sends a signal to the command alone.
func (r *Running) Signal(signal syscall.Signal) {
	r.t.Helper()
	check(r.t, r.process.Signal(signal))
}

// SignalProcess sends a signal to one of Processes. The test ends if pid is not
// the job's.
func (r *Running) SignalProcess(pid int, signal syscall.Signal) {
	r.t.Helper()
	if !r.TrySignal(pid, signal) {
		r.t.Fatalf("the job has no process %d", pid)
	}
}

// TrySignal is SignalProcess for a process that may have ended. It reports whether it had not.
func (r *Running) TrySignal(pid int, signal syscall.Signal) bool { return r.mark.Signal(pid, signal) }

// Ended reports whether the command has exited.
func (r *Running) Ended() bool {
	select {
	case <-r.ended:
		return true
	default:
		return false
	}
}

// Processes returns the ids of the job's live processes: all that have the
// environment which it was given.
func (r *Running) Processes() []int { return r.mark.Processes() }

// Await waits until text has appeared count times on standard output, and
// returns that output so far.
func (r *Running) Await(text string, count int) string {
	r.t.Helper()
	for last := false; ; {
		if out := r.stdout.String(); strings.Count(out, text) >= count {
			return out
		}
		if last {
			r.t.Fatalf("%q did not appear %d times:\n%s\n%s", text, count, &r.stdout, &r.stderr)
		}
		select {
		case <-r.ended:
			last = true
		case <-time.After(2 * time.Millisecond):
			last = time.Now().After(r.deadline)
		}
	}
}

// Wait waits for the command. It fails the test if that outlasts its timeout,
// or if a process or a temporary file remains for long after it.
func (r *Running) Wait() Result {
	r.t.Helper()
	select {
	case <-r.ended:
	case <-time.After(time.Until(r.deadline)):
		_ = r.process.Signal(syscall.SIGQUIT) // under mcarun, Go ranks then print their stacks
		select {
		case <-r.ended:
		case <-time.After(3 * time.Second):
		}
		r.t.Fatalf("the job timed out:\n--- stdout\n%.4000s\n--- stderr\n%.20000s", &r.stdout, &r.stderr)
	}
	r.result.Stdout, r.result.Stderr = r.stdout.String(), r.stderr.String()
	left := r.leftovers()
	for limit := time.Now().Add(5 * time.Second); len(left) > 0 && time.Now().Before(limit); left = r.leftovers() {
		time.Sleep(5 * time.Millisecond)
	}
	if len(left) > 0 {
		r.t.Errorf("the job left behind %q; it ended with %v", left, r.result)
	}
	return r.result
}

func (r *Running) leftovers() []string {
	left, _ := filepath.Glob(r.tmp + "/*")
	named, _ := filepath.Glob("/dev/shm/*gomca*")
	for _, pid := range r.Processes() {
		command, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
		left = append(left, fmt.Sprintf("process %d: %s", pid, bytes.ReplaceAll(command, []byte{0}, []byte{' '})))
	}
	return append(left, named...)
}

// buffer may be read while it is written.
type buffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *buffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *buffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}
