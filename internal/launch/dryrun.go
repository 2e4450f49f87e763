package launch

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/gomca/gomca/internal/cpus"
	"github.com/gomca/gomca/internal/launch/mapping"
)

// Preview is a job that has been placed without starting anything or contacting anybody.
type Preview struct {
	plan     *plan
	recorded bool // the hosts' topology was given
}

// DryRun places a job. Every host is taken to have that topology or, if it is nil, this host's.
func DryRun(job Job, topology cpus.Topology) (Preview, error) {
	job.DisplayMap = true
	v := Preview{plan: newPlan(&job), recorded: topology != nil}
	v.plan.here.machine = mapping.ThisMachine()
	if v.recorded {
		v.plan.here.machine = mapping.Machine{CPUs: len(topology.All()), Topology: topology}
	}
	err := v.plan.place()
	if i := slices.IndexFunc(v.plan.used, func(s *site) bool { return !s.here }); i >= 0 && err == nil && !job.Remote.isSet() {
		err = fmt.Errorf("cannot start an agent on %s: %w", v.plan.used[i].host.Name, errNoWay)
	}
	if _, inside := errors.AsType[mapping.BindingError](err); inside && v.guesses() {
		err = fmt.Errorf("%w. Other hosts were taken to be like this one; hwloc_use_topo_file can describe them", err)
	}
	return v, err
}

func (v Preview) guesses() bool { return !v.recorded && len(v.plan.unsized()) > 0 }

// SpansHosts reports whether the ranks are on more than one host.
func (v Preview) SpansHosts() bool { return len(v.plan.used) > 1 }

// String gives each host's ranks, their CPUs, and the command that would reach each other host.
func (v Preview) String() string {
	p := v.plan
	var text strings.Builder
	text.WriteString(p.display())
	for _, s := range p.used {
		v.writeBindings(&text, s)
	}
	for _, s := range p.used {
		if !s.here {
			fmt.Fprintf(&text, "# %s\n", shellLine(p.job.Remote.command(s.host)))
		}
	}
	if v.guesses() {
		fmt.Fprintf(&text, "# Other hosts are taken to be like this one, with %d CPUs; a real run asks them.\n", p.here.machine.CPUs)
	}
	return text.String()
}

func (v Preview) writeBindings(text *strings.Builder, s *site) {
	job := v.plan.job
	w := &work{Ranks: s.ranks, Shares: job.Mapping.Shares()}
	if w.Shares && !s.here && !v.recorded && !job.ReportBindings {
		return // a host works out its own shares
	}
	threads := 1
	for _, app := range job.Apps {
		threads = max(threads, threadsIn(slices.Concat(os.Environ(), job.Exports, app.Env)))
	}
	for i, binding := range bind(w, s.machine, threads) {
		if binding != nil || job.ReportBindings {
			text.Write(describeBinding(s.host.Name, s.ranks[i].Rank, binding, s.machine))
		}
	}
}
