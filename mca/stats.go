package mca

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"
)

// StatKind says what a statistic's value means. The numbers are part of the plugin protocol.
type StatKind uint8

// The kinds of statistic.
const (
	StatCounter     StatKind = iota // a count that only grows
	StatGauge                       // a level that rises and falls
	StatNanoseconds                 // a time that only grows
)

// Statistic is a named number, as it stood when it was read.
type Statistic struct {
	Name, Help string
	Kind       StatKind
	Value      uint64
}

// Counter is a count that any goroutine may add to.
type Counter struct{ value atomic.Uint64 }

// Add is one locked instruction. What happens for each message is cheaper to count in
// a plain field, under the engine's lock, and to offer with [Stats.Func].
func (c *Counter) Add(n uint64) { c.value.Add(n) }

// Stats is where a component declares its statistics, under names local to itself. Programs
// read them as MPI_T's performance variables. Those of one name are summed. Any goroutine
// may use it, and the zero Stats keeps nothing.
type Stats struct {
	prefix string
	set    *statSet
}

type statSet struct {
	mu       sync.Mutex
	declared []declaredStat
	included []func() []Statistic
}

type declaredStat struct {
	Statistic
	read func() uint64
}

// NewStats returns an empty set, for the process that hosts components.
func NewStats() Stats { return Stats{set: new(statSet)} }

// Under returns the same set, in which new names begin with prefix and an underscore.
func (s Stats) Under(prefix string) Stats { return Stats{s.prefix + prefix + "_", s.set} }

// Counter declares a count.
func (s Stats) Counter(name, help string) *Counter {
	c := new(Counter)
	s.Func(name, help, StatCounter, c.value.Load)
	return c
}

// Gauge declares a level, as [Stats.Func] does.
func (s Stats) Gauge(name, help string, read func() uint64) { s.Func(name, help, StatGauge, read) }

// Func declares a statistic that is worked out only when somebody asks. Read is called
// with the engine locked, also after the module has closed, and must not block.
func (s Stats) Func(name, help string, kind StatKind, read func() uint64) {
	if s.set == nil {
		return
	}
	s.set.mu.Lock()
	defer s.set.mu.Unlock()
	s.set.declared = append(s.set.declared, declaredStat{Statistic{Name: s.prefix + name, Help: help, Kind: kind}, read})
}

// Include adds statistics that are kept elsewhere, such as in a plugin. Fetch is called
// with the engine unlocked, and may block.
func (s Stats) Include(fetch func() []Statistic) {
	if s.set == nil {
		return
	}
	s.set.mu.Lock()
	defer s.set.mu.Unlock()
	s.set.included = append(s.set.included, func() []Statistic {
		fetched := slices.Clone(fetch())
		for i := range fetched {
			fetched[i].Name = s.prefix + fetched[i].Name
		}
		return fetched
	})
}

// Read returns the whole set, by name. It takes the engine's lock itself.
func (s Stats) Read(engine sync.Locker) []Statistic {
	if s.set == nil {
		return nil
	}
	s.set.mu.Lock()
	declared, included := s.set.declared, s.set.included
	s.set.mu.Unlock()

	var all []Statistic
	engine.Lock()
	for _, d := range declared {
		d.Value = d.read()
		all = append(all, d.Statistic)
	}
	engine.Unlock()
	for _, fetch := range included {
		all = append(all, fetch()...)
	}
	return sumByName(all)
}

func sumByName(all []Statistic) (sums []Statistic) {
	slices.SortStableFunc(all, func(a, b Statistic) int { return cmp.Compare(a.Name, b.Name) })
	for _, s := range all {
		if last := len(sums) - 1; last >= 0 && sums[last].Name == s.Name {
			sums[last].Value += s.Value
		} else {
			sums = append(sums, s)
		}
	}
	return sums
}
