package mapping

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/gomca/gomca/internal/cpus"
	"github.com/gomca/gomca/internal/launch/hosts"
)

// Program is one part of a job.
type Program struct {
	Ranks int // 0 fills the free slots
	Hosts []hosts.Host
}

// Rank is where one rank runs.
type Rank struct {
	Program int
	Host    hosts.Host
	CPUs    cpus.Set // nil if it is not bound, or is bound by [Shares]
}

// Machines describes a host. It gives the same pointer for all the names of one host.
type Machines func(hosts.Host) *Machine

// BindingError is a refusal that depends on what is inside the hosts.
type BindingError struct{ error }

// Slots returns how many ranks fill h.
func (p Policy) Slots(h hosts.Host, m *Machine) int {
	slots := h.Slots
	switch {
	case slots == 0:
	case p.IsCounted():
		slots = min(cmp.Or(p.PerUnit*len(m.Topology[p.Unit]), p.PerHost), cmp.Or(p.PerHost, hosts.MaxRanks), cmp.Or(h.MaxSlots, hosts.MaxRanks))
	case slots == hosts.PerCPU && p.countsCores():
		slots = max(min(m.CPUs, len(m.Topology[cpus.Core]))/max(p.CPUsPerRank, 1), 1)
	case slots == hosts.PerCPU:
		slots = max(m.CPUs/max(p.CPUsPerRank, 1), 1)
	}
	return slots
}

func (p Policy) countsCores() bool {
	if p.CPU != "" {
		return p.CPU == cpus.Core
	}
	return (p.Unit != "" || p.CPUsPerRank > 0) && p.Unit != cpus.HWThread && p.BindTo != cpus.HWThread
}

// Place returns the ranks of a job, in order.
func (p Policy) Place(programs []Program, machines Machines) (ranks []Rank, err error) {
	for _, a := range p.attempts() {
		m := &mapper{Policy: p, attempt: a, machines: machines, binders: map[*Machine]*binder{}, used: map[string]int{}}
		err = m.placeAll(programs)
		if _, retry := errors.AsType[BindingError](err); !retry {
			return m.ranks, err
		}
	}
	return nil, err
}

// mapper is one attempt to place a job.
type mapper struct {
	Policy
	attempt  attempt
	machines Machines

	binders map[*Machine]*binder
	used    map[string]int // slots, by hosts.Host.Key
	ranks   []Rank
}

func (m *mapper) placeAll(programs []Program) error {
	for i, program := range programs {
		place := m.placeByPolicy
		if m.Table != nil {
			place = m.placeByTable
		}
		if err := place(i, program); err != nil {
			return err
		}
	}
	return nil
}

func (m *mapper) binder(h hosts.Host) (*binder, error) {
	machine := m.machines(h)
	if m.binders[machine] == nil {
		b, err := newBinder(&m.Policy, m.attempt, machine)
		if err != nil {
			return nil, BindingError{fmt.Errorf("cannot place ranks on %s: %w", h.Name, err)}
		}
		m.binders[machine] = b
	}
	return m.binders[machine], nil
}

func (m *mapper) placeByTable(index int, program Program) error {
	entries := m.Table[len(m.ranks):]
	if program.Ranks > len(entries) || len(entries) == 0 {
		return fmt.Errorf("%s places only %d ranks: lower -n, or add to it", cmp.Or(m.File, "the sequence of hosts"), len(m.Table))
	}
	for _, e := range entries[:cmp.Or(program.Ranks, len(entries))] {
		b, err := m.binder(e.Host)
		if err != nil {
			return err
		}
		binding, ok := cpus.Set(nil), true
		if e.slots != nil {
			binding, err = b.bindEntry(e)
		} else if m.By == Sequence {
			binding, ok = b.bind(nil)
		}
		if err != nil {
			return BindingError{fmt.Errorf("%s: cannot bind rank %d on %s: %w", e.origin, len(m.ranks), e.Host.Name, err)}
		}
		if !ok {
			return m.tooFewCPUs(len(m.ranks), len(m.Table), []hosts.Host{e.Host})
		}
		m.ranks = append(m.ranks, Rank{index, e.Host, binding})
	}
	return nil
}

