// Package kit has the toy framework's rule and scaffold.
package kit

import (
	"github.com/gomca/gomca/internal/testing/conform"
	"github.com/gomca/gomca/internal/testing/kits"
	"github.com/gomca/gomca/registry"
	"github.com/gomca/gomca/tests/testdata/toy"
)

const scaffold = `package main

import "github.com/gomca/gomca/tests/testdata/toy"

func main() { toy.Serve(toy.New("{{.Name}}", 50)) }
`

func init() {
	rule := conform.Rule{Name: "greeting", Demand: "a module says something", Check: greets}
	kits.Register(kits.Kit{
		Framework: toy.Framework,
		Suite:     conform.Suite{Framework: toy.Framework.Name, Rules: []conform.Rule{rule}},
		Scaffold:  kits.Scaffold{"main.go": scaffold},
	})
}

func greets(r *conform.Rank) {
	stack := r.Start()
	text, err := registry.Modules[toy.Module](stack.Selector, toy.Framework)[0].Module.Greet()
	r.Must(err)
	if text == "" {
		r.Failf("the greeting is empty")
	}
	r.Barrier()
	r.Must(stack.Close())
}
