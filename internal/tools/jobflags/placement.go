package jobflags

import (
	"slices"

	"github.com/spf13/pflag"

	"github.com/gomca/gomca/internal/cpus"
	"github.com/gomca/gomca/internal/launch/hosts"
	"github.com/gomca/gomca/internal/launch/mapping"
	"github.com/gomca/gomca/internal/runtime/builtin/plm"
	"github.com/gomca/gomca/internal/tools/cli"
	"github.com/gomca/gomca/params"
)

// Placement is the flags for mapping, ranking and binding that were given, in order.
type Placement []given

type given struct {
	placementFlag
	operand string
}

// placementFlag is --map-by, --rank-by, --bind-to, or a flag that is short for a value of one.
type placementFlag struct {
	names  []string
	isBare bool   // it takes no operand
	usage  string // empty for an old spelling, which the help leaves out
	set    func(p *mapping.Policy, operand string) error
}

var (
	mapBy  = (*mapping.Policy).SetMapping
	rankBy = (*mapping.Policy).SetRanking
	bindTo = (*mapping.Policy).SetBinding
)

// short declares a flag that stands for before, its operand and after, as the value that set reads.
func short(set func(*mapping.Policy, string) error, before, after, usage string, names ...string) placementFlag {
	return placementFlag{names: names, usage: usage, set: func(p *mapping.Policy, operand string) error { return set(p, before+operand+after) }}
}

// bare declares a flag without an operand that stands for a value.
func bare(set func(*mapping.Policy, string) error, value, usage string, names ...string) placementFlag {
	return placementFlag{names: names, isBare: true, usage: usage, set: func(p *mapping.Policy, _ string) error { return set(p, value) }}
}

var placementFlags = []placementFlag{
	short(mapBy, "", "", "lay ranks out by `POLICY`: slot (the default), node, a unit, ppr:N:node, ppr:N:UNIT or seq, with qualifiers such as :PE=N", "map-by", "mapby"),
	short(rankBy, "", "", "number the ranks in `ORDER`: slot, node, fill or span", "rank-by", "rankby"),
	short(bindTo, "", "", "bind each rank to a `UNIT`: share (its part of the host's CPUs, the default), none, hwthread, core, l1cache, l2cache, l3cache, numa or package",
		"bind-to", "bindto", "binding"),
	{names: []string{"npernode", "ppn", "perhost"}, usage: "start `N` ranks on each host", set: setPerHost},
	short(mapBy, ":PE=", "", "bind each rank to `N` cores of its own", "cpus-per-rank", "cpus-per-proc"),
	short(mapBy, ":PE-LIST=", "", "use only the cores in `LIST` on each host, such as 0-3,8", "cpu-list", "cpu-set"),
	{names: []string{"rankfile", "rf"}, usage: "take each rank's host and CPUs from `FILE`", set: setRankfile},
	bare(mapBy, ":HWTCPUS", "count hardware threads, and not cores, in PE=N, --cpu-list and rankfiles", "use-hwthread-cpus"),
	bare(mapBy, ":NOLOCAL", "put no rank on this host", "nolocal", "skip-launch-node"),
	bare(mapBy, ":OVERSUBSCRIBE", "allow more ranks than slots (the default)", "oversubscribe"),
	bare(mapBy, ":NOOVERSUBSCRIBE", "refuse more ranks than slots", "nooversubscribe", "no-oversubscribe"),

	short(mapBy, "ppr:", ":package", "", "npersocket"),
	short(mapBy, "ppr:", "", "", "ppr"),
	bare(setPerHost, "1", "", "pernode"),
	bare(mapBy, "node", "", "bynode"),
	bare(mapBy, "slot", "", "byslot"),
	bare(mapBy, "core", "", "bycore"),
	bare(mapBy, "package", "", "bysocket"),
	bare(bindTo, "core", "", "bind-to-core"),
	bare(bindTo, "package", "", "bind-to-socket"),
	bare(bindTo, "none", "", "bind-to-none"),
}

func setPerHost(p *mapping.Policy, count string) (err error) {
	p.PerHost, err = hosts.ParseCount("it", count, 1, hosts.MaxRanks)
	return err
}

func setRankfile(p *mapping.Policy, path string) error {
	p.File = path
	return p.SetMapping(string(mapping.Rankfile))
}

// Declare adds the flags to fs.
func (p *Placement) Declare(fs *pflag.FlagSet) {
	for _, f := range placementFlags {
		name := f.names[0]
		add := func(operand string) error {
			*p = append(*p, given{f, operand})
			return f.set(new(mapping.Policy), operand) // only to check it
		}
		switch {
		case f.isBare:
			fs.BoolFunc(name, f.usage, func(operand string) error {
				if operand == "false" {
					return nil
				}
				return add("")
			})
		case name == "npernode":
			fs.FuncP(name, "N", f.usage, add)
		default:
			fs.Func(name, f.usage, add)
		}
		cli.Alias(fs, name, f.names[1:]...)
		if f.usage == "" {
			cli.Hide(fs, name)
		}
	}
	cli.Choices(fs, "map-by", slices.Concat([]string{"slot", "node", "ppr:1:node", "seq"}, mapping.Units)...)
	cli.Choices(fs, "rank-by", "slot", "node", "fill", "span")
	cli.Choices(fs, "bind-to", slices.Concat([]string{"share", "none"}, mapping.Units)...)
}

// Policy returns what the parameters say, as amended by the flags.
func (p Placement) Policy(values params.Values) (mapping.Policy, error) {
	policy, err := p.defaults(values)
	if err != nil {
		return policy, err
	}
	for _, f := range p {
		if err := f.set(&policy, f.operand); err != nil {
			return policy, err
		}
	}
	return policy, policy.Validate()
}

func (p Placement) has(name string) bool {
	return slices.ContainsFunc(p, func(g given) bool { return g.names[0] == name })
}

// defaults returns the policy that the parameters give, less what a flag replaces.
func (p Placement) defaults(values params.Values) (mapping.Policy, error) {
	policy := mapping.Policy{
		BindTo: mapping.Auto, CPUsPerRank: plm.CPUsPerRank.Get(values), NoLocal: plm.NoLocal.Get(values),
		Strict: !plm.Oversubscribe.Get(values) || plm.NoOversubscribe.Get(values),
	}
	if plm.HWThreads.Get(values) {
		policy.CPU = cpus.HWThread
	}
	for _, source := range []struct {
		param      *params.Param[string]
		set        func(*mapping.Policy, string) error
		replacedBy []string
	}{
		{plm.Mapping, mapBy, []string{"map-by", "rankfile"}},
		{plm.Rankfile, setRankfile, []string{"map-by"}},
		{plm.CPUList, func(p *mapping.Policy, list string) error { return mapBy(p, ":PE-LIST="+list) }, []string{"cpu-list", "rankfile"}},
		{plm.Ranking, rankBy, []string{"rank-by"}},
		{plm.Binding, bindTo, []string{"bind-to"}},
	} {
		value := source.param.Get(values)
		if value == "" {
			continue
		}
		amended := policy
		err := source.set(&amended, value)
		switch {
		case slices.ContainsFunc(source.replacedBy, p.has):
			policy.Strict = amended.Strict // Open MPI keeps this much
		case err != nil:
			return policy, badValue(values, source.param, err)
		default:
			policy = amended
		}
	}
	return policy, nil
}
