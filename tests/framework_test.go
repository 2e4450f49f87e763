package tests

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/gomca/gomca/internal/testing/jobtest"
)

// installToy builds the commands as they stand, each with one more file that
// imports the toy framework, and a program that uses it.
func installToy(t *testing.T) (bin string) {
	dir := jobtest.Workspace(t, "toy", jobtest.Root())
	added := map[string]string{}
	for command, imported := range map[string]string{"mcarun": "toy", "mcainfo": "toy", "mcaplugin": "toy/kit"} {
		file := filepath.Join(dir, command+".go")
		writeFile(t, file, fmt.Appendf(nil, "package main\nimport _ %q\n", module+"tests/testdata/"+imported))
		added[filepath.Join(jobtest.Root(), "cmd", command, "toy.go")] = file
	}
	overlay, err := json.Marshal(struct{ Replace map[string]string }{added})
	if err != nil {
		t.Fatal(err)
	}
	writeFile(t, filepath.Join(dir, "overlay.json"), overlay)
	bin = filepath.Join(dir, "bin")
	jobtest.GoBuild(t, jobtest.Root(), bin, "-overlay", filepath.Join(dir, "overlay.json"),
		"./cmd/mcarun", "./cmd/mcainfo", "./cmd/mcaplugin", "./tests/testdata/toy/job")
	return bin
}

func writeFile(t *testing.T, path string, content []byte) {
	t.Helper()
	if err := os.WriteFile(path, content, 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestAFrameworkIsAddedWithoutEditingAnyFile(t *testing.T) {
	t.Parallel()
	bin, dir := installToy(t), t.TempDir()
	env := []string{"PATH=" + bin + ":" + os.Getenv("PATH"), "GOMCA=" + jobtest.Root(), "GOPROXY=off"}
	const withPlugin = "--mca mca_base_component_path fancy "
	for _, step := range []struct {
		script string
		want   []string
	}{
		{"mcarun -n 2 --mca mca_base_report 1 job",
			[]string{"hello from plain to rank 1", "toy/plain +linked +serves every rank"}},
		{`mcaplugin new toy fancy fancy --gomca "$GOMCA" && cd fancy && go build -ldflags=-w`,
			[]string{"makes mca_toy_fancy"}},
		{"mcaplugin check fancy/mca_toy_fancy",
			[]string{"ok +greeting", "toy/fancy conforms"}},
		{"mcarun -n 2 --mca mca_base_report 1 --mca toy_fancy_word ahoy " + withPlugin + "job",
			[]string{"ahoy from fancy to rank 1", "toy/fancy +handover", "toy/plain +lost: its priority, 10, does not beat the 50 of fancy"}},
		{"mcarun -n 2 --mca toy_plain_priority 60 " + withPlugin + "job",
			[]string{"hello from plain to rank 1"}},
		{"mcainfo --param toy all --level 9 " + withPlugin,
			[]string{"MCA toy: fancy", `"toy_fancy_word"`, `"toy_plain_placement"`, "Components of the greeting layer"}},
		{"mcainfo --explain --mca toy ^fancy " + withPlugin,
			[]string{`toy/plain: selected`, `toy/fancy: lost: excluded by --mca toy \^fancy`}},
		{`mkdir idle; printf '#!/bin/sh\ntouch %s/started\n' "$PWD" >idle/mca_toy_plain; chmod +x idle/*
		  mcarun -n 2 --mca mca_base_component_path idle job && test ! -e started`, // the linked copy needs no process
			[]string{"hello from plain to rank 1"}},
		{"! mcarun " + withPlugin + "-n 1 job : -n 1 env OMPI_MCA_toy=plain job",
			[]string{`rank 0 selected the toy \[fancy\], and rank 1 \[plain\]`}},
	} {
		r := jobtest.Job{Argv: []string{"/bin/sh", "-c", step.script}, Env: env, Dir: dir, Timeout: 5 * time.Minute}.Run(t)
		mustSay(t, r, step.want...)
	}
}

// mustSay holds a command to success, and all that it prints to regular expressions.
func mustSay(t *testing.T, r jobtest.Result, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if r.Status != 0 || !regexp.MustCompile(pattern).MatchString(r.Stdout+r.Stderr) {
			t.Fatalf("want a success that says %q, got %v", pattern, r)
		}
	}
}

func TestTheToyFrameworkIsShort(t *testing.T) {
	lines := 0
	for _, name := range []string{"toy.go", "kit/kit.go", "job/main.go"} {
		text, err := os.ReadFile(filepath.Join("testdata", "toy", name))
		if err != nil {
			t.Fatal(err)
		}
		lines += bytes.Count(text, []byte("\n"))
	}
	if lines >= 300 {
		t.Errorf("a framework with its kit and a program takes %d lines", lines)
	}
}
