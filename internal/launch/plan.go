package launch

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gomca/gomca/internal/cpus"
	"github.com/gomca/gomca/internal/launch/hosts"
	"github.com/gomca/gomca/internal/launch/mapping"
	"github.com/gomca/gomca/internal/ranges"
	"github.com/gomca/gomca/internal/runtime/pmi"
)

// site is a host as the head knows it. All names of the head's own host share one.
type site struct {
	limits  string // a note on those that are tight
	host    hosts.Host
	here    bool
	machine mapping.Machine
	ranks   []assigned
}

// plan says where each rank of a job runs.
type plan struct {
	job      *Job
	sites    map[string]*site // by hosts.Host.Key
	here     *site
	used     []*site // in order of their first rank
	ranks    []placed
	universe int
}

type placed struct {
	site *site
	app  int
}

func newPlan(job *Job) *plan {
	here := &site{host: hosts.Here(), here: true, machine: mapping.Machine{CPUs: cpus.Available()}}
	if job.Mapping.NeedsTopology() {
		here.machine = mapping.ThisMachine()
	}
	return &plan{job: job, sites: map[string]*site{}, here: here}
}

func (p *plan) pool(app App) []hosts.Host {
	if app.Hosts == nil {
		return []hosts.Host{p.here.host}
	}
	return app.Hosts
}

func (p *plan) site(h hosts.Host) *site {
	s := p.sites[h.Key()]
	if s == nil {
		s = p.here
		if !h.IsHere() || p.job.Remote.EvenHere {
			s = &site{host: h, machine: p.here.machine}
		}
		p.sites[h.Key()] = s
	}
	return s
}

// unsized returns the other hosts that must describe themselves before placing.
// Until they have, each is taken to be like this one.
func (p *plan) unsized() []*site {
	policy := p.job.Mapping
	var sites []*site
	for _, h := range p.hosts() {
		counts := h.Slots == hosts.PerCPU && !policy.IsCounted() && policy.Table == nil
		if (counts || policy.NeedsTopology() && h.Slots != 0) && !p.site(h).here {
			sites = append(sites, p.site(h))
		}
	}
	return sites
}

// hosts returns each host that the job may use, once.
func (p *plan) hosts() []hosts.Host {
	var all []hosts.Host
	seen := map[string]bool{}
	for _, app := range p.job.Apps {
		for _, h := range p.pool(app) {
			if !seen[h.Key()] {
				seen[h.Key()] = true
				all = append(all, h)
			}
		}
	}
	return all
}

func (p *plan) slots(h hosts.Host) int { return p.job.Mapping.Slots(h, &p.site(h).machine) }

func (p *plan) place() error {
	var programs []mapping.Program
	for _, app := range p.job.Apps {
		if len(app.Argv) == 0 || app.Ranks < 0 {
			return errors.New("each part of a job needs a program, and a number of ranks that is not negative")
		}
		programs = append(programs, mapping.Program{Ranks: app.Ranks, Hosts: p.pool(app)})
	}
	ranks, err := p.job.Mapping.Place(programs, func(h hosts.Host) *mapping.Machine { return &p.site(h).machine })
	if err != nil {
		return err
	}
	for number, r := range ranks {
		s := p.site(r.Host)
		if len(s.ranks) == 0 {
			p.used = append(p.used, s)
		}
		s.ranks = append(s.ranks, assigned{Rank: number, Program: r.Program, CPUs: r.CPUs})
		p.ranks = append(p.ranks, placed{s, r.Program})
	}
	for _, h := range p.hosts() {
		p.universe += p.slots(h)
	}
	if p.job.Stdin != nil && p.job.StdinRank >= len(p.ranks) {
		return fmt.Errorf("standard input cannot go to rank %d, since the last rank is %d: change --stdin", p.job.StdinRank, len(p.ranks)-1)
	}
	return nil
}

// forwardedVariables begin the entries of the environment that reach other hosts unasked.
var forwardedVariables = []string{"OMPI_", "GOMCA_", "SHMEM_", "SMA_", "UCX_", "FI_", "GOMAXPROCS=", "OMP_NUM_THREADS="}

// work returns what is common to the work of all hosts.
func (p *plan) work(id string) work {
	job := p.job
	w := work{
		PMI:       pmi.Job{ID: id, Universe: max(p.universe, len(p.ranks))},
		ABI:       job.ABI,
		StdinRank: -1,
		Shares:    job.Mapping.Shares(), ReportBindings: job.ReportBindings,
	}
	if job.Stdin != nil {
		w.StdinRank = job.StdinRank
	}
	w.PMI.Hosts = make([]int, len(p.ranks))
	for number, s := range p.used {
		for _, r := range s.ranks {
			w.PMI.Hosts[r.Rank] = number
		}
	}
	w.Env = slices.DeleteFunc(slices.Clone(job.Env), func(entry string) bool {
		return !slices.ContainsFunc(forwardedVariables, func(prefix string) bool { return strings.HasPrefix(entry, prefix) })
	})
	w.Env = append(w.Env, job.Exports...)
	cwd, _ := os.Getwd() // if it is gone, ranks start where their agent did
	for _, app := range job.Apps {
		dir := app.Dir
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(cwd, dir)
		}
		w.Programs = append(w.Programs, program{Argv: app.Argv, Env: app.Env, Path: app.Path, Dir: dir, DirChosen: app.Dir != ""})
	}
	return w
}

// String is the map, with a line for each program on each host.
func (p *plan) String() string {
	var text strings.Builder
	for _, s := range p.used {
		byApp := make([][]int, len(p.job.Apps))
		for _, r := range s.ranks {
			byApp[r.Program] = append(byApp[r.Program], r.Rank)
		}
		for app, ranks := range byApp {
			if len(ranks) > 0 {
				fmt.Fprintf(&text, "%s: ranks %s: %s\n", s.host.Name, ranges.Format(ranks), shellLine(p.job.Apps[app].Argv))
			}
		}
	}
	return text.String()
}

// display returns what the job has asked to see of its hosts and its map.
func (p *plan) display() string {
	var text strings.Builder
	if p.job.DisplayHosts {
		for _, h := range p.hosts() {
			fmt.Fprintf(&text, "%s: slots=%d max_slots=%d\n", h.Name, p.slots(h), h.MaxSlots)
		}
	}
	if p.job.DisplayMap {
		text.WriteString(p.String())
	}
	return text.String()
}
