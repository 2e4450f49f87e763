package cli

import "github.com/gomca/gomca/params"

func installed() catalog { return catalog{specs: params.BaseSpecs()} }
