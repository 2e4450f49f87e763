package bench

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gomca/gomca/internal/runtime/builtin/collparams"
)

// threshold is a parameter that holds for every call, with the values to try in place of its default.
type threshold struct {
	values []string
	rows   []string // in which it counts, for a pair of ranks; a collective among them runs on each number of ranks
	spans  bool     // it counts only between hosts
}

var thresholds = map[string]threshold{
	"btl_sm_eager_limit":    {values: []string{"8k", "16k", "64k"}, rows: eagerRows},
	"btl_tcp_eager_limit":   {values: []string{"8k", "32k"}, rows: eagerRows, spans: true},
	"pml_ob1_single_copy":   {values: []string{"always", "never"}, rows: []string{"latency-96kB", "stream-96kB", "fresh-96kB", "both-700kB", "fresh-1.5MB", "stream-12MB", "alltoallv-800kB"}},
	"coll_sm_fragment_size": {values: []string{"16k", "32k", "128k", "256k"}, rows: []string{"bcast-40kB", "bcast-800kB", "allreduce-40kB", "allreduce-800kB", "allgather-800kB", "alltoall-800kB", "reduce-16MB"}},
}

var eagerRows = []string{"latency-12kB", "latency-24kB", "latency-50kB", "stream-12kB", "stream-24kB", "stream-50kB", "both-24kB", "fresh-50kB", "alltoallv-96kB", "allreduce-24kB"}

// family says how to measure the collectives that share one parameter of rules.
type family struct {
	kernels []string
	blocks  bool // the larger buffer has a block for each rank
	whole   bool // a rule counts all those blocks, and not one
}

var families = map[string]family{
	"barrier":        {kernels: []string{"barrier"}},
	"bcast":          {kernels: []string{"bcast"}},
	"reduce":         {kernels: []string{"reduce"}},
	"allreduce":      {kernels: []string{"allreduce"}},
	"scan":           {kernels: []string{"scan", "exscan"}},
	"gather":         {kernels: []string{"gather"}, blocks: true},
	"scatter":        {kernels: []string{"scatter"}, blocks: true},
	"allgather":      {kernels: []string{"allgather"}, blocks: true},
	"alltoall":       {kernels: []string{"alltoall"}, blocks: true},
	"reduce_scatter": {kernels: []string{"reducescatter", "reducescatterblock"}, blocks: true, whole: true},
}

var tunedSizes = []int{8, 64, 512, 4 << 10, 32 << 10, 256 << 10, 2 << 20}

// maxTunedBuffer keeps the largest blocks out of a job of many ranks.
const maxTunedBuffer = 32 << 20

// Tunables returns the names of the thresholds, and then of the collectives.
func Tunables() []string {
	return slices.Concat(slices.Sorted(maps.Keys(thresholds)), collparams.Collectives())
}

// ChooseTunables checks names. None stands for all, apart from those that mca sets.
func ChooseTunables(names []string, mca map[string]string) (chosen []string, err error) {
	for _, name := range names {
		if !slices.Contains(Tunables(), name) {
			return nil, fmt.Errorf("cannot tune %q: want some of %s", name, strings.Join(Tunables(), ", "))
		}
	}
	for _, name := range Tunables() {
		isSet := mca[name] != "" || mca["coll_"+name+"_algorithm"] != "" || mca[rulesParameter(name)] != ""
		switch named := slices.Contains(names, name); {
		case named && isSet:
			return nil, fmt.Errorf("cannot tune %s, which --mca sets", name)
		case named || len(names) == 0 && !isSet:
			chosen = append(chosen, name)
		}
	}
	return chosen, nil
}

func rulesParameter(collective string) string { return "coll_" + collective + "_rules" }

// point is one size of a collective, with the rows that measure it.
type point struct {
	bytes int // as a rule counts them
	rows  []Row
}

// points returns the rising sizes at which a family is measured. Each of sizes is a block's.
func (f family) points(ranks int, sizes []int) (points []point) {
	if kernels[f.kernels[0]].sizes == nil {
		return []point{{0, []Row{{Kernel: f.kernels[0], Ranks: ranks}}}}
	}
	const word = 8
	for _, size := range slices.Sorted(slices.Values(sizes)) {
		p := point{bytes: max(size/word, 1) * word}
		buffer := p.bytes
		if f.blocks {
			buffer *= ranks
		}
		if f.whole {
			p.bytes = buffer
		}
		if buffer > maxTunedBuffer || len(points) > 0 && points[len(points)-1].bytes == p.bytes {
			continue
		}
		for _, kernel := range f.kernels {
			p.rows = append(p.rows, Row{Kernel: kernel, Bytes: buffer, Ranks: ranks})
		}
		points = append(points, p)
	}
	return points
}
