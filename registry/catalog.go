package registry

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/gomca/gomca/internal/plugin/supervisor"
	"github.com/gomca/gomca/internal/plugin/wire"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/shm"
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
	Unknown    []*Component  // executables of frameworks that there are not, each with its Err
	Params     []params.Spec // those of no component, fully named
	Path       []string      // where plugins were looked for

	settings params.Settings
	values   params.Values
	plugins  *supervisor.Supervisor
	stats    mca.Stats

	described      []*Framework // those of which every plugin that could run is known
	known          []*wire.KnownPlugin
	cached         func() []*wire.KnownPlugin
	readOnly       bool // another rank writes the cache
	programUnknown bool // the program may have linked components that this process lacks
}

func newSupervisor(settings params.Settings, environ []string, arena *shm.Arena) *supervisor.Supervisor {
	return supervisor.New(pluginTimeout.Get(settings.Scope("")), environ, arena)
}

func newCatalog(settings params.Settings, linked Linked, plugins *supervisor.Supervisor, path []string) *Catalog {
	cat := &Catalog{
		Params:   slices.Concat(baseSpecs(), linked.Params),
		Path:     path,
		settings: settings,
		values:   settings.Scope(""),
		plugins:  plugins,
		stats:    mca.NewStats(),
		cached:   sync.OnceValue(readCache),
	}
	for _, impl := range linked.Components {
		cat.link(impl)
	}
	cat.discover()
	cat.sort()
	return cat
}

func (cat *Catalog) link(impl mca.Component) {
	info := impl.Info()
	f, err := Lookup(info.Framework)
	if err != nil {
		return // nothing in this program can use it
	}
	c := cat.entry(f, info.Name)
	if c.Linked {
		return
	}
	c.Linked = true
	c.linked = impl
	c.use(impl, PathLinked, cat.settings) // placement is read under the component's aliases too
	c.place(cat.settings)
}

// entry finds or adds a component.
func (cat *Catalog) entry(f *Framework, name string) *Component {
	for _, c := range cat.of(f) {
		if c.Name == name {
			return c
		}
	}
	c := &Component{Info: mca.Info{Framework: f.Name, Name: name}, framework: f}
	c.declare(cat.settings)
	cat.Components = append(cat.Components, c)
	return c
}

func (cat *Catalog) sort() {
	slices.SortFunc(cat.Components, func(a, b *Component) int {
		return cmp.Or(cmp.Compare(a.Framework, b.Framework), cmp.Compare(b.Priority, a.Priority), cmp.Compare(a.Name, b.Name))
	})
}

func (cat *Catalog) of(f *Framework) []*Component {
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
func (cat *Catalog) listText(f *Framework) string {
	list := f.list.Get(cat.values)
	origin := f.list.Origin(cat.values)
	if origin.Source == params.SourceCommandLine {
		return fmt.Sprintf("--mca %s %s", f.Name, list)
	}
	return fmt.Sprintf("%s = %s (%s)", f.Name, list, origin)
}

// requested reports whether the user asked for c by name.
func (cat *Catalog) requested(c *Component) bool {
	list := c.framework.list.Get(cat.values)
	return !list.Exclude && len(list.Names) > 0 && list.Allows(c.names()...)
}

// Allowed reports whether the selection list admits c. An essential component is
// left out only by its own name, since each of its aliases is just one of the
// components of Open MPI that it stands in for.
func (cat *Catalog) Allowed(c *Component) bool {
	if c.framework == nil {
		return true
	}
	list := c.framework.list.Get(cat.values)
	if slices.Contains(c.framework.Essential, c.Name) {
		return !list.Exclude || list.Allows(c.Name)
	}
	return list.Allows(c.names()...) && cat.excludedElsewhere(c) == nil
}

// excludedElsewhere reports the list of another framework that leaves c out, as
// --mca mtl ^ofi does a component with the alias mtl/ofi.
func (cat *Catalog) excludedElsewhere(c *Component) error {
	for _, alias := range c.Aliases {
		framework, name, isForeign := strings.Cut(alias, "/")
		if !isForeign || framework == c.Framework {
			continue
		}
		found := cat.settings.Lookup(params.Spec{Name: framework})
		if len(found) > 0 && !params.Select(found[0].Name, "", "").Get(cat.values).Allows(name) {
			return fmt.Errorf("excluded by %v", found[0])
		}
	}
	return nil
}

// screen returns why c is not worth opening, or nil.
func (cat *Catalog) screen(c *Component) error {
	switch {
	case !cat.Allowed(c):
		return cmp.Or(cat.excludedElsewhere(c), fmt.Errorf("excluded by %s", cat.listText(c.framework)))
	case c.active == nil:
		return cat.whyAbsent(c)
	case cat.requested(c):
		return c.ruledOut
	}
	if err := c.Needs.Unmet(); err != nil {
		return err
	}
	return c.ruledOut
}
