package main

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/gomca/gomca/internal/launch/hosts"
	"github.com/gomca/gomca/internal/runtime/builtin/plm"
	"github.com/gomca/gomca/params"
)

// hostPool returns the hosts that a program may run on, or nil for this one.
// Each of a Slurm allocation, a hostfile and --host narrows the one before.
func hostPool(values params.Values, lists []string, ownFile, firstFile string) (pool []hosts.Host, err error) {
	source := ""
	narrow := func(name string, wanted []hosts.Host) (err error) {
		if pool == nil {
			pool = wanted
		} else if pool, err = hosts.Narrow(pool, wanted); err != nil {
			return fmt.Errorf("%s: %w, the hosts of %s", name, err, source)
		}
		source = name
		return nil
	}
	file := cmp.Or(ownFile, firstFile)
	if nodes := allocation(); nodes != "" {
		source = "the Slurm allocation"
		if pool, err = hosts.ParseSlurm(nodes, cmp.Or(os.Getenv("SLURM_TASKS_PER_NODE"), os.Getenv("SLURM_JOB_CPUS_PER_NODE"))); err != nil {
			return nil, err
		}
	} else if file == "" {
		// Kubernetes' mpi-operator names its hostfile in the style of the MPI that it was told to expect.
		file = cmp.Or(plm.Hostfile.Get(values), os.Getenv("HYDRA_HOST_FILE"), os.Getenv("I_MPI_HYDRA_HOST_FILE"))
	}
	if file != "" {
		listed, err := readHostfile(values, file)
		if err == nil {
			err = narrow(file, listed)
		}
		if err != nil {
			return nil, err
		}
	}
	if lists != nil {
		named, err := hosts.ParseList(strings.Join(lists, ","))
		if err != nil {
			return nil, fmt.Errorf("--host: %w", err)
		}
		if err := narrow("--host", named); err != nil {
			return nil, err
		}
	}
	return pool, nil
}

// allocation returns the node list of the Slurm job that mcarun is in, if any.
func allocation() string { return os.Getenv("SLURM_JOB_NODELIST") }

func readHostfile(values params.Values, path string) ([]hosts.Host, error) {
	listed, err := hosts.ReadFile(path)
	perHost, _ := strconv.Atoi(os.Getenv("I_MPI_PERHOST")) // which may also be a word that means "all"
	for i, h := range listed {
		if slots := cmp.Or(plm.DefaultSlots.Get(values), perHost); slots > 0 && h.Slots == hosts.PerCPU {
			listed[i].Slots = slots
		}
	}
	return listed, err
}
