package bench

import (
	"maps"
	"slices"
	"time"
)

// kernel says how a loop, which both sides know by its name, is run and shown.
type kernel struct {
	unit    unit
	sizes   []int // the default; nil if it takes no size
	maxSize int
	micros  []int  // the default times of a kernel that takes one in place of a size
	group   string // names the table of a kernel that is reported apart
	ranks   []int  // the default; nil if it takes two and no other number
	kills   bool   // a rank, so it needs --with-ft, and a contender that survives
	alone   bool   // it needs a job of its own
}

const (
	maxSize  = 1 << 30 // the twin counts in C ints
	maxRanks = 1024
	maxTime  = 200 * time.Millisecond

	apart    = "threads and start-up"
	waiting  = "waiting"
	files    = "files"
	windows  = "windows"
	programs = "programs that compute"

	// startKernel has no loop: the whole job is timed.
	startKernel = "start"
	// spawnKernel needs room for the ranks that it starts.
	spawnKernel = "spawn"
)

var (
	sweep = []int{0, 7, 50, 200, 900, 3e3, 7e3, 20e3, 50e3, 96e3, 300e3, 700e3, 1.5e6, 5e6, 12e6, 60e6, 256e6}
	steps = []int{8, 1e3, 40e3, 800e3, 16e6}

	fileBlocks = []int{48, 4800, 9.6e6}

	collectives = []string{
		"bcast", "reduce", "allreduce", "scan", "exscan", "gather", "gatherv", "scatter", "scatterv",
		"allgather", "allgatherv", "alltoall", "alltoallv", "alltoallw", "reducescatter", "reducescatterblock",
		"neighborallgather", "neighboralltoall",
	}
)

var kernels = func() map[string]kernel {
	table := map[string]kernel{
		"latency":   {unit: duration, sizes: sweep},
		"wildcard":  {unit: duration, sizes: steps},
		"strided":   {unit: duration, sizes: steps, maxSize: maxSize / 4},
		"stream":    {unit: bandwidth, sizes: sweep[1:]},
		"both":      {unit: bandwidth, sizes: sweep[1:]},
		"fresh":     {unit: bandwidth, sizes: sweep[2:]},
		"rate":      {unit: rate, sizes: []int{8}, maxSize: 4 << 20},
		"match":     {unit: duration, sizes: []int{8}, maxSize: 64 << 10},
		"threads":   {unit: duration, sizes: []int{8}, maxSize: 4 << 20, alone: true, group: apart},
		"barrier":   {unit: duration, ranks: []int{2, 8}},
		"heat":      {unit: duration, sizes: []int{80e3, 2e6}, ranks: []int{2, 8}, group: programs},
		"cg":        {unit: duration, sizes: []int{80e3, 2e6}, ranks: []int{2, 8}, group: programs},
		"sort":      {unit: duration, sizes: []int{80e3, 8e6}, ranks: []int{2, 8}, group: programs},
		"idle":      {unit: cpuShare, group: waiting},
		"wait":      {unit: duration, micros: []int{100, 3e3, 20e3}, group: waiting},
		"lost":      {unit: timeLost, micros: []int{500, 20e3}, group: waiting},
		"memory":    {unit: memory, sizes: []int{0, 1e3}, ranks: []int{8}, alone: true},
		spawnKernel: {unit: duration, ranks: []int{1}, alone: true, group: apart},
		startKernel: {unit: duration, ranks: []int{2}, alone: true, group: apart},

		"shrink": {unit: duration, ranks: []int{2, 4}, alone: true, kills: true, group: "recovery"},

		"put":        {unit: duration, sizes: steps, group: windows},
		"get":        {unit: duration, sizes: steps, group: windows},
		"accumulate": {unit: duration, sizes: steps, group: windows},
		"fence":      {unit: duration, sizes: []int{8}, group: windows},
		"fetchadd":   {unit: duration, group: windows},

		"partitioned": {unit: duration, sizes: []int{128, 16e3, 800e3, 16e6}},

		"filewrite": {unit: duration, sizes: fileBlocks, ranks: []int{2}, maxSize: 16e6, group: files},
		"fileread":  {unit: duration, sizes: fileBlocks, ranks: []int{2}, maxSize: 16e6, group: files},

		"shmem-put":      {unit: duration, sizes: steps, maxSize: 64e6},
		"shmem-get":      {unit: duration, sizes: steps, maxSize: 64e6},
		"shmem-rate":     {unit: rate, sizes: []int{8}, maxSize: 1e6},
		"shmem-fetchadd": {unit: duration},
		"shmem-cswap":    {unit: duration},
		"shmem-barrier":  {unit: duration, ranks: []int{2, 8}},
		"shmem-reduce":   {unit: duration, sizes: steps, ranks: []int{2, 8}, maxSize: 32e6},
	}
	for _, name := range collectives {
		table[name] = kernel{unit: duration, sizes: steps, ranks: []int{2, 8}}
	}
	return table
}()

