package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mattn/go-shellwords"

	"github.com/gomca/gomca/internal/launch"
	"github.com/gomca/gomca/internal/runtime/builtin/plm"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/params"
)

// remote says how to reach other hosts. self is this executable.
func remote(values params.Values, self, prefix string) (r launch.Remote, err error) {
	launcher := plm.Launcher.Get(values)
	r = launch.Remote{
		Srun:    launcher == "slurm" || launcher == "auto" && allocation() != "",
		Release: mca.Version,
		AtOnce:  plm.AtOnce.Get(values),
		// mpi-operator starts the launcher without waiting for its workers' names or servers.
		Retry:        os.Getenv("K_MPI_JOB_ROLE") != "",
		StartTimeout: plm.LaunchTimeout.Get(values),
		LinkTimeout:  plm.LinkTimeout.Get(values),
	}
	if r.Agent, err = words(values.Name(plm.Agent), plm.Agent.Get(values)); err != nil {
		return r, err
	}
	if prefix != "" {
		r.Agent = []string{filepath.Join(prefix, "bin", "mcarun")}
	} else if len(r.Agent) == 0 {
		r.Agent = []string{self}
	}
	r.Agent = append(r.Agent, agentFlag)

	choices := strings.Split(plm.Shell.Get(values), " : ")
	for i, choice := range choices {
		if r.Shell, err = words(values.Name(plm.Shell), choice); err != nil || len(r.Shell) == 0 {
			return r, err
		}
		if i == len(choices)-1 || isInstalled(r.Shell[0]) {
			break
		}
	}
	extra, err := words(values.Name(plm.ShellArgs),
		cmp.Or(plm.ShellArgs.Get(values), os.Getenv("HYDRA_LAUNCH_EXTRA_ARGS"), os.Getenv("I_MPI_HYDRA_BOOTSTRAP_EXEC_EXTRA_ARGS")))
	r.Shell = slices.Concat(r.Shell, extra)
	if filepath.Base(r.Shell[0]) == "ssh" {
		r.Shell = append(r.Shell, "-T") // whatever ssh's config says: a terminal would alter the agent's bytes
	}
	return r, err
}

func isInstalled(command string) bool {
	_, err := exec.LookPath(command)
	return err == nil
}

// words splits a parameter's value as a shell would, and expands nothing.
func words(name, value string) ([]string, error) {
	parser := &shellwords.Parser{}
	split, err := parser.Parse(value)
	if err != nil || parser.Position >= 0 {
		return nil, fmt.Errorf("bad value %q for %s: close every quote, and put any of ; & | < > ( ) inside quotes", value, name)
	}
	return split, nil
}
