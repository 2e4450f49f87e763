// Package frameworks describes gomca's frameworks to the registry.
package frameworks

import "github.com/gomca/gomca/registry"

func init() { registry.Register(Bootstrap, PML, BTL, SSHMEM, SPML, Coll, OSC) }
