package main

import (
	"os"
	"path/filepath"

	"github.com/gomca/gomca/internal/launch"
	"github.com/gomca/gomca/internal/runtime/builtin"
	"github.com/gomca/gomca/params"
	"github.com/gomca/gomca/registry"
)

// prepareThisHost checks the settings and the plugins before any rank starts,
// and warns once for the job.
func prepareThisHost(settings params.Settings, exports []string) (launch.Prepare, error) {
	variable, warnings, err := registry.Prepare(settings, builtin.Linked(), append(os.Environ(), exports...))
	for _, warning := range warnings {
		say(os.Stderr, "warning: "+warning)
	}
	return func([]string) ([]string, error) { return []string{variable}, nil }, err
}

// prepareOtherHost does the same with the plugins of an agent's own installation.
func prepareOtherHost(environ []string) ([]string, error) {
	settings, err := params.Load(params.Sources{Environ: environ})
	if err != nil {
		return nil, err
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	settings.BinDir = filepath.Dir(self)
	variable, _, err := registry.Prepare(settings, builtin.Linked(), environ)
	return []string{variable}, err
}
