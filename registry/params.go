package registry

import (
	"time"

	"github.com/gomca/gomca/params"
)

// The placements.
const (
	placeAuto   = "auto"
	placePlugin = "plugin"
	placeLinked = "linked"
)

// The words of mca_base_component_path that stand for its default directories.
const (
	userDefault   = "USER_DEFAULT"
	systemDefault = "SYSTEM_DEFAULT"
)

var (
	placements = []string{placeAuto, placePlugin, placeLinked}

	componentPath = params.PathList("mca_base_component_path", nil,
		"Directories that are searched for plugins; the first of a name wins. If unset: the user's plugin directory (USER_DEFAULT), then the directory of gomca's commands (SYSTEM_DEFAULT).",
		params.Level(2), params.Synonym("mca_component_path"))
	basePlacement = params.Enum("mca_base_placement", placeAuto, placements,
		"Where components run. Under auto a linked copy is used if there is one, but an installed transport that hands over its links replaces it.",
		params.Level(2))
	pluginTimeout = params.Duration("mca_base_plugin_timeout", 1500*time.Millisecond,
		"How long a plugin may take to start or to answer, not counting its wait for a CPU.",
		params.Range(10*time.Millisecond, time.Hour))
	report = params.Bool("mca_base_report", false,
		"Print which components were selected, and why the others were not.", params.Level(1))

	// placement is declared for each component.
	placement = params.Enum("placement", placeAuto, placements,
		"Where this component runs. If unset, mca_base_placement decides.", params.Level(5))
)

// baseSpecs returns the parameters of the registry and of each whole framework.
func baseSpecs() []params.Spec {
	specs := params.Specs(componentPath, basePlacement, pluginTimeout, report)
	for _, f := range frameworks {
		specs = append(specs, f.specs()...)
	}
	return specs
}
