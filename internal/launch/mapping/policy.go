// Package mapping decides on which host each rank runs, and on which CPUs.
//
// It follows Open MPI's three steps. Mapping gives each process a host and perhaps
// a unit there, such as a package. Binding takes CPUs for it within that unit.
// Ranking then numbers the processes.
package mapping

import (
	"cmp"
	"fmt"

	"github.com/gomca/gomca/internal/cpus"
)

// Policy says how a job is placed. The zero value fills one host's slots before
// the next's, spreads what does not fit evenly, and binds nothing.
type Policy struct {
	By      Method
	Unit    cpus.Unit // within a host, deal the ranks to these in turn
	PerUnit int       // put this many on each Unit, whatever the slots
	PerHost int       // or on each host
	Span    bool      // give each Unit of every host a rank before any has two
	File    string    // of Sequence or Rankfile
	Table   []Entry   // of the same, by rank
	NoLocal bool      // leave out the launcher's host
	Strict  bool      // refuse more ranks than slots

	RankBy Ranking

	BindTo      cpus.Unit  // or Share or Auto; empty for no binding
	CPUsPerRank int        // how many CPUs a rank has to itself, if that was asked for
	CPU         cpus.Unit  // what counts as a CPU: Core or HWThread; if empty, a core where there are enough
	CPUList     []int      // use only these CPUs of each host, by logical number
	Ordered     bool       // give each rank the next of them, and not all
	Sets        []cpus.Set // for BindTo Listed: by the kernel's numbers, for a host's ranks in turn
	Overload    Overload
	IfSupported bool // leave ranks unbound where the binding cannot be met
}

// Method is how ranks are laid on hosts.
type Method string

// The methods. If none is given, it is Slot, with the unit that ranks are bound to.
const (
	Slot     Method = "slot" // one host after the other
	Node     Method = "node" // one to each host in turn
	Sequence Method = "seq"
	Rankfile Method = "rankfile"
)

// Ranking is the order in which mapped processes get their ranks. Beside the
// constants, it may be the mapping's unit: those of one host in turn, and then the next host.
type Ranking string

// The rankings.
const (
	RankBySlot Ranking = "slot" // host by host, in the order of mapping
	RankByNode Ranking = "node" // one of each host in turn
	RankByFill Ranking = "fill" // unit by unit
	RankBySpan Ranking = "span" // one of each unit of every host in turn
)

// Values of BindTo that are no part of a machine.
const (
	Share  cpus.Unit = "share" // divide all of a host's CPUs among its ranks, as [Shares] does
	Auto   cpus.Unit = "auto"  // what the mapping implies, or else Share
	Listed cpus.Unit = "user"  // the policy's Sets
	InTurn cpus.Unit = "rr"    // the next CPU by the kernel's numbers
)

// Overload says whether ranks may be bound to the same CPUs.
type Overload int

// The choices.
const (
	OverloadIfNeeded Overload = iota // only if the job fits no other way, and names neither CPUsPerRank nor its CPUs in a rankfile
	OverloadAllowed
	OverloadRefused
)

// ForSpawned returns the policy for a job that a rank of this one starts, with those
// values of --map-by and --bind-to, which may be empty. It keeps nothing that counts
// ranks or binds them, since the first job may still hold the same CPUs.
func (p Policy) ForSpawned(mapBy, bindTo string) (Policy, error) {
	spawned := Policy{NoLocal: p.NoLocal, Strict: p.Strict}
	if p.By == Node {
		spawned.By = Node
	}
	if err := spawned.SetMapping(mapBy); err != nil {
		return spawned, fmt.Errorf("map_by: %w", err)
	}
	if spawned.By == Sequence || spawned.By == Rankfile {
		return spawned, fmt.Errorf("map_by: a spawned job cannot be mapped by %s: name each command's host", spawned.By)
	}
	if err := spawned.SetBinding(bindTo); err != nil {
		return spawned, fmt.Errorf("bind_to: %w", err)
	}
	return spawned, spawned.Validate()
}

