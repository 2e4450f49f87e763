// Package tool shows the parameters to programs, as MPI_T's control variables and to Go.
package tool

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/gomca/gomca/internal/runtime/builtin"
	"github.com/gomca/gomca/internal/runtime/builtin/plm"
	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/params"
	"github.com/gomca/gomca/registry"
)

// ErrFixed is the error for a parameter that a program can never set.
var ErrFixed = errors.New("a program cannot set this parameter")

// Parameter is one of a component that could run here, or of none.
type Parameter struct {
	params.Spec
	// Fixed says that it has had its effect before a program can set it: on the launcher, or on
	// the reading of settings. So is one that the site's override file sets.
	Fixed bool
}

// Inventory is what there is to tune. It never changes.
type Inventory struct {
	Parameters []Parameter // by name
	Components []string    // as the prefixes of their parameters, such as "btl_sm"
	// Late says that it was taken after the process had read its parameters.
	Late bool

	commandLine []params.Setting
}

var inventory struct {
	sync.Mutex
	taken *Inventory
}

// Take returns the process's inventory. The first call describes the plugins.
func Take(commandLine []params.Setting) (*Inventory, error) {
	inventory.Lock()
	defer inventory.Unlock()
	if inventory.taken != nil {
		return inventory.taken, nil
	}
	settings, late, err := core.Settings(commandLine)
	if err != nil {
		return nil, err
	}
	catalog := registry.NewSelector(settings, builtin.ForRanks(), &core.Arena).Inventory()
	in := &Inventory{Late: late, commandLine: commandLine}
	for _, c := range catalog.Components {
		in.Components = append(in.Components, c.Framework+"_"+c.Name)
	}
	early := slices.Concat(params.BaseSpecs(), plm.Specs())
	for _, spec := range slices.Concat(params.BaseSpecs(), catalog.Specs()) {
		found := settings.Lookup(spec)
		pinned := len(found) > 0 && found[0].Origin.Source == params.SourceOverride
		isEarly := slices.ContainsFunc(early, func(e params.Spec) bool { return e.Name == spec.Name })
		in.Parameters = append(in.Parameters, Parameter{spec, pinned || isEarly})
	}
	slices.SortStableFunc(in.Parameters, func(a, b Parameter) int { return cmp.Compare(a.Name, b.Name) })
	in.Parameters = slices.CompactFunc(in.Parameters, func(a, b Parameter) bool { return a.Name == b.Name })
	inventory.taken = in
	return in, nil
}

// Index finds a parameter by any name that --mca takes.
func (in *Inventory) Index(name string) (int, error) {
	named := params.Of(name, "")
	i := slices.IndexFunc(in.Parameters, func(p Parameter) bool { return len(named.Lookup(p.Spec)) > 0 })
	if i < 0 {
		return 0, fmt.Errorf("%w: there is no parameter %q; mcainfo --all lists them", core.ErrArg, name)
	}
	return i, nil
}

// Values returns the settings that are in force, or that will be.
func (in *Inventory) Values() (params.Values, error) {
	settings, _, err := core.Settings(in.commandLine)
	return settings.Scope(""), err
}

// Set gives the parameter a value, written as for --mca. It fails with [core.ErrTooLate] after the start.
func (p Parameter) Set(value string) error {
	if p.Fixed {
		return fmt.Errorf("%s: %w", p.Name, ErrFixed)
	}
	if err := p.Check(value); err != nil {
		return fmt.Errorf("%w: bad value %q for %s: %w", core.ErrArg, value, p.Name, err)
	}
	return core.Override(p.Name, value)
}
