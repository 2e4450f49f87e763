//go:build pmix && cgo

package main

import (
	bootstrappmix "github.com/gomca/gomca/components/bootstrap/pmix"
	"github.com/gomca/gomca/mca/bootstrap"
)

func init() {
	plugins["mca_bootstrap_pmix"] = func() { bootstrap.Serve(bootstrappmix.Component) }
}
