// Package installed tells shell completion which parameters and components there are.
// It is apart from cli, since it links the whole registry, which mcacc does without.
package installed

import (
	"github.com/gomca/gomca/internal/runtime/builtin"
	"github.com/gomca/gomca/internal/tools/cli"
	"github.com/gomca/gomca/params"
	"github.com/gomca/gomca/registry"
)

// Catalog starts the plugins. It has nowhere to report a fault, so it then offers what it can.
func Catalog() cli.Catalog {
	found := cli.Catalog{Specs: params.BaseSpecs(), Components: map[string][]string{}}
	settings, _ := params.Load(params.Sources{})
	described := registry.Describe(settings, builtin.Linked())
	found.Specs = append(found.Specs, described.Specs()...)
	for _, c := range described.Components {
		found.Components[c.Framework] = append(found.Components[c.Framework], c.Name)
	}
	return found
}
