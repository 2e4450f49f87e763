package registry

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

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
			prefix := f.Name + "_" + name
			if cat.programUnknown && placementOf(cat.settings.Scope(prefix)) == placeLinked {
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
func (cat *Catalog) unknownNames(f *Framework) []string {
	list := f.list.Get(cat.values)
	if list.Exclude {
		return nil
	}
	unknown := slices.DeleteFunc(slices.Clone(list.Names), func(name string) bool {
		return slices.ContainsFunc(cat.of(f), func(c *Component) bool { return slices.Contains(c.names(), name) })
	})
	if len(unknown) < len(list.Names) && cat.settings.IsOpenMPIs(f.list.Origin(cat.values)) {
		return nil // the others are Open MPI's own
	}
	return unknown
}

func (cat *Catalog) unknownComponent(f *Framework, name string) error {
	var offered []string
	for _, c := range cat.of(f) {
		offered = append(offered, c.Name)
	}
	text := fmt.Sprintf("%s: there is no %s component %q; there are: %s. Install the plugin mca_%[2]s_%[3]s in a directory of mca_base_component_path (%[5]s), or change the list",
		cat.listText(f), f.Name, name, strings.Join(offered, ", "), strings.Join(cat.Path, ":"))
	if cat.programUnknown {
		text += fmt.Sprintf(". If the program has it linked, add --mca %s_%s_placement linked", f.Name, name)
	}
	return errors.New(text)
}
