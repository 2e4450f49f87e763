// Package plm declares the launcher's parameters, under their full names. It is
// apart from the launcher so that mcainfo and the ranks can know them cheaply.
package plm

import (
	"time"

	"github.com/gomca/gomca/params"
)

// The parameters. Read them with Settings.Scope("").
var (
	Launcher = params.Select("plm", "auto",
		"How mcarun may start its agents on other hosts. With auto, it uses the scheduler's own command if there is one, and otherwise plm_rsh_agent. Also: ssh or rsh, slurm, sge, lsf, ll, tm (which means ssh), and isolated for no other host.",
		params.Level(2))
	Allocator = params.Select("ras", "",
		"The schedulers whose allocation mcarun may use: slurm, pbs, gridengine, lsf, loadleveler and cobalt. With none, it uses none.",
		params.Level(3))
	NoQrsh = params.Bool("plm_rsh_disable_qrsh", false,
		"Use plm_rsh_agent under Grid Engine, and not qrsh.",
		params.Level(9), params.Synonym("plm_ssh_disable_qrsh"))
	SrunArgs = params.String("plm_slurm_args", "",
		"Options for the srun that starts an agent, quoted as for a shell.",
		params.Level(3))
	Shell = params.String("plm_rsh_agent", "ssh",
		"The command that runs a command on another host. Of several, separated by \" : \", the first that is installed is used.",
		params.Level(2), params.Synonym("plm_ssh_agent"), params.Synonym("orte_rsh_agent"))
	ShellArgs = params.String("plm_rsh_args", "",
		"Options for plm_rsh_agent, quoted as for a shell.",
		params.Level(2), params.Synonym("plm_ssh_args"))
	AtOnce = params.Int("plm_rsh_num_concurrent", 128,
		"How many agents may be starting at one time.",
		params.Level(5), params.Range(1, 65536), params.Synonym("plm_ssh_num_concurrent"))
	Agent = params.String("plm_launch_agent", "",
		"The command that is mcarun on other hosts, quoted as for a shell. Empty means the path that it has on this host.",
		params.Level(3), params.Synonym("orte_launch_agent"))
	LaunchTimeout = params.Duration("plm_launch_timeout", time.Minute,
		"How long another host may take to start its agent.",
		params.Level(3), params.Range(100*time.Millisecond, 24*time.Hour))
	LinkTimeout = params.Duration("plm_link_timeout", 30*time.Second,
		"How long mcarun and an agent may hear nothing from each other before the host counts as lost, and both ends stop their ranks.",
		params.Level(3), params.Range(100*time.Millisecond, 24*time.Hour))
	Grace = params.Duration("plm_term_grace", 25*time.Second,
		"How long ranks have to save their work and exit after mcarun gets SIGTERM, before they are killed. Keep it below the scheduler's own grace.",
		params.Level(2), params.Range(0, 24*time.Hour))
	Hostfile = params.Path("plm_default_hostfile", "",
		"The hostfile to read when mcarun is given none.",
		params.Level(2), params.Synonym("orte_default_hostfile"), params.Synonym("prte_default_hostfile"))
	DefaultSlots = params.Int("plm_default_slots", 0,
		"The slots of a host for which a hostfile gives none; 0 means one for each of its CPUs.",
		params.Level(3), params.Range(0, 1<<20), params.Synonym("orte_set_default_slots"), params.Synonym("prte_set_default_slots"))
	keepNames = params.Bool("plm_keep_fqdn_hostnames", true,
		"Accepted because Kubernetes' mpi-operator sets it. Host names are always kept whole.",
		params.Level(9), params.Synonym("orte_keep_fqdn_hostnames"), params.Synonym("prte_keep_fqdn_hostnames"))
	ABI = params.Enum("abi", "none", []string{"none", "mpich", "openmpi"},
		"The default of mcarun --abi: the MPI that the programs were built for, which gomca then stands in for. When not set, a program for Open MPI is refused.",
		params.Level(1))
	TagOutput = params.Bool("plm_tag_output", false,
		"Start each line with its rank, as mcarun --tag-output does.",
		params.Level(9), params.Synonym("orte_tag_output"))
)

// Specs describes the parameters, by full name.
func Specs() []params.Spec {
	return params.Specs(Launcher, Allocator, NoQrsh, SrunArgs, Shell, ShellArgs, AtOnce, Agent, LaunchTimeout, LinkTimeout, Grace,
		Hostfile, DefaultSlots, keepNames, ABI, TagOutput,
		Oversubscribe, NoOversubscribe, Mapping, Ranking, Binding, CPUsPerRank, CPUList, HWThreads, NoLocal, Rankfile,
		ReportBindings, DisplayMap, TopologyFile)
}
