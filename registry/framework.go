// Package registry finds components, decides where each runs, and selects among
// them, with a reason for every loser. It knows no framework but those that are
// given to [Register].
package registry

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/hashicorp/go-hclog"

	"github.com/gomca/gomca/internal/plugin/supervisor"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/params"
)

// Scope is what a component is selected for.
type Scope string

// The scopes. Under the first two the best component alone is opened. Under the
// others all usable ones are, and the framework's user chooses among their modules.
const (
	PerProcess      Scope = "process"
	PerJob          Scope = "job"
	PerPeer         Scope = "peer"
	PerCommunicator Scope = "communicator"
	PerWindow       Scope = "window"
)

// Uniform reports whether all ranks of a job must open the same components.
func (s Scope) Uniform() bool { return s != PerProcess && s != PerPeer }

func (s Scope) single() bool { return s == PerProcess || s == PerJob }

// Framework describes a kind of component. Name, Title, Scope and Proxy are required.
type Framework struct {
	// Name begins the names of its parameters, and follows mca_ in those of its plugins.
	Name string
	// Title completes "Components of the ...".
	Title string
	Scope Scope
	// Proxy returns the component that stands in the rank for a plugin.
	Proxy func(supervisor.Executable) mca.Component
	// Open opens a component for [Selector.Select]; see [Opener]. It is nil if a
	// component needs more than an [mca.Env], and then the user of the framework
	// calls [OpenBest] or [OpenAll].
	Open func(mca.Component, mca.Env) (mca.Module, error)
	// AtStart says that every rank selects it while it joins the job. Otherwise a
	// rank neither describes nor opens a component of it before the first use.
	AtStart bool
	// PreferPlugin reports whether, under placement auto, an installed plugin replaces
	// this linked component. If it is nil none does, so no process is started for one.
	PreferPlugin func(mca.Component) bool
	// PluginsOptional keeps mca_base_placement from demanding a plugin that is not installed.
	PluginsOptional bool
	// Essential names components that a list such as "a,b" need not name.
	Essential []string
	// Params belong to the whole framework, and have their full names.
	Params []params.Spec
	// ComponentParams returns what the framework declares for a component besides
	// its priority and placement, under local names.
	ComponentParams func(mca.Component) []params.Spec

	list    *params.Param[params.Selection]
	verbose *params.Param[int]
}

// Opener adapts a function on a framework's own types to [Framework.Open].
func Opener[C mca.Component, M mca.Module](open func(C, mca.Env) (M, error)) func(mca.Component, mca.Env) (mca.Module, error) {
	return func(c mca.Component, env mca.Env) (mca.Module, error) { return open(c.(C), env) }
}

var frameworks []*Framework

// Register adds frameworks to this program. Call it from init, and register a
// framework after those whose modules it uses. Reports keep this order.
func Register(added ...*Framework) {
	for _, f := range added {
		if _, err := Lookup(f.Name); err == nil {
			panic("registry: the framework " + f.Name + " is registered twice")
		}
		f.list = params.Select(f.Name, "", "Components of the "+f.Title+" to use (a,b), or to leave out (^a,b).", params.Level(1))
		f.verbose = params.Verbosity(f.Name+"_base_verbose", "How much the "+f.Name+" components log.", params.Level(8))
		frameworks = append(frameworks, f)
	}
}

// Frameworks returns those that are registered, in that order.
func Frameworks() []*Framework { return slices.Clone(frameworks) }

// Lookup finds a framework by name. Its error lists the others.
func Lookup(name string) (*Framework, error) {
	var names []string
	for _, f := range frameworks {
		if f.Name == name {
			return f, nil
		}
		names = append(names, f.Name)
	}
	slices.Sort(names)
	return nil, fmt.Errorf("gomca %s has no framework %q; there are: %s", mca.Version, name, strings.Join(names, ", "))
}

func (f *Framework) specs() []params.Spec {
	return append(params.Specs(f.list, f.verbose), f.Params...)
}

// priority declares the parameter that ranks a component whose own figure is def.
func (f *Framework) priority(def int) *params.Param[int] {
	def = min(max(def, 0), 100)
	switch {
	case f.Scope.single():
		return params.Int("priority", def, "The available component with the highest priority is selected.", params.Range(0, 100))
	case f.Scope == PerPeer:
		// Open MPI's exclusivities run to 65536, and scripts set them higher still.
		help := "Each peer is served by the " + f.Name + " of highest priority that reaches it. Defaults run from 0 to 100."
		return params.Int("priority", def, help, params.Range(0, math.MaxInt32), params.Synonym("exclusivity"))
	}
	help := "Each " + string(f.Scope) + " is served by the component of highest priority that can serve it."
	return params.Int("priority", def, help, params.Range(0, 100))
}

func (f *Framework) prefersPlugin(impl mca.Component) bool {
	return f.PreferPlugin != nil && f.PreferPlugin(impl)
}

func (f *Framework) logger(component string, values params.Values) hclog.Logger {
	verbosity := f.verbose.Get(values)
	level := hclog.Error
	switch {
	case verbosity < 0:
		level = hclog.Off
	case verbosity >= 80:
		level = hclog.Trace
	case verbosity >= 40:
		level = hclog.Debug
	case verbosity > 0:
		level = hclog.Info
	}
	return hclog.New(&hclog.LoggerOptions{Name: f.Name + "/" + component, Level: level, Output: os.Stderr})
}
