package params

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// prtePrefix starts the variables that Open MPI 5's launcher reads.
const prtePrefix = "PRTE_MCA_"

// openMPIFiles returns the parameter files that Open MPI would read, strongest first.
func (l *loader) openMPIFiles() []string {
	var paths []string
	if home := l.env["HOME"]; home != "" {
		paths = append(paths, filepath.Join(home, ".openmpi", fileName), filepath.Join(home, ".prte", fileName))
	}
	var sites []string
	if l.BinDir != "" {
		sites = append(sites, l.SiteDir())
	}
	if prefix := l.env["OPAL_PREFIX"]; prefix != "" {
		sites = append(sites, filepath.Join(prefix, "etc"))
	}
	for _, dir := range slices.Compact(sites) {
		paths = append(paths, filepath.Join(dir, "openmpi-"+fileName), filepath.Join(dir, "prte-"+fileName))
	}
	return paths
}

// readOpenMPI adds a file that was written for Open MPI, which passes over what it
// cannot use. So a fault in it is a warning here.
func (l *loader) readOpenMPI(path string, source Source) {
	entries, files, faults := len(l.Entries), len(l.Files), len(l.faults)
	l.readUnnamed(path, source)
	for _, fault := range l.faults[faults:] {
		for line := range strings.SplitSeq(fault.Error(), "\n") {
			l.note("%s", line)
		}
	}
	l.faults = l.faults[:faults]
	if len(l.Files) > files {
		l.Files[files].OpenMPI = true
	}
	own := slices.DeleteFunc(l.Entries[entries:], func(e Setting) bool { return namesOpenMPIsPaths(e.Name) })
	l.Entries = l.Entries[:entries+len(own)]
}

// namesOpenMPIsPaths reports whether a parameter that we have too would, if set for Open MPI, lead to its files.
func namesOpenMPIsPaths(name string) bool {
	return matchesAny(key(name), "mca_*component_path", "mca_*param_files", "*_launch_agent")
}

// IsOpenMPIs reports whether a setting is from a file that was written for Open MPI.
func (s Settings) IsOpenMPIs(o Origin) bool {
	return slices.ContainsFunc(s.Files, func(f File) bool { return f.OpenMPI && f.Path == o.File })
}

// launcherSettings returns what PRTE_MCA_ variables set, unless Open MPI's own
// launcher has started this process and acted on them.
func (env environment) launcherSettings(variables []string) []Setting {
	var entries []Setting
	for _, variable := range variables {
		name, ok := strings.CutPrefix(variable, prtePrefix)
		_, twin := env[EnvPrefix+name]
		if ok && !twin && env["PRTE_LAUNCHED"] == "" && isName(name) && !namesOpenMPIsPaths(name) {
			entries = append(entries, Setting{name, env[variable], Origin{Source: SourceEnvironment}})
		}
	}
	return entries
}

// translation returns our own setting for one of Open MPI's ways to forbid copies by the kernel.
func translation(e Setting) (ours Setting, ok bool) {
	switch key(e.Name) {
	case "btl_vader_single_copy_mechanism", "btl_sm_single_copy_mechanism":
		ok = fold(e.Value) == "none"
	case "smsc":
		list, _ := parseSelection(e.Value) // a bad list forbids nothing
		ok = !list.Allows("cma")
	}
	return Setting{"pml_ob1_single_copy", "never", e.Origin}, ok
}

// translate puts each translation just below its original, unless that source sets it already.
func (l *loader) translate() {
	for i, e := range slices.Backward(l.Entries) {
		ours, ok := translation(e)
		setThere := func(other Setting) bool { return key(other.Name) == ours.Name && other.Origin == e.Origin }
		if ok && !slices.ContainsFunc(l.Entries, setThere) {
			l.Entries = slices.Insert(l.Entries, i+1, ours)
		}
	}
}

// harmless matches those of Open MPI's parameters that need no warning here: they steer
// parts that gomca does not have, or silence its messages. Those that
// could change a job's outcome, such as orte_abort_on_non_zero_status, are left out.
var harmless = []string{
	// Its daemons and their links, and what its mpirun tells ranks
	"oob", "oob_*", "routed", "routed_*", "rml_*", "grpcomm*", "odls*", "ess", "ess_*", "pmix", "pmix_*", "gds", "ptl*", "psec", "schizo*", "regx",
	"plm_*_no_tree_spawn", "plm_*_daemonize_*", "plm_base_verbose", "ras_base_verbose", "rmaps_base_verbose", "rmaps_base_inherit",
	"orte_*tmpdir_base", "prte_*tmpdir_base", "orte_*_session_dir", "orte_*_uri", "orte_*help_aggregate", "prte_*help_aggregate",
	"orte_allow_run_as_root", "orte_hetero_nodes", "prte_hetero_nodes", "prte_silence_shared_fs", "prte_if_*clude", "orte_launch", "orte_app_num",
	"orte_ess_*", "orte_num_nodes", "orte_bound_at_launch", "orte_precondition_transports", "shmem_runtime_query_hint",
	"prefixes", "num_procs", "initial_wdir", "cpu_type", "mpi_oversubscribe",
	// Its components, and their settings
	"btl_openib_*", "btl_usnic_*", "btl_uct_*", "btl_smcuda_*", "btl_vader_backing_directory", "btl_sm_backing_directory",
	"btl_vader_single_copy_mechanism", "btl_sm_single_copy_mechanism", "smsc", "smsc_*",
	"coll_hcoll_*", "coll_ucc_*", "coll_ml_*", "coll_fca_*", "mtl_psm*", "pml_ucx_tls", "pml_ucx_devices", "common_ucx_*",
	"io", "fs", "fs_*", "fbtl", "fcoll", "sharedfp", "op", "shmem", "memory", "patcher", "mpool", "rcache",
	"mpi_leave_pinned*", "mpi_param_check", "hwloc_base_mem_bind_failure_action",
	// Its messages
	"*_warn_*", "warn_on_*", "mca_*component_show_load_errors", "*_base_help_aggregate",
}

// isHarmless reports whether a setting that gomca does not know needs no warning.
func isHarmless(e Setting) bool {
	on, err := parseBool(e.Value)
	return matchesAny(key(e.Name), harmless...) || matchesAny(key(e.Name), "*cuda_support") && err == nil && !on
}

func matchesAny(name string, patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, name) // the patterns are sound
		return matched
	})
}
