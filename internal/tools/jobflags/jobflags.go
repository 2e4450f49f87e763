// Package jobflags turns mpirun's flags and parameters for hosts and placement into a
// job. Both mcarun and mcainfo --explain use it, so that they refuse the same things.
package jobflags

import (
	"cmp"
	"fmt"
	"os"
	"time"

	"github.com/spf13/pflag"

	"github.com/gomca/gomca/internal/cpus"
	"github.com/gomca/gomca/internal/launch"
	"github.com/gomca/gomca/internal/launch/hosts"
	"github.com/gomca/gomca/internal/runtime/builtin/plm"
	"github.com/gomca/gomca/internal/textfile"
	"github.com/gomca/gomca/internal/tools/cli"
	"github.com/gomca/gomca/params"
)

// Program is the flags that belong to one program of a job.
type Program struct {
	Ranks    int
	Hosts    []string // the operand of each --host
	Hostfile string
	Origin   string // the file and line that it is from, if any
}

// Declare adds the flags to fs.
func (p *Program) Declare(fs *pflag.FlagSet) {
	fs.FuncP("np", "n", "start `N` ranks (default, or 0: one for each slot)", func(text string) (err error) {
		p.Ranks, err = hosts.ParseCount("it", text, 0, hosts.MaxRanks)
		return err
	})
	fs.StringArrayVarP(&p.Hosts, "host", "H", p.Hosts, "run on `HOSTS`, such as a,b:4 (one slot each, or as many as follow the colon)")
	cli.Alias(fs, "host", "hosts", "hostlist", "machine", "machines", "machinelist")
	fs.StringVar(&p.Hostfile, "hostfile", p.Hostfile, "run on the hosts listed in `FILE`")
	cli.Alias(fs, "hostfile", "machinefile", "default-hostfile", "f")
}

// NamesHosts reports whether the program has hosts of its own.
func (p Program) NamesHosts() bool { return p.Hosts != nil || p.Hostfile != "" }

// locate adds the program's origin to an error, which may be nil.
func (p Program) locate(err error) error {
	if err == nil || p.Origin == "" {
		return err
	}
	return fmt.Errorf("%s: %w", p.Origin, err)
}

// Apply completes a job, which has an App for each of programs, with its hosts,
// its placement and the way to other hosts. prefix is where gomca is on those, or "".
func Apply(job *launch.Job, values params.Values, programs []Program, placement Placement, prefix string) (err error) {
	job.ReportBindings = job.ReportBindings || plm.ReportBindings.Get(values)
	job.DisplayMap = job.DisplayMap || plm.DisplayMap.Get(values)
	job.Mapping, err = placement.Policy(values)
	if err != nil {
		return err
	}
	site, err := findSite(values)
	if err != nil {
		return err
	}
	if err := site.setHosts(job, programs); err != nil {
		return err
	}
	job.Remote, err = site.remote(prefix)
	return err
}

// DryRun places a job on hosts that are like this one, or like hwloc_use_topo_file.
func DryRun(job launch.Job, values params.Values) (launch.Preview, error) {
	const maxSize = 64 << 20
	path := plm.TopologyFile.Get(values)
	if path == "" {
		return launch.DryRun(job, nil)
	}
	text, err := textfile.Read(path, "topology file", maxSize)
	if err != nil {
		return launch.Preview{}, err
	}
	topology, err := cpus.ParseXML(text)
	if err != nil {
		return launch.Preview{}, fmt.Errorf("%s: %w. Make the file with lstopo, of hwloc 2 or later", path, err)
	}
	return launch.DryRun(job, topology)
}

// TimeLimit returns what the operand of --timeout, or else MPIEXEC_TIMEOUT, says, or 0.
func TimeLimit(operand string) (time.Duration, error) {
	origin, text := "--timeout ", operand
	if text == "" {
		origin, text = "MPIEXEC_TIMEOUT=", os.Getenv("MPIEXEC_TIMEOUT")
	}
	limit := params.Duration("timeout", 0, "", params.Range(0, 10000*24*time.Hour))
	if err := limit.Spec().Check(cmp.Or(text, "0")); err != nil {
		return 0, fmt.Errorf("%s%s: %w", origin, text, err)
	}
	return limit.Get(params.Of("timeout", text).Scope("")), nil
}

// badValue names a parameter, its value and its origin beside what is wrong with it.
func badValue(values params.Values, d params.Decl, err error) error {
	e := values.Settings().Lookup(d.Spec())[0]
	return fmt.Errorf("bad value %q for %s (%s): %w", e.Value, e.Name, e.Origin, err)
}
