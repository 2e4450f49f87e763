package launch

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gomca/gomca/internal/cpus"
	"github.com/gomca/gomca/internal/launch/hosts"
	"github.com/gomca/gomca/internal/ranges"
	"github.com/gomca/gomca/internal/runtime/pmi"
)

// site is a host as the head knows it. All names of the head's own host share one.
type site struct {
	limits string // a note on those that are tight
	host   hosts.Host
	here   bool
	cpus   int
	ranks  []assigned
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
	return &plan{job: job, sites: map[string]*site{}, here: &site{host: hosts.Here(), here: true, cpus: cpus.Available()}}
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
		if s = p.here; !h.IsHere() {
			s = &site{host: h, cpus: p.here.cpus}
		}
		p.sites[h.Key()] = s
	}
	return s
}

// unsized returns the other hosts whose CPUs must be counted before placing.
// Until they are, each is taken to have as many as this one.
func (p *plan) unsized() []*site {
	var sites []*site
	for _, app := range p.job.Apps {
		for _, h := range app.Hosts {
			if h.Slots == hosts.PerCPU && p.job.Mapping.PerNode == 0 && !p.site(h).here {
				sites = append(sites, p.site(h))
			}
		}
	}
	return sites
}

func (p *plan) place() error {
	mapper := hosts.Mapper{Policy: p.job.Mapping, CPUs: func(h hosts.Host) int { return p.site(h).cpus }}
	counted := map[string]bool{}
	for i, app := range p.job.Apps {
		if len(app.Argv) == 0 || app.Ranks < 0 {
			return errors.New("each part of a job needs a program, and a number of ranks that is not negative")
		}
		where, err := mapper.Place(app.Ranks, p.pool(app))
		if err != nil {
			return err
		}
		for _, h := range where {
			s := p.site(h)
			if len(s.ranks) == 0 {
				p.used = append(p.used, s)
			}
			s.ranks = append(s.ranks, assigned{Rank: len(p.ranks), Program: i})
			p.ranks = append(p.ranks, placed{s, i})
		}
		for _, h := range p.pool(app) {
			if !counted[h.Key()] {
				counted[h.Key()] = true
				p.universe += mapper.Slots(h)
			}
		}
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
		BindTo:    job.BindTo, CPUsPerRank: job.Mapping.CPUsPerRank, ReportBindings: job.ReportBindings,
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
		w.Programs = append(w.Programs, program{Argv: app.Argv, Env: app.Env, Dir: dir, DirChosen: app.Dir != ""})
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

// DryRun writes where job's ranks would run, and the command that would reach
// each other host. It starts nothing and contacts nobody.
func DryRun(w io.Writer, job Job) error {
	p := newPlan(&job)
	if err := p.place(); err != nil {
		return err
	}
	text := []string{p.String()}
	for _, s := range p.used {
		if !s.here {
			text = append(text, fmt.Sprintf("# %s\n", shellLine(job.Remote.command(s.host))))
		}
	}
	if len(p.unsized()) > 0 {
		text = append(text, fmt.Sprintf("# Hosts without a number of slots are taken to have %d CPUs, like this one; a real run asks them.\n", p.here.cpus))
	}
	_, err := io.WriteString(w, strings.Join(text, ""))
	return err
}
