package registry

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/mca/wire"
	"github.com/gomca/gomca/params"
)

// Linked is what is compiled into a program.
type Linked struct {
	Components []mca.Component // the first of a name wins
	Params     []params.Spec   // those of no component, fully named
}

// DataPath says who moves a component's bytes.
type DataPath string

// The data paths.
const (
	PathLinked   DataPath = "linked"   // the component runs in the rank
	PathHandover DataPath = "handover" // a plugin sets up links, and steps aside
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

	framework *framework
	linked    mca.Component
	plugin    mca.Component // nil until it has been described
	active    mca.Component // the copy that would run, or nil
	values    params.Values
}

// String gives framework/name.
func (c *Component) String() string { return c.Framework + "/" + c.Name }

func (c *Component) prefix() string { return c.Framework + "_" + c.Name }

func (c *Component) names() []string { return append([]string{c.Name}, c.Aliases...) }

// use makes impl the copy that runs.
func (c *Component) use(impl mca.Component, path DataPath, settings params.Settings) {
	c.active, c.Info, c.DataPath = impl, impl.Info(), path
	c.declare(impl, settings)
}

// declare works out the component's parameters, and reads the framework's.
func (c *Component) declare(impl mca.Component, settings params.Settings) {
	aliases := c.AliasPrefixes()
	c.values = settings.Scope(c.prefix(), aliases...)
	c.Priority = priority(c.Info).Get(c.values)
	c.Placement = placementOf(c.values)
	specs := params.Specs(priority(c.Info), placement)
	if b, ok := impl.(btl.Component); ok {
		specs = append(specs, eagerLimit(b).Spec())
	}
	c.Specs = nil
	for _, spec := range append(specs, c.Params...) {
		c.Specs = append(c.Specs, spec.Qualify(c.prefix(), aliases...))
	}
}

// Catalog is every component that a program could use on this host.
type Catalog struct {
	Components []*Component  // by framework, then by falling priority
	Params     []params.Spec // those of no component, fully named
	Path       []string      // where plugins were looked for

	settings params.Settings
	values   params.Values
	host     *host

	described      []*framework // those of which every plugin that could run is known
	known          []*wire.KnownPlugin
	cached         func() []*wire.KnownPlugin
	readOnly       bool // another rank writes the cache
	programUnknown bool // it may have linked components that this process lacks
}

func newCatalog(settings params.Settings, linked Linked, h *host, path []string) *Catalog {
	cat := &Catalog{
		Params: slices.Concat(baseSpecs(), linked.Params), Path: path,
		settings: settings, values: settings.Scope(""), host: h, cached: sync.OnceValue(readCache),
	}
	for _, impl := range linked.Components {
		if c := cat.entry(impl.Info().Framework, impl.Info().Name); c != nil && !c.Linked {
			c.Linked, c.linked = true, impl
			c.use(impl, PathLinked, settings)
			c.settle(settings)
		}
	}
	cat.discover()
	cat.sort()
	return cat
}

// entry finds or adds a component. It is nil for an unknown framework.
func (cat *Catalog) entry(frameworkName, name string) *Component {
	i := slices.IndexFunc(frameworks, func(f *framework) bool { return f.name == frameworkName })
	if i < 0 {
		return nil
	}
	for _, c := range cat.of(frameworks[i]) {
		if c.Name == name {
			return c
		}
	}
	c := &Component{Info: mca.Info{Framework: frameworkName, Name: name}, framework: frameworks[i]}
	c.declare(nil, cat.settings)
	cat.Components = append(cat.Components, c)
	return c
}

func (cat *Catalog) sort() {
	slices.SortFunc(cat.Components, func(a, b *Component) int {
		return cmp.Or(cmp.Compare(a.Framework, b.Framework), cmp.Compare(b.Priority, a.Priority), cmp.Compare(a.Name, b.Name))
	})
}

func (cat *Catalog) of(f *framework) []*Component {
	return slices.DeleteFunc(slices.Clone(cat.Components), func(c *Component) bool { return c.framework != f })
}

// Specs returns every parameter, fully named.
func (cat *Catalog) Specs() []params.Spec {
	specs := slices.Clone(cat.Params)
	for _, c := range cat.Components {
		specs = append(specs, c.Specs...)
	}
	return specs
}

// Check validates the settings against every parameter, and the selection lists
// against the components.
func (cat *Catalog) Check() (warnings []string, err error) {
	var undescribed []string
	var faults []error
	for _, c := range cat.Components {
		if c.Path != "" && c.plugin == nil && !c.Linked {
			undescribed = append(undescribed, c.prefix())
		}
		if slices.Contains(cat.described, c.framework) {
			faults = append(faults, cat.checkPlugin(c))
		}
	}
	for _, f := range cat.described {
		for _, name := range cat.unknownNames(f) {
			if prefix := f.name + "_" + name; cat.programUnknown && placementOf(cat.settings.Scope(prefix)) == placeLinked {
				undescribed = append(undescribed, prefix)
			} else {
				faults = append(faults, cat.unknownComponent(f, name))
			}
		}
	}
	warnings, err = cat.settings.Check(cat.Specs(), undescribed...)
	return warnings, errors.Join(append(faults, err)...)
}

// unknownNames returns what a framework's list asks for, and no component is called.
func (cat *Catalog) unknownNames(f *framework) []string {
	list := f.selection.Get(cat.values)
	if list.Exclude {
		return nil
	}
	return slices.DeleteFunc(list.Names, func(name string) bool {
		return slices.ContainsFunc(cat.of(f), func(c *Component) bool { return slices.Contains(c.names(), name) })
	})
}

func (cat *Catalog) unknownComponent(f *framework, name string) error {
	var offered []string
	for _, c := range cat.of(f) {
		offered = append(offered, c.Name)
	}
	text := fmt.Sprintf("%s: there is no %s component %q; there are: %s. Install the plugin mca_%[2]s_%[3]s in a directory of mca_base_component_path (%[5]s), or change the list",
		cat.listText(f), f.name, name, strings.Join(offered, ", "), strings.Join(cat.Path, ":"))
	if cat.programUnknown {
		text += fmt.Sprintf(". If the program has it linked, add --mca %s_%s_placement linked", f.name, name)
	}
	return errors.New(text)
}

// listText shows a framework's selection list as the user set it.
func (cat *Catalog) listText(f *framework) string {
	list, origin := f.selection.Get(cat.values), f.selection.Origin(cat.values)
	if origin.Source == params.SourceCommandLine {
		return fmt.Sprintf("--mca %s %s", f.name, list)
	}
	return fmt.Sprintf("%s = %s (%s)", f.name, list, origin)
}

// requested reports whether the user asked for c by name.
func (cat *Catalog) requested(c *Component) bool {
	list := c.framework.selection.Get(cat.values)
	return !list.Exclude && len(list.Names) > 0 && list.Allows(c.names()...)
}

// Allowed reports whether the selection list admits c. A rank must reach
// itself, so btl/self is left out only by name.
func (cat *Catalog) Allowed(c *Component) bool {
	list := c.framework.selection.Get(cat.values)
	return list.Allows(c.names()...) || !list.Exclude && c.String() == "btl/self"
}
