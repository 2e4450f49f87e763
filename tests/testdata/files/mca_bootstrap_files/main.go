// Command mca_bootstrap_files is bootstrap/files as a plugin.
package main

import (
	"github.com/gomca/gomca/mca/bootstrap"
	"github.com/gomca/gomca/tests/testdata/files"
)

func main() { bootstrap.Serve(files.Component) }
