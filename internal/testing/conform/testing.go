package conform

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/params"
)

// Run checks a component in two subtests: linked, and as the plugin that serve
// makes of it. Ranks and plugins are the test binary, running just that subtest.
func (s Suite) Run(t *testing.T, c mca.Component, serve func(), pairs ...string) {
	t.Helper()
	if len(pairs)%2 != 0 {
		t.Fatalf("parameters come as pairs of name and value, not as %q", pairs)
	}
	subject := Subject{Name: c.Info().Name, Settings: params.Of(pairs...)}
	var unavailable error
	kept := t.Run("linked", func(t *testing.T) {
		s.BeRank(c)
		if warnings, err := s.Vet(subject, c); err != nil || len(warnings) > 0 {
			t.Fatal(errors.Join(err, errors.New(strings.Join(warnings, "\n"))))
		}
		unavailable = s.runRules(t, subject)
	})
	if unavailable != nil {
		t.Skip(unavailable)
	}
	t.Run("plugin", func(t *testing.T) {
		if os.Getenv(roleVariable) == rolePlugin {
			serve()
			os.Exit(0)
		}
		s.BeRank()
		if !kept {
			t.Skip("the component breaks a rule even when linked")
		}
		subject.Path = s.installSelf(t, subject.Name)
		if err := s.runRules(t, subject); err != nil {
			t.Error(err)
		}
	})
}

// runRules returns an error if even the first rule is skipped.
func (s Suite) runRules(t *testing.T, subject Subject) (unavailable error) {
	only := onlyThisTest(t)
	for i, rule := range s.Rules {
		kept := t.Run(rule.Name, func(t *testing.T) {
			switch err := s.Check(rule, subject, only); {
			case errors.Is(err, ErrSkipped):
				if i == 0 {
					unavailable = err
				}
				t.Skip(err)
			case err != nil:
				t.Error(err)
			}
		})
		if !kept || unavailable != nil {
			break
		}
	}
	return unavailable
}

func onlyThisTest(t *testing.T) string {
	return "-test.run=^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"
}

// installSelf returns the path of a plugin that runs this test.
func (s Suite) installSelf(t *testing.T, name string) string {
	program, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	quote := func(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
	script := fmt.Sprintf("#!/bin/sh\ncd %s && %s=%s exec %s %s\n", quote(startDir), roleVariable, rolePlugin, quote(program), quote(onlyThisTest(t)))
	path := filepath.Join(t.TempDir(), "mca_"+s.Framework+"_"+name)
	if err := errors.Join(os.Chmod(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(script), 0o700)); err != nil {
		t.Fatal(err)
	}
	return path
}
