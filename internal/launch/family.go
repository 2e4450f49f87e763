package launch

import (
	"fmt"
	"slices"
	"sync"

	"github.com/gomca/gomca/internal/launch/hosts"
	"github.com/gomca/gomca/internal/runtime/names"
	"github.com/gomca/gomca/mca/bootstrap"
)

// family is what a job shares with all that are spawned from it, whose heads run at once.
type family struct {
	deaths deaths

	names   names.Table
	placing sync.Mutex // held from a look at the free slots until they are taken

	mu      sync.Mutex
	spawned int            // jobs so far
	load    map[string]int // ranks that hold a slot, by hosts.Host.Key of their site
}

// nextJob returns the number of a new spawned job.
func (f *family) nextJob() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.spawned++
	return f.spawned
}

// count adds a plan's ranks to the load, or with a step of -1 takes them away.
func (f *family) count(p *plan, step int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.load == nil {
		f.load = map[string]int{}
	}
	for _, s := range p.used {
		f.load[s.host.Key()] += step * len(s.ranks)
	}
}

// vacancies returns the hosts of pool that have a free slot, each with only those.
func (f *family) vacancies(p *plan, pool []hosts.Host) (free []hosts.Host, slots int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, h := range pool {
		h.Slots = p.slots(h) - f.load[p.site(h).host.Key()]
		if h.Slots > 0 {
			free = append(free, h)
			slots += h.Slots
		}
	}
	return free, slots
}

// place places the job's ranks. Those of a spawned job go to free slots, if there are enough.
func (h *head) place() error {
	h.family.placing.Lock()
	defer h.family.placing.Unlock()
	if h.origin != nil {
		if err := h.preferVacancies(); err != nil {
			return err
		}
	}
	if err := h.plan.place(); err != nil {
		return err
	}
	h.family.count(h.plan, 1)
	h.counted = true
	return nil
}

func (h *head) preferVacancies() error {
	if h.job.Mapping.IsCounted() {
		return nil
	}
	wanted := 0
	for i := range h.job.Apps {
		app := &h.job.Apps[i]
		if i > 0 && !slices.Equal(h.origin.pools[i], h.origin.pools[i-1]) {
			wanted = 0
		}
		wanted += app.Ranks
		free, slots := h.family.vacancies(h.plan, h.plan.pool(*app))
		switch {
		case wanted <= slots:
			app.Hosts = free
		case h.job.Mapping.Strict:
			return fmt.Errorf("%d ranks do not fit in the %d free slots: spawn fewer, add hosts, or allow oversubscription", wanted, slots)
		}
	}
	return nil
}

// leaveFamily frees the job's slots, and with the first job the names.
func (h *head) leaveFamily() {
	if h.counted {
		h.family.count(h.plan, -1)
	}
	if h.origin == nil {
		h.family.names.Close()
	}
}

// poolFor returns the hosts on which a spawned command may run, given the first job's.
func poolFor(c bootstrap.Command, first []hosts.Host) (pool []hosts.Host, err error) {
	if c.Hostfile != "" {
		pool, err = hosts.ReadFile(c.Hostfile)
		if err != nil {
			return nil, err
		}
	}
	if c.Hosts != "" {
		named, err := hosts.ParseList(c.Hosts)
		if err != nil {
			return nil, fmt.Errorf("the hosts %q: %w", c.Hosts, err)
		}
		known := slices.Concat(pool, first)
		pool = nil
		for _, h := range named {
			// A host that is known keeps its slots, and the way to reach it.
			if listed, err := hosts.Narrow(known, []hosts.Host{h}); err == nil {
				h = listed[0]
			}
			pool = append(pool, h)
		}
	}
	if pool != nil && !c.AddHosts {
		return pool, nil
	}
	return joinPools(first, pool), nil
}

// joinPools returns the hosts of all the pools, each once.
func joinPools(pools ...[]hosts.Host) (all []hosts.Host) {
	seen := map[string]bool{}
	for _, h := range slices.Concat(pools...) {
		if !seen[h.Key()] {
			seen[h.Key()] = true
			all = append(all, h)
		}
	}
	return all
}
