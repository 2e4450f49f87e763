package registry

import (
	"errors"
	"fmt"
	"strings"

	"github.com/gomca/gomca/params"
)

// placementOf reads the placement of the component whose values these are.
func placementOf(values params.Values) string {
	if placement.IsSet(values) {
		return placement.Get(values)
	}
	return basePlacement.Get(values.Settings().Scope(""))
}

// prefersPlugin reports whether the plugin runs if it can, as far as is known.
func (c *Component) prefersPlugin() bool {
	if c.Placement != placeAuto || !c.Linked {
		return c.Placement != placeLinked
	}
	return c.framework.prefersPlugin(c.linked) && (c.plugin == nil || c.framework.prefersPlugin(c.plugin))
}

// place chooses the copy that runs.
func (c *Component) place(settings params.Settings) {
	usePlugin := c.plugin != nil && c.Err == nil && c.prefersPlugin()
	switch {
	case usePlugin && c.plugin.Info().Relays:
		c.use(c.plugin, PathRelay, settings)
	case usePlugin:
		c.use(c.plugin, PathHandover, settings)
	case c.Linked && (c.Placement != placePlugin || c.hasOnlyLinkedForm()):
		c.use(c.linked, PathLinked, settings)
	default:
		c.active = nil
		c.DataPath = ""
	}
}

// hasOnlyLinkedForm reports that c has no plugin and its framework needs none, so that
// a request for every component as a plugin cannot mean it.
func (c *Component) hasOnlyLinkedForm() bool {
	needsNone := c.framework.Scope == PerProcess || c.framework.PluginsOptional
	return needsNone && c.Path == "" && !placement.IsSet(c.values)
}

// whyAbsent explains why no copy of c can run.
func (cat *Catalog) whyAbsent(c *Component) error {
	switch {
	case c.Placement == placeLinked:
		return errors.New("its placement is linked, and the program has no copy of it")
	case c.Err != nil:
		return c.Err
	}
	return fmt.Errorf("its placement is plugin, and there is no mca_%s in mca_base_component_path (%s)", c.prefix(), strings.Join(cat.Path, ":"))
}

// checkPlugin fails if the user has asked for a plugin that cannot be used. Any
// other is passed over, in favour of a linked copy or the next component.
func (cat *Catalog) checkPlugin(c *Component) error {
	if !cat.Allowed(c) || !c.prefersPlugin() || c.Err == nil && c.active != nil {
		return nil
	}
	asker := ""
	switch {
	case cat.requested(c):
		asker = cat.listText(c.framework)
	case c.Placement == placePlugin && placement.IsSet(c.values):
		asker = c.values.Name(placement)
	case c.Placement == placePlugin && c.Linked && c.Err != nil:
		asker = basePlacement.Spec().Name
	default:
		return nil
	}
	return fmt.Errorf("%s asks for %s, but %w", asker, c, cat.whyAbsent(c))
}