// IsCounted reports whether the policy, and not the slots, says how many ranks a host takes.
func (p Policy) IsCounted() bool { return p.PerUnit > 0 || p.PerHost > 0 }

// Shares reports whether each host is to divide its CPUs among its ranks.
func (p Policy) Shares() bool { return p.binding() == Share }

// NeedsTopology reports whether the placement depends on what is inside the hosts.
func (p Policy) NeedsTopology() bool { return p.Unit != "" || p.binds() || p.countsCores() }

func (p Policy) binds() bool { return p.binding() != "" && !p.Shares() }

// binding is BindTo, with Auto worked out.
func (p Policy) binding() cpus.Unit {
	ownCPUs := p.CPUsPerRank > 0 || p.CPUList != nil || p.By == Rankfile
	switch {
	case p.BindTo == "" && p.CPUList != nil: // the list still confines the ranks
		return cmp.Or(p.CPU, cpus.Core)
	case ownCPUs && (p.BindTo == Auto || p.BindTo == Share):
		return cmp.Or(p.CPU, cpus.Core)
	case p.BindTo == Auto:
		return cmp.Or(p.Unit, Share)
	}
	return p.BindTo
}

// unit is Unit, with its default worked out.
func (p Policy) unit() cpus.Unit {
	small := p.Unit == cpus.HWThread || p.Unit == cpus.Core && p.CPU != cpus.HWThread
	switch {
	case p.CPUsPerRank > 1 && small && p.PerUnit == 0: // no such unit could hold a rank
		return ""
	case p.By == "" && p.PerHost == 0 && p.CPUsPerRank <= 1 && p.CPUList == nil && isUnit(p.BindTo):
		return p.BindTo
	}
	return p.Unit
}

// ranking is RankBy, with its default worked out.
func (p Policy) ranking() Ranking {
	switch {
	case p.RankBy != "":
		return p.RankBy
	case p.By == Node:
		return RankByNode
	case p.Span:
		return RankBySpan
	}
	return RankByFill
}

// attempts returns the ways to bind that the policy allows, best first. The first is
// Open MPI's, and the others let a job run that it would refuse.
func (p Policy) attempts() []attempt {
	first := attempt{bindTo: p.binding(), cpu: cmp.Or(p.CPU, cpus.Core), overload: p.Overload == OverloadAllowed}
	if !p.binds() {
		return []attempt{{}}
	}
	if first.bindTo == cpus.HWThread || p.Unit == cpus.HWThread {
		first.cpu = cpus.HWThread
	}
	all, next := []attempt{first}, first
	if p.CPUsPerRank > 1 {
		next.acrossPackages = true
		all = append(all, next)
	}
	numbered := p.CPUList != nil || p.By == Rankfile // its numbers would change their meaning
	if p.CPU == "" && next.cpu == cpus.Core && !numbered && p.Overload != OverloadRefused {
		next.cpu = cpus.HWThread
		if next.bindTo == cpus.Core {
			next.bindTo = cpus.HWThread
		}
		all = append(all, next)
	}
	if p.Overload == OverloadIfNeeded && !p.Strict && p.CPUsPerRank == 0 && p.By != Rankfile {
		next.overload = true
		if p.BindTo == Auto && !numbered {
			next = attempt{} // Linux shares out CPUs that are too few better than any fixed plan
		}
		all = append(all, next)
	}
	if p.IfSupported {
		all = append(all, attempt{})
	}
	return all
}

// attempt is one way to bind.
type attempt struct {
	bindTo         cpus.Unit // empty for no binding
	cpu            cpus.Unit
	overload       bool
	acrossPackages bool // a rank's CPUs may be in several
}

// Shares returns the CPUs of each of a host's ranks under [Share], or none for no
// binding. Each rank has asked for that many threads.
func Shares(m Machine, ranks, threads int) []cpus.Set {
	if ranks < 2 || ranks*threads > m.CPUs {
		return make([]cpus.Set, ranks) // Linux shares out CPUs that are too few better than any fixed plan
	}
	return m.Topology.Divide(ranks, threads)
}
