// Package collparams declares the parameters whose names begin with "coll_".
package collparams

import (
	"slices"

	"github.com/gomca/gomca/params"
)

// The names of the algorithms.
const (
	Auto              = "auto"
	Linear            = "linear"
	Binomial          = "binomial"
	Bruck             = "bruck"
	Ring              = "ring"
	Dissemination     = "dissemination"
	RecursiveDoubling = "recursive_doubling"
	ScatterAllgather  = "scatter_allgather"
	ScatterGather     = "scatter_gather"
)

// Tuning is the value of every parameter. All ranks must have the same.
type Tuning struct {
	Shared       bool
	FragmentSize int
	Hierarchy    bool
	LargeSize    int

	Barrier, Bcast, Gather, Scatter, Allgather, Alltoall, Reduce, Allreduce, ReduceScatter, Scan string
}

// Forced reports whether any algorithm is not auto.
func (t *Tuning) Forced() bool {
	algorithms := []string{t.Barrier, t.Bcast, t.Gather, t.Scatter, t.Allgather, t.Alltoall, t.Reduce, t.Allreduce, t.ReduceScatter, t.Scan}
	return slices.ContainsFunc(algorithms, func(name string) bool { return name != Auto })
}

var (
	shared = params.Bool("coll_sm_enable", true,
		"Run collectives through shared flags and buffers among the ranks of a host that btl/sm joins.")
	fragmentSize = params.Size("coll_sm_fragment_size", 64<<10,
		"Size of the pieces in which a collective passes through shared memory. A rank can have four under way in each communicator.",
		params.Range(1<<10, 16<<20), params.Level(5))
	hierarchy = params.Bool("coll_hierarchy_enable", true,
		"Have one rank of each host speak for it in barriers, broadcasts, allgathers and reductions.")
	largeSize = params.Size("coll_large_size", 64<<10,
		"Size from which a collective over messages saves bandwidth rather than steps.",
		params.Range(0, 1<<40), params.Level(5))

	barrier       = algorithm("barrier", Dissemination)
	bcast         = algorithm("bcast", Binomial, ScatterAllgather)
	gather        = algorithm("gather", Linear, Binomial)
	scatter       = algorithm("scatter", Linear, Binomial)
	allgather     = algorithm("allgather", Linear, Bruck, Ring)
	alltoall      = algorithm("alltoall", Linear, Bruck)
	reduce        = algorithm("reduce", Binomial, ScatterGather)
	allreduce     = algorithm("allreduce", RecursiveDoubling, ScatterAllgather)
	reduceScatter = algorithm("reduce_scatter", Linear, RecursiveDoubling)
	scan          = algorithm("scan", Linear, RecursiveDoubling)
)

func algorithm(collective string, choices ...string) *params.Param[string] {
	return params.Enum("coll_"+collective+"_algorithm", Auto, slices.Insert(choices, 0, Auto),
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
	return Tuning{
		Shared: shared.Get(v), FragmentSize: fragmentSize.Get(v), Hierarchy: hierarchy.Get(v), LargeSize: largeSize.Get(v),
		Barrier: barrier.Get(v), Bcast: bcast.Get(v), Gather: gather.Get(v), Scatter: scatter.Get(v),
		Allgather: allgather.Get(v), Alltoall: alltoall.Get(v), Reduce: reduce.Get(v), Allreduce: allreduce.Get(v),
		ReduceScatter: reduceScatter.Get(v), Scan: scan.Get(v),
	}
}
