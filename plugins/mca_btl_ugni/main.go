// Command mca_btl_ugni is btl/ugni as a plugin.
package main

import (
	"github.com/gomca/gomca/components/btl/ugni"
	"github.com/gomca/gomca/mca/btl"
)

func main() { btl.Serve(ugni.Component) }
