// Command mca_spml_direct is spml/direct as a plugin.
package main

import (
	"github.com/gomca/gomca/components/spml/direct"
	"github.com/gomca/gomca/mca/spml"
)

func main() { spml.Serve(direct.Component) }
