package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gomca/gomca/internal/testing/jobtest"
)

// exchange is the steps of a probe that uses all of PMI, with values from empty
// to many chunks long, and prints "RANK/SIZE HOST".
var exchange = []string{"init", "gather=0", "gather=700", "barrier", "gather=1", "where", "finalize"}

// talk is the steps of an MPI program in which every rank exchanges small and
// large messages with every other, and prints the same.
var talk = []string{"Init", "Allreduce", "Alltoall=8", "Alltoall=300000", "Barrier", "Where", "Finalize"}

func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "8") // the parallel tests spend their time waiting for timeouts
	m.Run()
}

const forever = "sleep=600000"

func probe(t *testing.T) string { return jobtest.Build(t, "./testdata/probe") }

// mcarun returns a job of mcarun with flags, split at spaces, and then args.
func mcarun(t *testing.T, flags string, args ...string) jobtest.Job {
	return jobtest.Job{Argv: slices.Concat([]string{jobtest.Mcarun(t)}, strings.Fields(flags), args)}
}

// probes returns a job of probes that take the given steps.
func probes(t *testing.T, flags string, steps ...string) jobtest.Job {
	return mcarun(t, flags, append([]string{probe(t)}, steps...)...)
}

// placements runs test with the linked components, and with plugins. It gives
// the data path, and a function that puts a job's components there.
func placements(t *testing.T, test func(t *testing.T, path string, placed func(jobtest.Job) jobtest.Job)) {
	for path, plugins := range map[string][]string{"linked": nil, "handover": {"mca_btl_sm", "mca_btl_tcp"}} {
		t.Run(path, func(t *testing.T) {
			variable := pluginPath(t, plugins...)
			test(t, path, func(job jobtest.Job) jobtest.Job { return with(job, variable) })
		})
	}
}

// pluginPath returns the variable that gives a job just these plugins.
func pluginPath(t *testing.T, plugins ...string) string {
	return "OMPI_MCA_mca_base_component_path=" + filepath.Dir(jobtest.Mcarun(t, plugins...))
}

// gate returns a step at which probes say "ready" and wait, and what lets them on.
func gate(t *testing.T) (step string, open func()) {
	path := filepath.Join(t.TempDir(), "open")
	return "hold=" + path, func() {
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

// named returns the job's processes that run a program of that name.
func named(running *jobtest.Running, name string) []int {
	return slices.DeleteFunc(running.Processes(), func(pid int) bool {
		program, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", pid))
		return filepath.Base(program) != name
	})
}

// wantReport checks that a job of probes that talk succeeds, with rank r on host
// node<hosts[r]>, and that rank 0 used sm for its host and tcp for the rest.
func wantReport(t *testing.T, job jobtest.Job, path, near, far string, hosts ...int) {
	t.Helper()
	r := with(job, "OMPI_MCA_mca_base_report=1").Run(t)
	report := strings.Join(strings.Fields(r.Stderr), " ")
	if r.Status != 0 || !slices.Equal(jobtest.SortedLines(r.Stdout), spread(hosts...)) ||
		!strings.Contains(report, "btl/sm "+path+" serves "+near) || !strings.Contains(report, "btl/tcp "+path+" serves "+far) {
		t.Errorf("want sm for %s and tcp for %s, both %s, got %v", near, far, path, r)
	}
}

func script(t *testing.T, flags, text string) jobtest.Job { return mcarun(t, flags, "sh", "-c", text) }

func with(job jobtest.Job, env ...string) jobtest.Job {
	job.Env = append(job.Env, env...)
	return job
}

// wantLines checks that a job succeeds and prints these lines, in any order.
func wantLines(t *testing.T, job jobtest.Job, want ...string) {
	t.Helper()
	slices.Sort(want)
	if got := jobtest.SortedLines(job.Run(t).Succeeded(t)); !slices.Equal(got, want) {
		t.Errorf("%q printed\n%q, want\n%q", job.Argv, got, want)
	}
}

// wantFault checks for a status, and for just one message, which holds texts.
func wantFault(t *testing.T, r jobtest.Result, status int, texts ...string) {
	t.Helper()
	r.Failed(t, texts...)
	if r.Status != status || strings.Count("\n"+r.Stderr, "\nmcarun: ") != 1 {
		t.Errorf("want status %d and one message, got %v", status, r)
	}
}

func file(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o755); err != nil {
		t.Fatal(err)
	}
	return path
}

func hostname() string {
	name, _ := os.Hostname()
	return name
}

func pipe(t *testing.T) (reader, writer *os.File) {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { reader.Close(); writer.Close() })
	return reader, writer
}
