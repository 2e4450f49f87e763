// Package collparams declares the parameters whose names begin with "coll_".
package collparams

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gomca/gomca/components/coll/basic"
	"github.com/gomca/gomca/mca/coll"
	"github.com/gomca/gomca/params"
)

const auto = "auto"

// Tuning is the value of every parameter. All ranks must have the same.
type Tuning struct {
	Shared       bool
	FragmentSize int
	Hierarchy    bool
	LargeSize    int
	Algorithms   [coll.Kinds]string // empty for auto
	Rules        [coll.Kinds][]Rule
	Err          error // of a rule that cannot be read
}

// For returns what the parameters ask of one kind of call.
func (t *Tuning) For(kind coll.Kind) coll.Tuning {
	return coll.Tuning{Algorithm: t.Algorithms[kind], LargeSize: t.LargeSize, Hierarchy: t.Hierarchy}
}

var (
	shared = params.Bool("coll_sm_enable", true,
		"Run collectives through shared flags and buffers among the ranks of a host, unless a pml that uses btls is kept from btl/sm.")
	fragmentSize = params.Size("coll_sm_fragment_size", 64<<10,
		"Size of the pieces in which a collective passes through shared memory. A rank can have four under way in each communicator.",
		params.Range(1<<10, 16<<20), params.Level(5))
	hierarchy = params.Bool("coll_hierarchy_enable", true,
		"Have one rank of each host speak for it in barriers, broadcasts, allgathers and reductions.")
	largeSize = params.Size("coll_large_size", 64<<10,
		"Size from which a collective over messages saves bandwidth rather than steps.",
		params.Range(0, 1<<40), params.Level(5))
)

// family is the collectives that share a parameter for their algorithm, and one for rules.
type family struct {
	name      string
	kinds     []coll.Kind
	algorithm *params.Param[string]
	rules     *params.Param[[]string]
}

var families = []family{
	declare("barrier", []coll.Kind{coll.Barrier}, basic.Dissemination),
	declare("bcast", []coll.Kind{coll.Bcast}, basic.Binomial, basic.ScatterAllgather),
	declare("gather", []coll.Kind{coll.Gather, coll.Gatherv}, basic.Linear, basic.Binomial),
	declare("scatter", []coll.Kind{coll.Scatter, coll.Scatterv}, basic.Linear, basic.Binomial),
	declare("allgather", []coll.Kind{coll.Allgather, coll.Allgatherv}, basic.Linear, basic.Bruck, basic.Ring),
	declare("alltoall", []coll.Kind{coll.Alltoall}, basic.Linear, basic.Bruck),
	declare("reduce", []coll.Kind{coll.Reduce}, basic.Binomial, basic.ScatterGather),
	declare("allreduce", []coll.Kind{coll.Allreduce}, basic.RecursiveDoubling, basic.ScatterAllgather),
	declare("reduce_scatter", []coll.Kind{coll.ReduceScatterBlock, coll.ReduceScatter}, basic.Linear, basic.RecursiveDoubling),
	declare("scan", []coll.Kind{coll.Scan, coll.Exscan}, basic.Linear, basic.RecursiveDoubling),
}

func declare(name string, kinds []coll.Kind, choices ...string) family {
	return family{
		name: name, kinds: kinds,
		algorithm: params.Enum("coll_"+name+"_algorithm", auto, slices.Insert(choices, 0, auto),
			"Algorithm of "+name+". Any but auto runs over messages, among all ranks alike.", params.Level(5)),
		rules: params.List("coll_"+name+"_rules", nil,
			"Algorithms for some calls of "+name+", while coll_"+name+"_algorithm is auto. The first rule that holds counts, such as "+
				choices[0]+":ranks=8:hosts=2-.", params.Level(5)),
	}
}

// Collectives returns the names of those that have a choice of algorithm, as their parameters spell them.
func Collectives() (names []string) {
	for _, f := range families {
		names = append(names, f.name)
	}
	return names
}

// Algorithms returns the choices for one of Collectives, apart from auto.
func Algorithms(collective string) []string {
	return families[slices.Index(Collectives(), collective)].algorithm.Spec().Choices[1:]
}

// Specs describes the parameters, under their full names.
func Specs() []params.Spec {
	specs := params.Specs(shared, fragmentSize, hierarchy, largeSize)
	for _, f := range families {
		specs = append(specs, f.algorithm.Spec(), f.rules.Spec())
	}
	return specs
}

// Read returns the values in force.
func Read(s params.Settings) Tuning {
	v := s.Scope("")
	t := Tuning{Shared: shared.Get(v), FragmentSize: fragmentSize.Get(v), Hierarchy: hierarchy.Get(v), LargeSize: largeSize.Get(v)}
	for _, f := range families {
		rules, err := f.readRules(v)
		t.Err = errors.Join(t.Err, err)
		name := f.algorithm.Get(v)
		for _, kind := range f.kinds {
			if name != auto {
				t.Algorithms[kind] = name
			} else if !kind.Varies() {
				t.Rules[kind] = rules
			}
		}
	}
	return t
}

func (f family) readRules(v params.Values) (rules []Rule, err error) {
	for _, text := range f.rules.Get(v) {
		rule, err := parseRule(text, f.algorithm.Spec())
		if err != nil {
			return nil, fmt.Errorf("%s (%v) has the bad rule %q: %w", f.rules.Spec().Name, f.rules.Origin(v), text, err)
		}
		rules = append(rules, rule)
	}
	return rules, nil
}
