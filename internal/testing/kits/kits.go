// Package kits holds what the author of a component gets from each framework: the
// rules that check it, and a scaffold to start from.
package kits

import (
	"embed"
	"fmt"
	"io/fs"
	"slices"

	"github.com/gomca/gomca/internal/runtime/frameworks"
	"github.com/gomca/gomca/internal/testing/conform"
	"github.com/gomca/gomca/internal/testing/conform/bootrules"
	"github.com/gomca/gomca/internal/testing/conform/btlrules"
	"github.com/gomca/gomca/internal/testing/conform/collrules"
	"github.com/gomca/gomca/internal/testing/conform/pmlrules"
	"github.com/gomca/gomca/internal/testing/conform/rmarules"
	"github.com/gomca/gomca/registry"
)

var kits = []Kit{
	{frameworks.Bootstrap, bootrules.Suite, nil}, // only its launcher's author could write one
	{frameworks.BTL, btlrules.Suite, scaffold("btl")},
	{frameworks.Coll, collrules.Suite, scaffold("coll")},
	{frameworks.PML, pmlrules.Suite, scaffold("pml")},
	{frameworks.SPML, rmarules.SPML, scaffold("spml")},
	{frameworks.OSC, rmarules.OSC, scaffold("osc")},
}

// Kit is a framework's help for authors.
type Kit struct {
	Framework *registry.Framework
	Suite     conform.Suite
	Scaffold  Scaffold
}

// Scaffold maps each file of a new plugin to its text/template, which may use
// .Framework, .Name and .File, the name of the executable.
type Scaffold map[string]string

//go:embed scaffolds
var scaffolds embed.FS

func scaffold(framework string) Scaffold {
	read := func(name string) string {
		text, err := fs.ReadFile(scaffolds, "scaffolds/"+name+".go.tmpl")
		if err != nil {
			panic(err)
		}
		return string(text)
	}
	return Scaffold{"main.go": read(framework), "main_test.go": read("test")}
}

// Register adds the kit of a framework that is defined elsewhere. Call it from init.
func Register(k Kit) { kits = append(kits, k) }

// All returns every kit.
func All() []Kit { return slices.Clone(kits) }

// Lookup returns the kit of the framework of that name.
func Lookup(framework string) (Kit, error) {
	f, err := registry.Lookup(framework)
	if err != nil {
		return Kit{}, err
	}
	i := slices.IndexFunc(kits, func(k Kit) bool { return k.Framework == f })
	if i < 0 {
		return Kit{}, fmt.Errorf("the framework %s has neither a scaffold nor rules to check", framework)
	}
	return kits[i], nil
}
