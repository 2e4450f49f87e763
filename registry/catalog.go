package registry

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/gomca/gomca/internal/plugin/wire"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/params"
)

// Linked is what is compiled into a program.
type Linked struct {
	Components []mca.Component // the first of a name wins
	Params     []params.Spec   // those of no component, fully named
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
	lists := [][]params.Spec{cat.Params}
	for _, c := range cat.Components {
		lists = append(lists, c.Specs)
	}
	return slices.Concat(lists...)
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