var (
	eleven = []string{
		"latency-8", "latency-200", "latency-3kB", "rate-8", "stream-96kB", "stream-12MB", "fresh-1.5MB",
		"allreduce-8-n2", "allreduce-800kB-n2", "match-8", "allreduce-8-n7",
	}
	waits = []string{"wait", "lost", "idle"}
)

var suites = map[string][]string{
	"headline":    slices.Concat(eleven, []string{"threads-8", "start"}, waits, []string{"cg-80kB-n2", "cg-2MB-n2", "heat-2MB-n2", "sort-8MB-n2"}),
	"eleven":      eleven,
	"waits":       waits,
	"files":       {"filewrite", "fileread"},
	"sizes":       {"latency", "stream"},
	"patterns":    {"stream-unaligned", "stream-alloc", "fresh", "both", "wildcard"},
	"tcp":         {"tcp-latency-8", "tcp-rate-8", "tcp-stream-1MiB"},
	"tls":         {"tls-latency-8", "tls-rate-8", "tls-stream-1MiB"},
	"collectives": slices.Concat([]string{"barrier"}, collectives, []string{"strided"}),
	"shmem":       {"shmem-put", "shmem-get", "shmem-rate", "shmem-fetchadd", "shmem-cswap", "shmem-barrier", "shmem-reduce"},
	"survival":    append([]string{"shrink", spawnKernel}, prefixed("ft-", eleven)...),
	"programs":    {"heat", "cg", "sort"},
	"windows": {
		"put-8-win", "fetchadd-win", "accumulate-40kB-win", "get-300kB-win", "fence-8-win",
		"put-8", "fetchadd", "accumulate-40kB", "get-300kB", "fence-8",
	},
	"placement": {
		"handover-latency-8", "handover-rate-8", "handover-stream-96kB", "handover-fresh-1.5MB", "chain-latency-8",
		"relay-latency-8", "relay-rate-8", "relay-stream-96kB", "relay-stream-96kB-alloc", "relay-fresh-1.5MB", "relay-idle",
	},
	"scale": {
		"start-n2", "start-n8", "start-n64", "start-n256", "memory-0-n2", "memory-0-n8", "memory-0-n64", "memory-0-n256",
		"memory-1kB-n8", "memory-1kB-n64", "memory-1kB-n80",
	},
	"ucx": {
		"ucx-latency-8", "ucx-rate-8", "ucx-stream-1MiB", "ucx-shmem-put-8", "ucx-shmem-get-8", "ucx-shmem-fetchadd",
		"ucxtcp-latency-8", "ucxtcp-rate-8", "ucxtcp-stream-1MiB",
	},
	"ofi": {
		"ofi-latency-8", "ofi-rate-8", "ofi-stream-1MiB", "ofitcp-latency-8", "ofitcp-rate-8", "ofitcp-stream-1MiB",
		"btlofi-latency-8", "btlofi-rate-8", "btlofi-stream-1MiB",
	},
	"c": {"c-latency-8", "c-rate-8", "c-stream-96kB", "c-stream-12MB", "c-fresh-1.5MB", "c-allreduce-8-n2", "c-start"},
}

func prefixed(prefix string, names []string) (all []string) {
	for _, name := range names {
		all = append(all, prefix+name)
	}
	return all
}

// SuiteNames lists the suites.
func SuiteNames() []string { return slices.Sorted(maps.Keys(suites)) }

// targets are the ratios that the project aims at.
var targets = map[string]float64{
	"latency-8": 1.3, "latency-200": 1.5, "latency-3kB": 1.5, "rate-8": 2.5,
	"stream-96kB": 1.7, "stream-12MB": 1.7, "fresh-1.5MB": 1.7,
	"allreduce-8-n2": 2.5, "allreduce-800kB-n2": 1.5, "match-8": 2.5, "allreduce-8-n7": 2,
	"threads-8": 8, "start-n2": 8, "spawn-n1": 2, "memory-1kB-n64": 1,
	"wait-100us": 1, "wait-3ms": 1, "wait-20ms": 1, "lost-500us": 1, "lost-20ms": 1,
	"tcp-latency-8": 1.2, "tcp-rate-8": 10, "tcp-stream-1MiB": 1.2, "tls-latency-8": 1,
	"handover-latency-8": 0.97, "handover-rate-8": 0.97, "handover-stream-96kB": 0.97, "handover-fresh-1.5MB": 0.97,
	"shrink-n2": 2, "shrink-n4": 2,
	"chain-latency-8": 0.8, "shmem-put-8": 2, "shmem-fetchadd": 2,
	"ucx-stream-1MiB": 0.9, "ucxtcp-stream-1MiB": 0.9, "ofi-stream-1MiB": 0.9, "ofitcp-stream-1MiB": 0.9, "btlofi-stream-1MiB": 0.9,
}
