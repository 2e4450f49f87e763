package cabi

import (
	"slices"
	"strings"
)

// A variable's category is its component, such as btl_sm, or else the first word of its name.
// A component's category is in that of its framework.

type category struct {
	name, help string
	members    [memberKinds][]int
}

type memberKind int

const (
	controlMembers memberKind = iota
	performanceMembers
	categoryMembers
	eventMembers
	memberKinds
)

// categories only grow. They need the lock of tools.
var categories struct {
	all    []*category
	sorted [memberKinds]int // how many variables of each kind are in one
}

// refreshCategories sorts the variables that are new.
func refreshCategories() error {
	if err := takeControls(); err != nil {
		return err
	}
	refreshPerformance()
	for _, p := range controls.Parameters[categories.sorted[controlMembers]:] {
		sortVariable(controlMembers, p.Name)
	}
	for _, s := range performance[categories.sorted[performanceMembers]:] {
		sortVariable(performanceMembers, s.Name)
	}
	return nil
}

func sortVariable(kind memberKind, name string) {
	word, _, _ := strings.Cut(name, "_")
	c, _ := needCategory(word, "The variables whose names begin with "+word+".")
	if i := slices.IndexFunc(controls.Components, func(prefix string) bool { return strings.HasPrefix(name, prefix+"_") }); i >= 0 {
		parent, prefix := c, controls.Components[i]
		var isNew bool
		c, isNew = needCategory(prefix, "The variables of the component "+strings.Replace(prefix, "_", "/", 1)+".")
		if isNew {
			parent.members[categoryMembers] = append(parent.members[categoryMembers], len(categories.all)-1)
		}
	}
	c.members[kind] = append(c.members[kind], categories.sorted[kind])
	categories.sorted[kind]++
}

func categoryIndex(name string) int {
	return slices.IndexFunc(categories.all, func(c *category) bool { return c.name == name })
}

func needCategory(name, help string) (c *category, isNew bool) {
	if i := categoryIndex(name); i >= 0 {
		return categories.all[i], false
	}
	c = &category{name: name, help: help}
	categories.all = append(categories.all, c)
	return c, true
}

func categoryAt(index int) (*category, error) {
	if err := refreshCategories(); err != nil {
		return nil, err
	}
	if err := checkIndex("category", index, len(categories.all)); err != nil {
		return nil, err
	}
	return categories.all[index], nil
}

func categoryGetNum(n *int32) error {
	err := refreshCategories()
	*n = int32(len(categories.all))
	return err
}

func categoryChanged(update *int32) error {
	err := refreshCategories()
	*update = int32(categories.sorted[controlMembers] + categories.sorted[performanceMembers])
	return err
}

func categoryGetIndex(name string, out *int32) error {
	if err := refreshCategories(); err != nil {
		return err
	}
	i := categoryIndex(name)
	if i < 0 {
		return noSuchName("category", name)
	}
	*out = int32(i)
	return nil
}

func categoryGetInfo(index int, name, description toolText, cvars, pvars, children *int32) error {
	c, err := categoryAt(index)
	if err != nil {
		return err
	}
	name.tell(c.name)
	description.tell(c.help)
	tell(cvars, int32(len(c.members[controlMembers])))
	tell(pvars, int32(len(c.members[performanceMembers])))
	tell(children, int32(len(c.members[categoryMembers])))
	return nil
}

func categoryGetNumEvents(index int, n *int32) error {
	if _, err := categoryAt(index); err != nil {
		return err
	}
	return countEvents(n)
}

func categoryGetMembers(kind memberKind, index, room int, out list) error {
	c, err := categoryAt(index)
	if err != nil {
		return err
	}
	return out.store(c.members[kind], room)
}
