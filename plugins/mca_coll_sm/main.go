// Command mca_coll_sm is coll/sm as a plugin.
package main

import (
	"github.com/gomca/gomca/components/coll/sm"
	"github.com/gomca/gomca/mca/coll"
)

func main() { coll.Serve(sm.Component) }
