package bench

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/gomca/gomca/internal/child"
)

// What the ranks are told, beside their tasks.
const (
	// RankFlag, as the first argument, makes mcabench a rank of a job.
	RankFlag = "--rank"
	// ProfileVar holds how the paths of the ranks' CPU profiles begin.
	ProfileVar = "MCABENCH_PROFILE"
	// GateVar holds the path of a FIFO. After each line that rank 0 prints, every
	// rank reads a byte from it, which leaves the CPUs free to read the floor.
	GateVar = "MCABENCH_GATE"
	// Spawns is how many the spawn kernel times.
	Spawns = 5
	// In the idle kernel rank 0 sleeps for Settle, and then Naps times a task's time.
	Settle = 100 * time.Millisecond
	Naps   = 6
)

const (
	startTimeout = 30 * time.Second
	endGrace     = 2 * time.Second
	stderrLines  = 6
)

var (
	errTimeout = errors.New("timed out")
	errEnded   = errors.New("the job ended early")
)

// outcome is how a job went.
type outcome struct {
	ready   bool     // its ranks started
	samples []sample // of its first tasks
	elapsed time.Duration
	err     error
}

// running is a job that has started.
type running struct {
	*runner
	group *child.Group
	gate  *os.File
	lines chan string
}

// runJob runs a launcher until it ends, or is silent for longer than a task may take.
func (r *runner) runJob(ctx context.Context, argv, env []string, tasks []task) (out outcome) {
	j := &running{runner: r, lines: make(chan string)}
	var stderr bytes.Buffer
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Env, cmd.Stderr, cmd.WaitDelay = slices.Concat(os.Environ(), env, []string{j.mark.Entry()}), &stderr, endGrace
	j.gate, out.err = makeGate(r.scratch)
	if out.err != nil {
		return out
	}
	defer os.Remove(j.gate.Name())
	defer j.gate.Close()
	if tasks[0].kernel != startKernel && !r.onHosts() {
		cmd.Env = append(cmd.Env, GateVar+"="+j.gate.Name())
	}
	start := time.Now()
	out.err = j.start(cmd)
	if out.err != nil {
		return out
	}
	defer j.kill()
	out.err = j.follow(ctx, tasks, &out)
	if out.err != nil && !errors.Is(out.err, errEnded) {
		j.group.Signal(syscall.SIGTERM) // a launcher removes its files if it is let
	}
	defer time.AfterFunc(endGrace, j.kill).Stop()
	for range j.lines {
	}
	status, err := j.group.Wait()
	out.elapsed = time.Since(start)
	if status != 0 && (out.err == nil || errors.Is(out.err, errEnded)) {
		out.err = fmt.Errorf("%v: %s", cmd.ProcessState, firstLines(stderr.String()))
	}
	if out.err == nil {
		out.err = err
	}
	if out.err == nil && tasks[0].kernel == startKernel {
		out.samples = slices.Repeat([]sample{{value: float64(out.elapsed)}}, len(tasks))
	}
	if r.Verbose {
		_, _ = stderr.WriteTo(r.Progress) // only an aid
	}
	return out
}

func makeGate(dir string) (*os.File, error) {
	path := filepath.Join(dir, "gate")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		return nil, err
	}
	return os.OpenFile(path, os.O_RDWR, 0) // which, unlike O_WRONLY, waits for no reader
}

func (j *running) start(cmd *exec.Cmd) error {
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	j.group, err = child.Start(cmd, child.Options{})
	if err != nil {
		return err
	}
	go func() {
		defer close(j.lines)
		for scanner := bufio.NewScanner(stdout); scanner.Scan(); {
			j.lines <- scanner.Text()
		}
	}()
	return nil
}

// kill also ends ranks that a launcher put in groups of their own, where they would spin on.
func (j *running) kill() {
	j.group.Kill()
	j.mark.Kill()
}

// follow takes the job through its tasks, and to the end of its output.
func (j *running) follow(ctx context.Context, tasks []task, out *outcome) error {
	timeout := max(startTimeout, j.Timeout)
	ranks, err := j.await(ctx, "ready", timeout)
	if err != nil {
		return err
	}
	out.ready = int(ranks) == tasks[0].ranks
	if !out.ready {
		return fmt.Errorf("the ranks did not form one job of %d", tasks[0].ranks)
	}
	if tasks[0].kernel != startKernel {
		out.samples, err = j.sample(ctx, tasks)
		if err != nil {
			return err
		}
	}
	if _, err := j.await(ctx, "", timeout); !errors.Is(err, errEnded) {
		return err
	}
	return nil
}

// sample runs each task between two readings of the floor.
func (j *running) sample(ctx context.Context, tasks []task) (samples []sample, err error) {
	before, err := j.pass(tasks[0].ranks)
	if err != nil {
		return nil, err
	}
	for _, t := range tasks {
		value, err := j.read(ctx, t)
		if err != nil {
			return samples, err
		}
		after, err := j.pass(t.ranks)
		if err != nil {
			return samples, err
		}
		samples, before = append(samples, sample{value, [2]float64{before, after}}), after
	}
	return samples, nil
}

// pass reads the floor, then lets the ranks through the gate. Other hosts have neither.
func (j *running) pass(ranks int) (floor float64, err error) {
	if j.onHosts() {
		return 0, nil
	}
	floor, err = Floor()
	if err == nil {
		j.floors = append(j.floors, floor)
		_, err = j.gate.Write(make([]byte, ranks))
	}
	return floor, err
}

// read returns the figure of a task that has just begun. Ranks time themselves,
// but CPU and memory are read from outside, where plugins count too.
func (j *running) read(ctx context.Context, t task) (float64, error) {
	u, share := kernels[t.kernel].unit, 0.0
	if u == cpuShare {
		sleep(ctx, Settle)
		share = cpuUsed(ctx, j.mark.Processes(), (Naps-1)*j.Time)
	}
	nanos, err := j.await(ctx, "result", j.Timeout)
	switch {
	case err != nil:
		return 0, err
	case u == cpuShare:
		return 100 * share, nil
	case u == memory:
		ranks := slices.DeleteFunc(j.mark.Processes(), func(pid int) bool { return pid == j.group.Pid() })
		if len(ranks) < t.ranks {
			return 0, fmt.Errorf("only %d of the ranks can be seen in /proc", len(ranks))
		}
		return proportionalSetSize(ranks) / 1e6 / float64(t.ranks), nil
	case u == timeLost:
		return 100 * nanos / (nanos + 1e3*float64(t.bytes)), nil
	case u == rate:
		return 1e3 / nanos, nil
	case u == bandwidth:
		return float64(t.bytes) / nanos, nil
	}
	return nanos, nil
}

// await returns the number on the next line that begins with word.
func (j *running) await(ctx context.Context, word string, timeout time.Duration) (value float64, err error) {
	for expired := time.After(timeout); ; {
		select {
		case <-ctx.Done():
			return 0, ctx.Err()
		case <-expired:
			return 0, errTimeout
		case line, open := <-j.lines:
			if !open {
				return 0, errEnded
			}
			var first string
			if _, err := fmt.Sscan(line, &first, &value); err == nil && first == word {
				return value, nil
			}
		}
	}
}

func sleep(ctx context.Context, while time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(while):
	}
}

func firstLines(text string) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return strings.Join(lines[:min(len(lines), stderrLines)], "\n    ")
}
