package plm

import "github.com/gomca/gomca/params"

// The parameters of placement.
var (
	Oversubscribe = params.Bool("rmaps_base_oversubscribe", true,
		"Run a job that has more ranks than slots.",
		params.Level(2))
	NoOversubscribe = params.Bool("rmaps_base_no_oversubscribe", false,
		"Refuse a job that has more ranks than slots.",
		params.Level(9))
	Mapping = params.String("rmaps_base_mapping_policy", "",
		"The default of mcarun --map-by. Empty means by slot, and within a host by the unit that ranks are bound to.",
		params.Level(2), params.Synonym("rmaps_default_mapping_policy"))
	Ranking = params.String("rmaps_base_ranking_policy", "",
		"The default of mcarun --rank-by. Empty means the order that suits the mapping.",
		params.Level(3), params.Synonym("rmaps_default_ranking_policy"))
	Binding = params.String("hwloc_base_binding_policy", "",
		"The default of mcarun --bind-to. Empty means the unit that ranks are mapped by, or else share.",
		params.Level(2), params.Synonym("hwloc_default_binding_policy"))
	CPUsPerRank = params.Int("rmaps_base_cpus_per_rank", 0,
		"The default of mcarun --cpus-per-rank; 0 means none.",
		params.Level(9), params.Range(0, 1<<20), params.Synonym("rmaps_base_cpus_per_proc"))
	CPUList = params.String("hwloc_base_cpu_list", "",
		"The default of mcarun --cpu-list.",
		params.Level(3), params.Synonym("hwloc_default_cpu_list"), params.Synonym("hwloc_base_cpu_set"), params.Synonym("hwloc_base_slot_list"))
	HWThreads = params.Bool("hwloc_base_use_hwthreads_as_cpus", false,
		"Count hardware threads, and not cores, in PE=N, in lists of CPUs and in rankfiles.",
		params.Level(3), params.Synonym("hwloc_default_use_hwthread_cpus"))
	NoLocal = params.Bool("rmaps_base_no_schedule_local", false,
		"Put no rank on mcarun's own host.",
		params.Level(9))
	Rankfile = params.Path("rmaps_rank_file_path", "",
		"The default of mcarun --rankfile.",
		params.Level(9), params.Synonym("orte_rankfile"))
	ReportBindings = params.Bool("hwloc_base_report_bindings", false,
		"Print each rank's CPUs, as mcarun --report-bindings does.",
		params.Level(9))
	DisplayMap = params.Bool("rmaps_base_display_map", false,
		"Print each host's ranks, as mcarun --display-map does.",
		params.Level(9))
	TopologyFile = params.Path("hwloc_use_topo_file", "",
		"The XML file from hwloc's lstopo that mcarun --dry-run and mcainfo --explain take every host to be like. A real run asks the hosts.",
		params.Level(3), params.Synonym("hwloc_base_topo_file"), params.Synonym("hwloc_base_use_topo_file"))
)
