package cli

import (
	"github.com/gomca/gomca/internal/runtime/builtin"
	"github.com/gomca/gomca/params"
	"github.com/gomca/gomca/registry"
)

// catalog is what there is to complete. Finding it starts plugins, so it is asked for only when needed.
type catalog struct {
	specs      []params.Spec
	components map[string][]string // by framework
}

// installed has nowhere to report a fault, so it then offers what it can.
func installed() catalog {
	found := catalog{specs: params.BaseSpecs(), components: map[string][]string{}}
	settings, _ := params.Load(params.Sources{})
	described := registry.Describe(settings, builtin.Linked())
	found.specs = append(found.specs, described.Specs()...)
	for _, c := range described.Components {
		found.components[c.Framework] = append(found.components[c.Framework], c.Name)
	}
	return found
}
