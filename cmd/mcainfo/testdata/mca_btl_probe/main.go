// A btl that declines, and gives its parameter as the reason. With the argument
// "rank" this is a program that has it linked, with a second pml, and otherwise
// it is the plugin.
package main

import (
	"fmt"
	"os"

	"github.com/gomca/gomca/components/pml/ob1"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/mpi"
	"github.com/gomca/gomca/params"
)

var (
	colour = params.Enum("colour", "red", []string{"red", "green", "blue"}, "The colour of the probe.", params.Level(1))
	place  = "plugin"
)

var component = btl.Component{
	Name: "probe", Version: "7.8.9", Priority: 90, Params: []params.Decl{colour},
	Open: func(env btl.Env) (btl.Module, error) {
		return nil, mca.Unavailable(fmt.Errorf("the %s has %s from %s", place, colour.Get(env.Params), colour.Origin(env.Params)))
	},
}

func main() {
	if len(os.Args) < 2 || os.Args[1] != "rank" {
		btl.Serve(component)
		return
	}
	place = "rank"
	mca.Link(component)
	twin := ob1.Component
	twin.Name, twin.Priority = "twin", 1
	mca.Link(twin)
	mpi.Main(func(*mpi.Comm) error { return nil })
}
