package registry

import (
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/params"
)

// DataPath says who moves a component's bytes.
type DataPath string

// The data paths.
const (
	PathLinked   DataPath = "linked"   // the component runs in the rank
	PathHandover DataPath = "handover" // a plugin sets things up, and steps aside
	PathRelay    DataPath = "relay"    // a plugin sees each message
)

// Component is a component that was found, as a plugin, linked, or both.
type Component struct {
	// Info describes the copy that would run. If there is none, it may hold only
	// the framework and the name.
	mca.Info
	Priority  int           // the value in force
	Specs     []params.Spec // fully named, with those that the framework adds
	Placement string        // the setting in force: auto, plugin or linked
	DataPath  DataPath      // empty if no copy can run
	Linked    bool          // the program has a linked copy
	Path      string        // the plugin's executable, if one was found
	Protocol  int           // the version that the plugin speaks, if it was described
	Shadowed  []string      // executables of the same name, later on the path
	Err       error         // why the plugin cannot be used

	framework *Framework // nil if there is none of its name
	linked    mca.Component
	plugin    mca.Component // nil until it has been described
	active    mca.Component // the copy that would run, or nil
	values    params.Values
	ruledOut  error
}

// String gives framework/name.
func (c *Component) String() string { return c.Framework + "/" + c.Name }

func (c *Component) prefix() string { return c.Framework + "_" + c.Name }

func (c *Component) names() []string { return append([]string{c.Name}, c.Aliases...) }

// Active returns the copy that would run, as its framework's own type, or nil.
func (c *Component) Active() mca.Component { return c.active }

// use makes impl the copy that runs.
func (c *Component) use(impl mca.Component, path DataPath, settings params.Settings) {
	c.active = impl
	c.Info = impl.Info()
	c.DataPath = path
	c.declare(settings)
}

// declare works out the component's parameters, and reads those of selection.
func (c *Component) declare(settings params.Settings) {
	aliases := c.AliasPrefixes()
	priority := c.framework.priority(c.Info.Priority)
	c.values = settings.Scope(c.prefix(), aliases...)
	c.Priority = priority.Get(c.values)
	c.Placement = placementOf(c.values)
	specs := params.Specs(priority, placement)
	if c.active != nil && c.framework.ComponentParams != nil {
		specs = append(specs, c.framework.ComponentParams(c.active)...)
	}
	specs = append(specs, c.Params...)
	for i, spec := range specs {
		specs[i] = spec.Qualify(c.prefix(), aliases...)
	}
	c.Specs = specs
}
