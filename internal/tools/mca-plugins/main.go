// Command mca-plugins is all of gomca's own plugins in one executable, which serves the one
// whose name it runs under. Nearly all of a plugin is Go's runtime and gRPC, so make installs
// this and a link for each name. go install cannot make links, and builds ./plugins instead.
package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// plugins has the main function of each plugin, by the name of its executable.
var plugins = map[string]func(){}

func main() {
	name := filepath.Base(os.Args[0])
	serve := plugins[name]
	if serve == nil {
		names := strings.Join(slices.Sorted(maps.Keys(plugins)), ", ")
		fmt.Fprintf(os.Stderr, "This file holds gomca's plugins, and none is called %s. Give it, or a link to it, one of these names: %s\n", name, names)
		os.Exit(2)
	}
	serve()
}
