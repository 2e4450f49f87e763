package jobflags

import (
	"cmp"
	"os"
	"slices"

	"github.com/gomca/gomca/internal/runtime/builtin/plm"
	"github.com/gomca/gomca/params"
)

// hydraVariables are those of MPICH's launcher that mean what one of our parameters does.
var hydraVariables = []struct {
	variable string
	param    params.Decl
}{
	{"HYDRA_LAUNCHER", plm.Launcher}, {"HYDRA_BOOTSTRAP", plm.Launcher},
	{"HYDRA_LAUNCHER_EXEC", plm.Shell}, {"HYDRA_BOOTSTRAP_EXEC", plm.Shell},
	{"HYDRA_RMK", plm.Allocator},
	{"HYDRA_BINDING", plm.Binding}, {"HYDRA_MAPPING", plm.Mapping},
	{"HYDRA_IFACE", params.Spec{Name: "btl_tcp_if_include"}},
}

// Load is [params.Load], with Hydra's variables as the weakest source.
func Load(sources params.Sources) (params.Settings, error) {
	settings, err := params.Load(sources)
	for _, v := range hydraVariables {
		spec, value := v.param.Spec(), os.Getenv(v.variable)
		if value != "" && settings.Lookup(spec) == nil {
			origin := params.Origin{Source: params.SourceEnvironment}
			settings.Entries = append(slices.Clip(settings.Entries), params.Setting{Name: spec.Name, Value: value, Origin: origin})
		}
	}
	return settings, err
}

// hydraShellOptions returns the options for ssh that Hydra's variables give.
func hydraShellOptions() string {
	if slices.Contains([]string{os.Getenv("HYDRA_BOOTSTRAP"), os.Getenv("HYDRA_LAUNCHER"), os.Getenv("I_MPI_HYDRA_BOOTSTRAP")}, "slurm") {
		return "" // they are for srun, and Slurm sets them in every job
	}
	return cmp.Or(os.Getenv("HYDRA_LAUNCH_EXTRA_ARGS"), os.Getenv("HYDRA_LAUNCHER_EXTRA_ARGS"), os.Getenv("I_MPI_HYDRA_BOOTSTRAP_EXEC_EXTRA_ARGS"))
}
