// Job prints the greeting of the toy that each rank has selected.
package main

import (
	"fmt"
	"log"

	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/registry"
	"github.com/gomca/gomca/tests/testdata/toy"
)

func main() {
	p, err := core.Init(nil)
	if err != nil {
		log.Fatal(err)
	}
	chosen := registry.Modules[toy.Module](p.Stack.Selector, toy.Framework)[0]
	text, err := chosen.Module.Greet()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(text)
	if err := p.Finalize(); err != nil {
		log.Fatal(err)
	}
}
