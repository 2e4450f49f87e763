package main

import (
	"os"

	"github.com/gomca/gomca/internal/builtin"
	"github.com/gomca/gomca/internal/launch"
	"github.com/gomca/gomca/params"
	"github.com/gomca/gomca/registry"
)

// prepareThisHost checks the settings before any rank starts, and warns once
// for the job.
func prepareThisHost(settings params.Settings, _ []string) (launch.Prepare, error) {
	catalog, err := registry.Describe(settings, builtin.Linked())
	if err != nil {
		return nil, err
	}
	warnings, err := catalog.Check()
	for _, warning := range warnings {
		say(os.Stderr, "warning: "+warning)
	}
	return nil, err
}

func prepareOtherHost([]string) ([]string, error) { return nil, nil }
