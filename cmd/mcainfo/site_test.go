package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gomca/gomca/internal/testing/jobtest"
)

// site is an installation with one plugin, btl/probe, and a user.
type site struct {
	t           *testing.T
	prefix, bin string
	env         []string
}

func newSite(t *testing.T) site {
	t.Parallel()
	bin := jobtest.Install(t, "cmd/mcainfo", "cmd/mcarun", "examples/hello", "./testdata/mca_btl_probe")
	prefix := filepath.Dir(bin)
	return site{t, prefix, bin, []string{"XDG_CONFIG_HOME=" + prefix + "/home", "PATH=" + bin + ":" + os.Getenv("PATH")}}
}

// The parameter files, under the prefix.
const (
	overrideFile = "etc/mca-params-override.conf"
	siteFile     = "etc/mca-params.conf"
	userFile     = "home/gomca/mca-params.conf"
)

func (s site) write(name, text string) string {
	s.t.Helper()
	path := filepath.Join(s.prefix, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		s.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o755); err != nil {
		s.t.Fatal(err)
	}
	return path
}

func (s site) remove(name string) {
	s.t.Helper()
	if err := os.Remove(filepath.Join(s.prefix, name)); err != nil {
		s.t.Fatal(err)
	}
}

// run gives a command line to the shell.
func (s site) run(line string) jobtest.Result {
	s.t.Helper()
	return jobtest.Job{Argv: []string{"/bin/sh", "-c", line}, Env: s.env, Dir: s.prefix}.Run(s.t)
}

// prints checks that a command succeeds quietly, with each text in its output.
func (s site) prints(line string, texts ...string) string {
	s.t.Helper()
	out := s.run(line).Succeeded(s.t)
	s.holds(line, out, texts...)
	return out
}

// reports checks that a job succeeds, with each text in its standard error.
func (s site) reports(line string, texts ...string) string {
	s.t.Helper()
	result := s.run(line)
	if result.Status != 0 {
		s.t.Fatalf("%s: %v", line, result)
	}
	s.holds(line, result.Stderr, texts...)
	return result.Stderr
}

func (s site) holds(line, out string, texts ...string) {
	s.t.Helper()
	for _, text := range texts {
		if !strings.Contains(out, text) {
			s.t.Errorf("%s: %q is not in:\n%s", line, text, out)
		}
	}
}

func (s site) json(line string) (r report) {
	s.t.Helper()
	if err := json.Unmarshal([]byte(s.prints(line+" --json")), &r); err != nil {
		s.t.Fatal(err)
	}
	return r
}

func (r report) names() (names []string) {
	for _, p := range r.Parameters {
		names = append(names, p.Name)
	}
	slices.Sort(names)
	return names
}
