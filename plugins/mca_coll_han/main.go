// Command mca_coll_han is coll/han as a plugin.
package main

import (
	"github.com/gomca/gomca/components/coll/han"
	"github.com/gomca/gomca/mca/coll"
)

func main() { coll.Serve(han.Component) }
