// Command mca_coll_basic is coll/basic as a plugin.
package main

import (
	"github.com/gomca/gomca/components/coll/basic"
	"github.com/gomca/gomca/mca/coll"
)

func main() { coll.Serve(basic.Component) }
