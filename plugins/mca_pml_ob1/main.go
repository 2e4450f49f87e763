// Command mca_pml_ob1 is pml/ob1 as a plugin.
package main

import (
	"github.com/gomca/gomca/components/pml/ob1"
	"github.com/gomca/gomca/mca/pml"
)

func main() { pml.Serve(ob1.Component) }
