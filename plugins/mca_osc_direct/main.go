// Command mca_osc_direct is osc/direct as a plugin.
package main

import (
	"github.com/gomca/gomca/components/osc/direct"
	"github.com/gomca/gomca/mca/osc"
)

func main() { osc.Serve(direct.Component) }