func (m *mapper) placeByPolicy(index int, program Program) error {
	pool := program.Hosts
	if m.NoLocal {
		pool = slices.DeleteFunc(slices.Clone(pool), hosts.Host.IsHere)
	}
	if len(pool) == 0 {
		return errors.New("no host is left once this one is taken out: add hosts, or leave out --nolocal")
	}
	l := layout{mapper: m, program: index}
	free := 0
	for _, h := range pool {
		if h.Slots == 0 {
			continue
		}
		b, err := m.binder(h)
		if err != nil {
			return err
		}
		n := &node{index: len(l.nodes), host: h, binder: b, slots: m.Slots(h, m.machines(h)), onUnit: make([]int, len(b.units))}
		l.nodes = append(l.nodes, n)
		free += max(n.slots-m.used[h.Key()], 0)
	}
	l.want = program.Ranks
	if l.want == 0 && m.CPUList != nil && !m.IsCounted() {
		l.want = max(len(m.CPUList)/max(m.CPUsPerRank, 1), 1)
	}
	l.want = cmp.Or(l.want, free)
	if err := m.checkSlots(l.want, free, pool); err != nil {
		return err
	}
	l.fillSlots()
	if l.want > free {
		l.oversubscribe()
	}
	switch {
	case l.isDone():
		m.ranks = append(m.ranks, l.rank()...)
		return nil
	case l.outOfCPUs:
		return m.tooFewCPUs(len(l.processes), l.want, pool)
	}
	return fmt.Errorf("%d ranks do not fit on %s: lower -n, or raise slots=0 or max_slots in the host list", l.want, hosts.ShortList(pool))
}

func (m *mapper) checkSlots(want, free int, pool []hosts.Host) error {
	switch {
	case len(m.ranks)+want > hosts.MaxRanks:
		return fmt.Errorf("a job may have at most %d ranks", hosts.MaxRanks)
	case want == 0:
		return fmt.Errorf("no slot is free on %s: give -n, or more slots", hosts.ShortList(pool))
	case want > free && m.PerHost > 0:
		return fmt.Errorf("%d ranks do not fit on %s at %d to a host: lower -n, or add hosts", want, hosts.ShortList(pool), m.PerHost)
	case want > free && m.PerUnit > 0:
		return fmt.Errorf("%d ranks do not fit on %s at %d to a %s: lower -n, or add hosts", want, hosts.ShortList(pool), m.PerUnit, m.Unit)
	case want > free && m.Strict:
		return fmt.Errorf("%d ranks do not fit in the %d free slots of %s: lower -n, add hosts, or allow oversubscription", want, free, hosts.ShortList(pool))
	}
	return nil
}

func (m *mapper) tooFewCPUs(bound, want int, pool []hosts.Host) error {
	need := "a CPU"
	if m.CPUsPerRank > 1 {
		need = fmt.Sprintf("%d CPUs", m.CPUsPerRank)
		if unit := m.unit(); unit != "" {
			need += " of one " + string(unit)
		}
	}
	has := fmt.Sprintf("%s has %d CPUs for this job", pool[0].Name, len(m.machines(pool[0]).Topology.All()))
	if bound == 0 {
		return BindingError{fmt.Errorf("cannot bind a rank to %s (%s): lower PE=N, or map by a larger unit", need, has)}
	}
	return BindingError{fmt.Errorf("cannot bind each of %d ranks to %s, since there is room for %d on %s (%s): "+
		"lower -n, add hosts, or let ranks share CPUs with --bind-to :overload-allowed", want, need, bound, hosts.ShortList(pool), has)}
}
