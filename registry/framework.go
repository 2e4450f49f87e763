package registry

import (
	"cmp"
	"math"
	"os"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/btl"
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
		"Where components run. Under auto an installed plugin is used, unless it would add a step to each message and a linked copy exists.",
		params.Level(2))
	pluginTimeout = params.Duration("mca_base_plugin_timeout", 1500*time.Millisecond,
		"How long a plugin may take to start or to answer, not counting its wait for a CPU.",
		params.Range(10*time.Millisecond, time.Hour))
	mtl = params.Enum("mtl", "ofi", []string{"ofi"},
		"The transport of pml/cm, which is another name for pml/ofi.", params.Level(9))
	report = params.Bool("mca_base_report", false,
		"Print which components were selected, and why the others were not.", params.Level(1))
)

// framework is a kind of component, with the parameters that every kind has.
type framework struct {
	name      string
	selection *params.Param[params.Selection]
	verbose   *params.Param[int]
}

var (
	pmlFramework  = newFramework("pml", "point-to-point messaging layer")
	btlFramework  = newFramework("btl", "byte transfer layer")
	spmlFramework = newFramework("spml", "one-sided layer of OpenSHMEM")

	frameworks = []*framework{pmlFramework, btlFramework, spmlFramework}
)

func newFramework(name, title string) *framework {
	return &framework{
		name: name,
		selection: params.Select(name, "",
			"Components of the "+title+" to use (a,b), or to leave out (^a,b).", params.Level(1)),
		verbose: params.Verbosity(name+"_base_verbose", "How much the "+name+" components log.", params.Level(8)),
	}
}

func (f *framework) logger(name string, v params.Values) hclog.Logger {
	level := hclog.Error
	switch verbosity := f.verbose.Get(v); {
	case verbosity < 0:
		level = hclog.Off
	case verbosity >= 80:
		level = hclog.Trace
	case verbosity >= 40:
		level = hclog.Debug
	case verbosity > 0:
		level = hclog.Info
	}
	return hclog.New(&hclog.LoggerOptions{Name: f.name + "/" + name, Level: level, Output: os.Stderr})
}

func baseSpecs() []params.Spec {
	specs := params.Specs(componentPath, basePlacement, pluginTimeout, mtl, report)
	for _, f := range frameworks {
		specs = append(specs, f.selection.Spec(), f.verbose.Spec())
	}
	return specs
}

// The parameters that the framework declares for each component.

var placement = params.Enum("placement", placeAuto, placements,
	"Where this component runs. If unset, mca_base_placement decides.", params.Level(5))

func priority(info mca.Info) *params.Param[int] {
	def := min(max(info.Priority, 0), 100)
	if info.Framework != btlFramework.name {
		return params.Int("priority", def, "The available component with the highest priority is selected.", params.Range(0, 100))
	}
	// Open MPI's exclusivities run to 65536, and scripts set them higher still.
	return params.Int("priority", def, "Each peer is served by the btl of highest priority that reaches it. Defaults run from 0 to 100.",
		params.Range(0, math.MaxInt32), params.Synonym("exclusivity"))
}

func eagerLimit(c btl.Component) *params.Param[int] {
	return params.Size("eager_limit", min(cmp.Or(max(c.EagerLimit, 0), btl.DefaultEagerLimit), btl.MaxBody),
		"Largest message that is sent before its receive is posted.", params.Range(0, btl.MaxBody))
}
