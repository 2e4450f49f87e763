package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gomca/gomca/internal/jobtest"
)

// exchange is the steps of a probe that uses all of PMI, with values from empty
// to many chunks long, and prints "RANK/SIZE HOST".
var exchange = []string{"init", "gather=0", "gather=700", "barrier", "gather=1", "where", "finalize"}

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
