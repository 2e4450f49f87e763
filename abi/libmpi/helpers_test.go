package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gomca/gomca/internal/testing/jobtest"
)

var library = jobtest.CLibrary

func need(t *testing.T, tools ...string) {
	t.Helper()
	for _, tool := range tools {
		if _, err := exec.LookPath(tool); err != nil {
			jobtest.Skip(t, "%v", err)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// installation is a directory with bin/, lib/ and include/, as make leaves them.
type installation string

func install(t *testing.T, plugins ...string) installation {
	t.Helper()
	need(t, "cc", "make")
	if cgo, _ := exec.Command("go", "env", "CGO_ENABLED").Output(); strings.TrimSpace(string(cgo)) != "1" {
		jobtest.Skip(t, "the C library needs cgo")
	}
	built, err := library()
	must(t, err)
	prefix := filepath.Dir(jobtest.Install(t, append(plugins, "cmd/mcarun", "cmd/mcacc")...))
	for _, name := range []string{"lib", "include"} {
		must(t, os.Symlink(filepath.Join(built, name), filepath.Join(prefix, name)))
	}
	return installation(prefix)
}

func (in installation) path(name string) string { return filepath.Join(string(in), name) }

// compile builds a program with mcacc, which must give no warning.
func (in installation) compile(t *testing.T, source string, flags ...string) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), strings.TrimSuffix(filepath.Base(source), filepath.Ext(source)))
	jobtest.Run(t, append([]string{in.path("bin/mcacc"), "-Wall", "-Wextra", "-pthread", "-o", program, source}, flags...)...).Succeeded(t)
	return program
}

// run passes the rest to mcarun.
func (in installation) run(t *testing.T, ranks int, rest ...string) jobtest.Result {
	t.Helper()
	return jobtest.Run(t, append([]string{in.path("bin/mcarun"), "-n", fmt.Sprint(ranks)}, rest...)...)
}

func expect(t *testing.T, result jobtest.Result, want string) {
	t.Helper()
	if got := result.Succeeded(t); got != want {
		t.Fatalf("got %q, want %q", got, want)
	}
}
