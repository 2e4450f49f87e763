package cpus

import (
	"cmp"
	"slices"
)

// Unit is a kind of part of a machine that holds CPUs.
type Unit string

// The units, by the names that mpirun gives them.
const (
	HWThread Unit = "hwthread"
	Core     Unit = "core"
	L1Cache  Unit = "l1cache"
	L2Cache  Unit = "l2cache"
	L3Cache  Unit = "l3cache"
	NUMA     Unit = "numa"
	Package  Unit = "package"
)

// Topology gives the CPUs of each of a machine's units. They are in hwloc's logical
// order, in which those that share a larger unit are neighbours. A machine has at
// least one unit of each kind, except perhaps of the caches.
type Topology map[Unit][]Set

// All returns the machine's CPUs.
func (t Topology) All() Set { return Union(t[HWThread]...) }

// complete adds the units that a machine's description has left out.
func (t Topology) complete() {
	if t[Core] == nil {
		t[Core] = slices.Clone(t[HWThread])
	}
	for _, unit := range []Unit{NUMA, Package} {
		if t[unit] == nil {
			t[unit] = []Set{t.All()}
		}
	}
}

// sort puts the units in logical order: that of a walk through the tree that they
// form, where a unit's parts are visited in the order of their lowest CPUs.
func (t Topology) sort() {
	enclosing := map[int][]Set{} // the units that hold a CPU, largest first
	for _, units := range t {
		for _, unit := range units {
			for _, cpu := range unit {
				enclosing[cpu] = append(enclosing[cpu], unit)
			}
		}
	}
	for _, units := range enclosing {
		slices.SortFunc(units, func(a, b Set) int { return cmp.Or(len(b)-len(a), a[0]-b[0]) })
	}
	// branch is the lowest CPU of the largest unit that holds cpu and not other.
	branch := func(cpu, other int) int {
		for _, unit := range enclosing[cpu] {
			if !unit.Has(other) {
				return unit[0]
			}
		}
		return cpu
	}
	for _, units := range t {
		slices.SortFunc(units, func(a, b Set) int { return branch(a[0], b[0]) - branch(b[0], a[0]) })
	}
}

// Divide shares out all the CPUs in that many parts, each of at least least CPUs, for
// which there must be enough. The parts are of whole cores if they can be, and
// neighbouring cores stay together.
func (t Topology) Divide(parts, least int) []Set {
	shares := distribute(t[Core], parts)
	if slices.ContainsFunc(shares, func(share Set) bool { return len(share) < least }) {
		return distribute(t[HWThread], parts)
	}
	return shares
}

// distribute spreads the larger shares evenly, so that a second job finds room everywhere.
func distribute(units []Set, parts int) []Set {
	shares := make([]Set, parts)
	for i := range shares {
		shares[i] = Union(units[i*len(units)/parts : (i+1)*len(units)/parts]...)
	}
	return shares
}
