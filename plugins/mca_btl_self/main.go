// Command mca_btl_self is btl/self as a plugin.
package main

import (
	"github.com/gomca/gomca/components/btl/self"
	"github.com/gomca/gomca/mca/btl"
)

func main() { btl.Serve(self.Component) }
