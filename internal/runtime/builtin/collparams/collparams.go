// Package collparams declares the parameters whose names begin with "coll_".
package collparams

import (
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

	barrier       = algorithm("barrier", basic.Dissemination)
	bcast         = algorithm("bcast", basic.Binomial, basic.ScatterAllgather)
	gather        = algorithm("gather", basic.Linear, basic.Binomial)
	scatter       = algorithm("scatter", basic.Linear, basic.Binomial)
	allgather     = algorithm("allgather", basic.Linear, basic.Bruck, basic.Ring)
	alltoall      = algorithm("alltoall", basic.Linear, basic.Bruck)
	reduce        = algorithm("reduce", basic.Binomial, basic.ScatterGather)
	allreduce     = algorithm("allreduce", basic.RecursiveDoubling, basic.ScatterAllgather)
	reduceScatter = algorithm("reduce_scatter", basic.Linear, basic.RecursiveDoubling)
	scan          = algorithm("scan", basic.Linear, basic.RecursiveDoubling)
)

func algorithm(collective string, choices ...string) *params.Param[string] {
	return params.Enum("coll_"+collective+"_algorithm", auto, slices.Insert(choices, 0, auto),
		"Algorithm of "+collective+". Any but auto runs over messages, among all ranks alike.", params.Level(5))
}

// Specs describes the parameters, under their full names.
func Specs() []params.Spec {
	return params.Specs(shared, fragmentSize, hierarchy, largeSize,
		barrier, bcast, gather, scatter, allgather, alltoall, reduce, allreduce, reduceScatter, scan)
}

// Read returns the values in force.
func Read(s params.Settings) Tuning {
	v := s.Scope("")
	t := Tuning{Shared: shared.Get(v), FragmentSize: fragmentSize.Get(v), Hierarchy: hierarchy.Get(v), LargeSize: largeSize.Get(v)}
	for kind, p := range algorithms {
		if name := p.Get(v); name != auto {
			t.Algorithms[kind] = name
		}
	}
	return t
}

// algorithms holds the parameter of each collective that has a choice.
var algorithms = map[coll.Kind]*params.Param[string]{
	coll.Barrier: barrier, coll.Bcast: bcast,
	coll.Gather: gather, coll.Gatherv: gather, coll.Scatter: scatter, coll.Scatterv: scatter,
	coll.Allgather: allgather, coll.Allgatherv: allgather, coll.Alltoall: alltoall,
	coll.Reduce: reduce, coll.Allreduce: allreduce,
	coll.ReduceScatterBlock: reduceScatter, coll.ReduceScatter: reduceScatter, coll.Scan: scan, coll.Exscan: scan,
}
