package hosts

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Scheduler is a batch system that tells a job its hosts.
type Scheduler struct {
	Title   string   // for messages
	Names   []string // in the parameters ras and plm: Open MPI's and Hydra's
	sources []source // the first whose variable is set counts

	// Shells returns the commands that run a command on another host of the job as
	// ssh does, best first. It is nil if none of them carries standard input.
	Shells func() [][]string
}

// source is a variable that tells an allocation, and the reader of its value.
type source struct {
	variable string
	read     func(value string) ([]Host, error)
}

// The schedulers that other code treats apart.
var (
	// Slurm's srun is no remote shell, and has a command line of its own.
	Slurm = &Scheduler{
		Title: "Slurm", Names: []string{"slurm"},
		sources: []source{{"SLURM_JOB_NODELIST", readSlurm}, {"SLURM_NODELIST", readSlurm}},
	}
	GridEngine = &Scheduler{
		Title: "Grid Engine", Names: []string{"gridengine", "sge"},
		sources: []source{{"PE_HOSTFILE", readGridEngine}},
		Shells: func() [][]string {
			return [][]string{{filepath.Join(os.Getenv("SGE_ROOT"), "bin", os.Getenv("ARC"), "qrsh"), "-inherit", "-V"}, {"qrsh", "-inherit", "-V"}}
		},
	}
)

// Schedulers lists them all. Slurm is first, since it can pose as PBS too.
var Schedulers = []*Scheduler{
	Slurm,
	{Title: "PBS", Names: []string{"pbs", "tm"}, sources: []source{{"PBS_NODEFILE", readNodeFile}}},
	GridEngine,
	{
		Title: "LSF", Names: []string{"lsf"},
		sources: []source{{"LSB_MCPU_HOSTS", parsePairs}, {"LSB_DJOB_HOSTFILE", readNodeFile}, {"LSB_HOSTS", ParseList}},
		Shells: func() [][]string {
			return [][]string{{filepath.Join(os.Getenv("LSF_BINDIR"), "blaunch")}, {"blaunch"}}
		},
	},
	{
		Title: "LoadLeveler", Names: []string{"loadleveler", "ll"},
		sources: []source{{"LOADL_HOSTFILE", readNodeFile}, {"LOADL_PROCESSOR_LIST", ParseList}},
		Shells:  func() [][]string { return [][]string{{"llspawn.stdio"}} },
	},
	{Title: "Cobalt", Names: []string{"cobalt"}, sources: []source{{"COBALT_NODEFILE", readNodeFile}}},
}

func (s source) isSet() bool { return os.Getenv(s.variable) != "" }

// InJob reports whether this process runs in one of the scheduler's jobs.
func (s *Scheduler) InJob() bool { return slices.ContainsFunc(s.sources, source.isSet) }

// Allocation returns the hosts of that job.
func (s *Scheduler) Allocation() ([]Host, error) {
	from := s.sources[slices.IndexFunc(s.sources, source.isSet)]
	all, err := from.read(os.Getenv(from.variable))
	if err == nil && len(all) == 0 {
		err = errors.New("it names no host")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the %s allocation in %s: %w", s.Title, from.variable, err)
	}
	return all, nil
}

func readSlurm(nodes string) ([]Host, error) {
	return ParseSlurm(nodes, cmp.Or(os.Getenv("SLURM_TASKS_PER_NODE"), os.Getenv("SLURM_JOB_CPUS_PER_NODE")))
}

// readNodeFile reads a file that names a host once for each of its slots.
func readNodeFile(path string) ([]Host, error) {
	all, err := ReadFile(path)
	for i, h := range all {
		if h.Slots == PerCPU {
			all[i].Slots = 1
		}
	}
	return all, err
}

// readGridEngine reads lines of host, slots, queue and processors. A host has one for each queue.
func readGridEngine(path string) ([]Host, error) {
	var all list
	err := EachLine(path, "node file", func(_ int, words []string) error {
		if len(words) < 2 {
			return errors.New(`a line is "host slots [queue [processors]]"`)
		}
		return all.addCounted(words[0], words[1])
	})
	return all.hosts, err
}

// parsePairs reads "host slots host slots ...".
func parsePairs(text string) ([]Host, error) {
	var all list
	for pair := range slices.Chunk(strings.Fields(text), 2) {
		if len(pair) < 2 {
			return nil, fmt.Errorf("no number of slots follows %.80q", pair[0])
		}
		if err := all.addCounted(pair[0], pair[1]); err != nil {
			return nil, err
		}
	}
	return all.hosts, nil
}

func (l *list) addCounted(name, slots string) error {
	h, _, err := parseEntry(name)
	if err != nil {
		return err
	}
	h.Slots, err = ParseCount("the number of slots", slots, 0, MaxRanks)
	if err != nil {
		return err
	}
	return l.add(h)
}
