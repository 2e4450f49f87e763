package main

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gomca/gomca/internal/runtime/builtin"
	"github.com/gomca/gomca/internal/testing/jobtest"
	_ "github.com/gomca/gomca/internal/testing/jobtest/fabrics" // links them
	"github.com/gomca/gomca/params"
	"github.com/gomca/gomca/registry"
)

var update = flag.Bool("update", false, "rewrite docs/parameter-reference.md")

const referenceHead = "# Parameter reference\n\n" +
	"[Parameters](parameters.md) says how to set these. `mcainfo --all` lists them with their values, and with those of\n" +
	"third-party plugins. This page is generated from the declarations by `go generate ./cmd/mcainfo`.\n"

func TestParameterReference(t *testing.T) {
	path := filepath.Join(jobtest.Root(), "docs", "parameter-reference.md")
	written, _ := os.ReadFile(path) // if it is missing, it is out of date
	sections := declaredSections(t)

	// A component that this build lacks, for want of a C library, keeps its section.
	dirs, _ := filepath.Glob(filepath.Join(jobtest.Root(), "components", "*", "*"))
	for _, dir := range dirs {
		title := filepath.Base(filepath.Dir(dir)) + "/" + filepath.Base(dir)
		if _, declared := sections[title]; declared || strings.HasPrefix(title, "internal/") {
			continue
		}
		_, rest, found := strings.Cut(string(written), "\n## "+title+"\n")
		sections[title], _, _ = strings.Cut(rest, "\n## ")
		if !found {
			t.Fatalf("%s has no section: link it into this test with mca.Link", title)
		}
	}

	text := referenceHead
	whole := func(title string) string { return strings.TrimPrefix(title, "mca") } // sorts first
	for _, title := range slices.SortedFunc(maps.Keys(sections), func(a, b string) int { return strings.Compare(whole(a), whole(b)) }) {
		text += "\n## " + title + "\n" + sections[title]
	}
	if *update {
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if string(written) != text {
		t.Errorf("%s is out of date: run go generate ./cmd/mcainfo", path)
	}
}

// declaredSections gives the table of each framework and component, by its title.
func declaredSections(t *testing.T) map[string]string {
	catalog := registry.Describe(params.Of("mca_base_component_path", t.TempDir()), builtin.Linked())
	code := func(text string) string { return choose(text == "", "", "`"+text+"`") }
	cell := strings.NewReplacer("|", `\|`, "*", `\*`, "<", `\<`).Replace
	sections := map[string]string{}
	for _, p := range parameters(params.Settings{}, catalog) {
		title := strings.TrimSuffix(p.Framework+"/"+p.Component, "/"+base)
		if sections[title] == "" {
			sections[title] = "\n| Name | Default | Level | Values | Meaning |\n|---|---|---|---|---|\n"
		}
		values, _, _ := strings.Cut(p.Allowed(), ", written like")
		values, _, _ = strings.Cut(values, " (also")
		meaning := cell(p.Help)
		if len(p.Synonyms) > 0 {
			meaning += " Also " + code(strings.Join(p.Synonyms, "`, `")) + "."
		}
		sections[title] += fmt.Sprintf("| %s | %s | %d | %s | %s |\n", code(p.Name), code(p.Default), p.Level, cell(values), meaning)
	}
	return sections
}
