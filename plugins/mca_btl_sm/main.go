// Command mca_btl_sm is btl/sm as a plugin.
package main

import (
	"github.com/gomca/gomca/components/btl/sm"
	"github.com/gomca/gomca/mca/btl"
)

func main() { btl.Serve(sm.Component) }
