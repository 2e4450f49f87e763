// Package mpitest runs real ranks under plain "go test".
//
//	func TestSum(t *testing.T) {
//		mpitest.Run(t, 4, func(t *testing.T, w *mpi.Comm) {
//			sum := []int{1}
//			if err := mpi.Allreduce(w, sum, sum, mpi.Sum); err != nil || sum[0] != 4 {
//				t.Errorf("got %v, %v", sum, err)
//			}
//		})
//	}
//
// Each rank is a new process of the test binary, which runs the same test from
// its start, passes over its other jobs, and leaves it when f returns. So the
// code before a job must reach it in the same way every time, and what f does
// to variables is not seen after the job. No launcher or plugin has to be
// installed. Ranks inherit the environment, with its OMPI_MCA_ parameters, and
// the test's own flags. Their coverage counts under "go test -cover".
package mpitest

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"path"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gomca/gomca/internal/launch"
	"github.com/gomca/gomca/internal/launch/console"
	"github.com/gomca/gomca/mpi"
	"github.com/gomca/gomca/params"
)

// Run runs f on n ranks, and returns when they have ended. What they print or
// log goes to t's log. If one of them fails or crashes, the job is ended and t fails
// at once. If they hang, t fails with what each waits for. If all skip, t is skipped.
func Run(t *testing.T, n int, f func(t *testing.T, world *mpi.Comm)) {
	t.Helper()
	Job{Ranks: n}.Run(t, f)
}

// Job is a [Run] with settings.
type Job struct {
	Ranks   int
	Params  map[string]string // MCA parameters, which beat those of the environment
	Env     []string          // NAME=value, added to the ranks' environment
	Timeout time.Duration     // after which the test fails, and says what each rank waits for; 0 means two minutes
}

const (
	// jobVariable names, in a rank, the job that it is part of.
	jobVariable = "GOMCA_MPITEST"
	// dirVariable holds, in a rank, the path that SharedDir returns.
	dirVariable = "GOMCA_MPITEST_DIR"

	defaultTimeout = 2 * time.Minute
)

// A test may change these before it starts a job.
var (
	ownJob      = os.Getenv(jobVariable)
	ownDir      = os.Getenv(dirVariable)
	startDir, _ = os.Getwd()
)

// Run is like the function [Run].
func (j Job) Run(t *testing.T, f func(t *testing.T, world *mpi.Comm)) {
	t.Helper()
	switch name := nextJob(t); ownJob {
	case "":
		j.launch(t, name)
	case name:
		beRank(t, f)
	}
}

var jobs = struct {
	sync.Mutex
	begun map[*testing.T]int
	dirs  map[string]string // by the name of the test that made it
}{begun: map[*testing.T]int{}, dirs: map[string]string{}}

// SharedDir returns a directory that is the same in the test and in all ranks of
// its jobs, where t.TempDir gives each process its own. It is removed when the test
// ends. A subtest has its parent's directory, if the parent has called SharedDir or run a job.
func SharedDir(t *testing.T) string {
	t.Helper()
	if ownDir != "" {
		return ownDir
	}
	jobs.Lock()
	defer jobs.Unlock()
	for name := t.Name(); name != "."; name = path.Dir(name) {
		if dir, found := jobs.dirs[name]; found {
			return dir
		}
	}
	jobs.dirs[t.Name()] = t.TempDir()
	t.Cleanup(func() {
		jobs.Lock()
		defer jobs.Unlock()
		delete(jobs.dirs, t.Name())
	})
	return jobs.dirs[t.Name()]
}

func nextJob(t *testing.T) string {
	jobs.Lock()
	defer jobs.Unlock()
	jobs.begun[t]++
	return fmt.Sprintf("%s %d", t.Name(), jobs.begun[t])
}

func (j Job) launch(t *testing.T, name string) {
	t.Helper()
	if j.Ranks < 1 {
		t.Fatalf("mpitest: a job needs 1 rank or more, not %d", j.Ranks)
	}
	program, err := os.Executable()
	if err != nil {
		t.Fatal("mpitest:", err)
	}
	timeout := cmp.Or(j.Timeout, defaultTimeout)
	if deadline, ok := t.Deadline(); ok {
		timeout = min(timeout, max(time.Until(deadline)*9/10, 1))
	}
	app := launch.App{
		Argv:  append([]string{program}, rankFlags(t)...),
		Ranks: j.Ranks, Env: j.environment(t, name), Dir: startDir,
	}
	output, input := io.Pipe()
	ended := make(chan error, 1)
	go func() {
		defer input.Close()
		ended <- launch.Run(context.Background(), launch.Job{
			Apps: []launch.App{app}, Timeout: timeout, TimeoutSetting: "Job.Timeout",
			Output: console.Options{Stdout: input, Stderr: input, Tag: true, Merge: true},
		})
	}()
	passed, skipped := relay(t.Output(), output)
	switch err := <-ended; {
	case err != nil:
		t.Fatal("mpitest:", err)
	case passed+skipped != j.Ranks:
		t.Fatalf("mpitest: only %d of %d ranks reached this job: the test must take the same path in every process", passed+skipped, j.Ranks)
	case passed == 0:
		t.SkipNow()
	}
}

func (j Job) environment(t *testing.T, name string) []string {
	env := []string{
		jobVariable + "=" + name,
		dirVariable + "=" + SharedDir(t),
		"GOTMPDIR=" + t.TempDir(), // a rank that is killed cannot remove its own t.TempDir
		"GORACE=atexit_sleep_ms=0 " + os.Getenv("GORACE"),
	}
	for param, value := range j.Params {
		env = append(env, params.EnvPrefix+param+"="+value)
	}
	return append(env, j.Env...)
}

// rankFlags selects the one test. Verbose output is written at once, and so
// outlives an abort.
func rankFlags(t *testing.T) []string {
	only := "^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"
	flags := []string{"-test.run=" + only, "-test.v=true"}
	flag.Visit(func(f *flag.Flag) {
		if !strings.HasPrefix(f.Name, "test.") || f.Name == "test.short" || f.Name == "test.gocoverdir" {
			flags = append(flags, "-"+f.Name+"="+f.Value.String())
		}
	})
	return flags
}
