package jobflags

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/gomca/gomca/internal/launch"
	"github.com/gomca/gomca/internal/launch/hosts"
	"github.com/gomca/gomca/internal/launch/mapping"
	"github.com/gomca/gomca/internal/runtime/builtin/plm"
	"github.com/gomca/gomca/params"
)

// site is where mcarun finds itself.
type site struct {
	values     params.Values
	scheduler  *hosts.Scheduler // whose job this is, or nil
	allocation []hosts.Host     // nil if there is none, or ras excludes it
}

func findSite(values params.Values) (site, error) {
	s := site{values: values}
	if err := CheckParameters(values); err != nil {
		return s, err
	}
	for _, scheduler := range hosts.Schedulers {
		if !scheduler.InJob() {
			continue
		}
		s.scheduler = cmp.Or(s.scheduler, scheduler)
		if plm.Allocator.Get(values).Allows(scheduler.Names...) {
			var err error
			s.scheduler = scheduler
			s.allocation, err = scheduler.Allocation()
			return s, err
		}
	}
	return s, nil
}

// setHosts gives each program its hosts and its number of ranks.
func (s site) setHosts(job *launch.Job, programs []Program) (err error) {
	policy := &job.Mapping
	first := programs[0]
	if policy.By == mapping.Sequence {
		return s.setSequence(job, programs)
	}
	for i, p := range programs {
		app := &job.Apps[i]
		app.Ranks = p.Ranks
		switch {
		case p.Ranks == 0 && len(programs) > 1 && !p.NamesHosts():
			return p.locate(fmt.Errorf("%s needs -n, since the job has several programs", app.Argv[0]))
		case i > 0 && !p.NamesHosts():
			app.Hosts = job.Apps[0].Hosts
		default:
			app.Hosts, err = s.pool(p.Hosts, cmp.Or(p.Hostfile, first.Hostfile))
			if err != nil {
				return p.locate(err)
			}
		}
	}
	if policy.By != mapping.Rankfile {
		return nil
	}
	var pool []hosts.Host
	for _, app := range job.Apps {
		pool = append(pool, app.Hosts...)
	}
	policy.Table, err = mapping.ReadRankfile(policy.File, distinct(pool))
	if pool == nil {
		useTableHosts(job)
	}
	return err
}

func distinct(all []hosts.Host) []hosts.Host {
	seen := map[string]bool{}
	return slices.DeleteFunc(all, func(h hosts.Host) bool {
		repeated := seen[h.Key()]
		seen[h.Key()] = true
		return repeated
	})
}

// useTableHosts makes the hosts that a job's table names its pool.
func useTableHosts(job *launch.Job) {
	var pool []hosts.Host
	for _, entry := range job.Mapping.Table {
		pool = append(pool, entry.Host)
	}
	pool = distinct(pool)
	for i := range job.Apps {
		job.Apps[i].Hosts = pool
	}
}

// setSequence gives each rank the next host that is mentioned. A program without
// hosts of its own goes on where the one before it has stopped.
func (s site) setSequence(job *launch.Job, programs []Program) (err error) {
	var rest []hosts.Host
	for i, p := range programs {
		app := &job.Apps[i]
		if i == 0 || p.NamesHosts() && job.Mapping.File == "" {
			rest, err = s.sequence(job.Mapping, p)
			if err != nil {
				return p.locate(err)
			}
		}
		app.Ranks = cmp.Or(p.Ranks, len(rest))
		if app.Ranks > len(rest) || app.Ranks == 0 {
			return fmt.Errorf("mapping by seq has %d hosts left for %s, and takes one for each rank: lower -n, or list more", len(rest), app.Argv[0])
		}
		for _, h := range rest[:app.Ranks] {
			job.Mapping.Table = append(job.Mapping.Table, mapping.Entry{Host: h})
		}
		rest = rest[app.Ranks:]
	}
	useTableHosts(job)
	return nil
}

func (s site) sequence(policy mapping.Policy, p Program) (sequence []hosts.Host, err error) {
	switch file := cmp.Or(policy.File, p.Hostfile, s.defaultHostfile()); {
	case p.Hosts != nil && policy.File == "":
		sequence, err = parseHosts(p.Hosts, s.allocation, hosts.ParseSequence)
	case file != "":
		sequence, err = hosts.ReadSequence(file)
	default:
		err = errors.New("mapping by seq needs a list of hosts: give --hostfile, --host or seq:FILE=PATH")
	}
	if err == nil && s.allocation != nil {
		sequence, err = hosts.Narrow(s.allocation, sequence)
		err = s.outsideAllocation("mapping by seq", err)
	}
	if policy.NoLocal {
		sequence = slices.DeleteFunc(sequence, hosts.Host.IsHere)
	}
	return sequence, err
}

// pool returns the hosts that a program may run on, or nil for this one.
// Each of an allocation, a hostfile and --host narrows the one before.
func (s site) pool(lists []string, file string) ([]hosts.Host, error) {
	pool := s.allocation
	file = cmp.Or(file, s.defaultHostfile())
	if file != "" {
		listed, err := s.readHostfile(file)
		if err != nil {
			return nil, err
		}
		pool, err = narrow(pool, listed)
		if err != nil {
			return nil, s.outsideAllocation(file, err)
		}
	}
	if lists == nil {
		return pool, nil
	}
	named, err := parseHosts(lists, pool, hosts.ParseList)
	if err != nil {
		return nil, err
	}
	pool, err = narrow(pool, named)
	if err != nil && file != "" {
		return nil, fmt.Errorf("--host: %w, the hosts of %s", err, file)
	}
	return pool, s.outsideAllocation("--host", err)
}

func narrow(pool, wanted []hosts.Host) ([]hosts.Host, error) {
	if pool == nil {
		return wanted, nil
	}
	return hosts.Narrow(pool, wanted)
}

func (s site) outsideAllocation(source string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w, the hosts of the %s allocation. If it is one of them by another name, add --mca ras none", source, err, s.scheduler.Title)
}

// parseHosts reads the operands of --host, in which +nX is a host of pool.
func parseHosts(lists []string, pool []hosts.Host, parse func(string) ([]hosts.Host, error)) (named []hosts.Host, err error) {
	entries := strings.Split(strings.Join(lists, ","), ",")
	for i := 0; i < len(entries) && err == nil; i++ {
		entries[i], err = hosts.Resolve(entries[i], pool)
	}
	if err == nil {
		named, err = parse(strings.Join(entries, ","))
	}
	if err != nil {
		return nil, fmt.Errorf("--host: %w", err)
	}
	return named, nil
}

func (s site) defaultHostfile() string {
	// Kubernetes' mpi-operator names its hostfile in the style of the MPI that it was told to expect.
	file := cmp.Or(plm.Hostfile.Get(s.values), os.Getenv("HYDRA_HOST_FILE"), os.Getenv("I_MPI_HYDRA_HOST_FILE"))
	if s.allocation != nil || file == "none" {
		return ""
	}
	return file
}

func (s site) readHostfile(path string) ([]hosts.Host, error) {
	listed, err := hosts.ReadFile(path)
	perHost, _ := strconv.Atoi(os.Getenv("I_MPI_PERHOST")) // which may also be a word that means "all"
	for i, h := range listed {
		if slots := cmp.Or(plm.DefaultSlots.Get(s.values), perHost); slots > 0 && h.Slots == hosts.PerCPU {
			listed[i].Slots = slots
		}
	}
	return listed, err
}
