package registry_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gomca/gomca/internal/testing/jobtest"
)

// ours are the plugins that gomca installs.
var ours = []string{"mca_btl_self", "mca_btl_sm", "mca_btl_tcp", "mca_pml_ob1"}

// site is an installation, with a cache of its own.
type site struct {
	t       *testing.T
	bin     string
	fixture string
	env     []string
}

// install makes a site with the named plugins of gomca's. It runs t in parallel.
func install(t *testing.T, plugins ...string) *site {
	t.Parallel()
	s := &site{t: t, bin: filepath.Dir(jobtest.Mcarun(t, plugins...)), fixture: jobtest.Build(t, "./testdata/fixture")}
	s.env = []string{"XDG_CACHE_HOME=" + t.TempDir(), "OMPI_MCA_btl_tcp_if_include=lo"}
	return s
}

func (s *site) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *site) path(name string) string { return filepath.Join(s.bin, name) }

// add installs plugins of the fixture's.
func (s *site) add(names ...string) *site {
	for _, name := range names {
		s.check(os.Symlink(s.fixture, s.path(name)))
	}
	return s
}

// script installs a shell script, and returns its path.
func (s *site) script(name, body string) string {
	s.check(os.MkdirAll(filepath.Dir(s.path(name)), 0o755))
	s.check(os.WriteFile(s.path(name), []byte("#!/bin/sh\n"+body+"\n"), 0o755))
	return s.path(name)
}

// job is two ranks of the fixture. Words of args are for mcarun; in them, a=b
// stands for --mca a b.
func (s *site) job(args string, steps ...string) jobtest.Job {
	argv := []string{s.path("mcarun")}
	if !strings.Contains(args, "-n ") {
		argv = append(argv, "-n", "2")
	}
	for _, word := range strings.Fields(args) {
		if name, value, ok := strings.Cut(word, "="); ok {
			argv = append(argv, "--mca", name, value)
		} else {
			argv = append(argv, word)
		}
	}
	return jobtest.Job{Argv: slices.Concat(argv, []string{s.fixture}, steps), Env: slices.Clone(s.env)}
}

func (s *site) run(args string, steps ...string) jobtest.Result {
	s.t.Helper()
	return s.job(args, steps...).Run(s.t)
}

// report runs a job that must succeed, and holds its report to the patterns.
func (s *site) report(args string, steps []string, patterns ...string) {
	s.t.Helper()
	said(s.t, s.run("mca_base_report=1 "+args, steps...), patterns...)
}

var barrier = []string{"barrier"}

// said holds a job to success, and its standard error to regular expressions.
func said(t *testing.T, r jobtest.Result, patterns ...string) {
	t.Helper()
	for _, pattern := range append(patterns, "") {
		if r.Status != 0 || !regexp.MustCompile(pattern).MatchString(r.Stderr) {
			t.Fatalf("want a success that says %q, got %v", pattern, r)
		}
	}
}

// plugins returns the ids of a job's processes that run the named plugin.
func plugins(job *jobtest.Running, name string) []int {
	return slices.DeleteFunc(job.Processes(), func(pid int) bool {
		command, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
		return !strings.Contains(string(command), "/"+name)
	})
}

// idle starts a job that does nothing until release is called.
func (s *site) idle(args string, steps ...string) (running *jobtest.Running, release func()) {
	s.t.Helper()
	input, typed, err := os.Pipe()
	s.check(err)
	s.t.Cleanup(func() { input.Close(); typed.Close() })
	job := s.job(args, append([]string{"barrier", "ready", "input"}, steps...)...)
	job.Stdin = input
	running = job.Start(s.t)
	running.Await("ready", 2)
	return running, func() { typed.Close() }
}
