package main

import (
	"os"

	"github.com/gomca/gomca/internal/launch"
	"github.com/gomca/gomca/internal/launch/plm"
	"github.com/gomca/gomca/params"
)

func prepareThisHost(settings params.Settings, _ []string) (launch.Prepare, error) {
	warnings, err := settings.Check(plm.Specs(), "btl", "pml", "spml", "mca")
	for _, warning := range warnings {
		say(os.Stderr, "warning: "+warning)
	}
	return nil, err
}

func prepareOtherHost([]string) ([]string, error) { return nil, nil }
