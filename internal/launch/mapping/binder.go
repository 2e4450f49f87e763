package mapping

import (
	"fmt"
	"slices"

	"github.com/gomca/gomca/internal/cpus"
)

// Machine is what is known of a host.
type Machine struct {
	CPUs     int // how many it can keep busy, which a quota may make fewer than it has
	Topology cpus.Topology
}

// ThisMachine describes the CPUs that this process may use.
func ThisMachine() Machine { return Machine{cpus.Available(), cpus.Discover(cpus.Allowed())} }

// binder hands out the CPUs of one machine.
type binder struct {
	policy *Policy
	attempt
	topology cpus.Topology

	usable []cpus.Set  // the cores or threads that ranks may take, in order
	units  []cpus.Set  // of the mapping, with at least one of those; one nil if it has no unit
	load   map[int]int // how many ranks have taken a CPU, by the kernel's number
	bound  int         // ranks so far
}

func newBinder(p *Policy, a attempt, m *Machine) (*binder, error) {
	b := &binder{policy: p, attempt: a, topology: m.Topology, units: []cpus.Set{nil}, load: map[int]int{}}
	for _, unit := range []cpus.Unit{p.unit(), a.bindTo} {
		if isUnit(unit) && m.Topology[unit] == nil {
			return nil, fmt.Errorf("it reports no %s: map and bind by another unit", unit)
		}
	}
	if unit := p.unit(); unit != "" {
		b.units = m.Topology[unit]
	}
	if a.bindTo == "" {
		return b, nil
	}
	var err error
	b.usable, err = pick(m.Topology[a.cpu], p.CPUList, a.cpu, "it")
	if err != nil {
		return nil, err
	}
	if p.unit() != "" {
		b.units = slices.DeleteFunc(slices.Clone(b.units), func(unit cpus.Set) bool { return len(b.within(unit)) == 0 })
	}
	for _, set := range p.Sets {
		if all := m.Topology.All(); a.bindTo == Listed && len(cpus.Union(all, set)) > len(all) {
			return nil, fmt.Errorf("this job may use CPUs %v there, and not all of %v", all, set)
		}
	}
	return b, nil
}

// within returns the usable CPUs of a unit, or all of them for nil.
func (b *binder) within(unit cpus.Set) []cpus.Set {
	var found []cpus.Set
	for _, cpu := range b.usable {
		if unit == nil || unit.Has(cpu[0]) {
			found = append(found, cpu)
		}
	}
	return found
}

// bind takes CPUs for one more rank within a unit, and returns its binding.
func (b *binder) bind(unit cpus.Set) (binding cpus.Set, ok bool) {
	switch b.bindTo {
	case "":
		return nil, true
	case Listed:
		b.bound++
		return b.policy.Sets[(b.bound-1)%len(b.policy.Sets)], true
	case InTurn:
		all := b.topology.All()
		b.bound++
		return cpus.Set{all[(b.bound-1)%len(all)]}, true
	}
	taken := b.choose(unit)
	if taken == nil {
		return nil, false
	}
	b.take(taken)
	return b.widen(taken), true
}

// choose returns the CPUs for one rank, or nil if there are too few.
func (b *binder) choose(unit cpus.Set) cpus.Set {
	need := max(b.policy.CPUsPerRank, 1)
	scopes := []cpus.Set{unit}
	if unit == nil && need > 1 {
		scopes = slices.Clone(b.topology[cpus.Package])
		if b.acrossPackages {
			scopes = append(scopes, nil)
		}
	}
	var best cpus.Set
	least := 0 // the load on best
	for _, scope := range scopes {
		candidates := b.within(scope)
		if len(candidates) < need {
			continue
		}
		slices.SortStableFunc(candidates, func(x, y cpus.Set) int { return b.load[x[0]] - b.load[y[0]] })
		if load := b.load[candidates[need-1][0]]; best == nil || load < least {
			best, least = cpus.Union(candidates[:need]...), load
		}
	}
	if least > 0 && !b.overload {
		return nil
	}
	return best
}

func (b *binder) take(set cpus.Set) {
	for _, cpu := range set {
		b.load[cpu]++
	}
}

// widen returns the binding of a rank that has taken those CPUs.
func (b *binder) widen(taken cpus.Set) cpus.Set {
	p := b.policy
	if p.CPUList != nil && !p.Ordered && p.CPUsPerRank == 0 && !isUnit(p.BindTo) {
		return cpus.Union(b.usable...)
	}
	whole := []cpus.Set{taken}
	for _, unit := range b.topology[b.bindTo] {
		if slices.ContainsFunc(taken, unit.Has) {
			whole = append(whole, unit)
		}
	}
	binding := cpus.Union(whole...)
	if p.CPUList != nil {
		listed := cpus.Union(b.usable...)
		binding = slices.DeleteFunc(binding, func(cpu int) bool { return !listed.Has(cpu) })
	}
	return binding
}

// bindEntry takes the CPUs that a line of a rankfile names.
func (b *binder) bindEntry(e Entry) (cpus.Set, error) {
	if b.bindTo == "" {
		return nil, nil
	}
	set, err := e.resolve(b.topology, b.cpu)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(set, func(cpu int) bool { return b.load[cpu] > 0 }); i >= 0 && !b.overload {
		return nil, fmt.Errorf("another rank has CPU %d: change the slot, or add --bind-to :overload-allowed", set[i])
	}
	b.take(set)
	return set, nil
}
