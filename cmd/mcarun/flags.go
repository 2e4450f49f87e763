package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gomca/gomca/internal/launch/hosts"
	"github.com/gomca/gomca/internal/runtime/builtin/plm"
	"github.com/gomca/gomca/internal/tools/cli"
	"github.com/gomca/gomca/params"
)

// options is the command line. A flag for the whole job may stand in any part.
type options struct {
	parts   []*part
	sources params.Sources

	abi string

	mapBy, bindTo, stdin, timeout, outputDir, prefix string
	perNode                                          int
	oversubscribe, noOversubscribe                   bool
	reportBindings, displayMap, dryRun, version      bool
	tag, timestamp, merge, noCopy, stats             bool
}

// part is one program and its own flags; colons separate the parts.
type part struct {
	argv     []string
	ranks    int
	exports  []string
	dir      string
	hosts    []string
	hostfile string
}

const synopsis = `Usage: mcarun [flags] PROGRAM [ARG...] [ : [flags] PROGRAM [ARG...] ]...

Starts the ranks of a parallel job, and ends them all if one fails.

  mcarun -n 4 ./solver input.dat
  mcarun -n 2 --mca btl self,tcp go run ./examples/hello
  mcarun --hostfile hosts --map-by node -n 1 ./master : -n 8 ./worker

Flags take one dash or two. -n, -x, --wdir, --host and --hostfile belong to the
program that follows them; the first program's -x and hosts serve the others too.
mcainfo --all lists the parameters.

`

func usage() string {
	fs := new(options).flags(&part{})
	fs.VisitAll(func(f *pflag.Flag) { f.Value = struct{ pflag.Value }{f.Value} }) // or each switch is followed by [=true|false]
	return synopsis + fs.FlagUsagesWrapped(100)
}

// flags declares the flags of one part. Each keeps what earlier parts gave it.
func (o *options) flags(p *part) *pflag.FlagSet {
	fs := cli.NewFlagSet("mcarun")
	text := func(target *string, name, usage string, aliases ...string) {
		fs.StringVar(target, name, *target, usage)
		cli.Alias(fs, name, aliases...)
	}
	toggle := func(target *bool, name, usage string, aliases ...string) {
		fs.BoolVar(target, name, *target, usage)
		cli.Alias(fs, name, aliases...)
	}
	fs.FuncP("np", "n", "start `N` ranks (default: one for each slot)", count(&p.ranks))
	cli.Alias(fs, "np", "c")
	cli.ParamFlags(fs, &o.sources)
	fs.StringArrayVarP(&p.exports, "export", "x", nil, "give the ranks a variable: `NAME[=VALUE]`, or PREFIX* for several")
	text(&o.abi, "abi", "run programs that were built for another `MPI` on gomca: mpich or openmpi")
	cli.Choices(fs, "abi", plm.ABI.Spec().Words()...)
	text(&p.dir, "wdir", "start the ranks in `DIR`", "wd")

	fs.StringArrayVarP(&p.hosts, "host", "H", nil, "run on `HOSTS`, such as a,b:4 (one slot each, or as many as follow the colon)")
	cli.Alias(fs, "host", "hosts")
	text(&p.hostfile, "hostfile", "run on the hosts listed in `FILE`", "machinefile", "default-hostfile", "f")
	text(&o.mapBy, "map-by", "lay ranks on hosts by `POLICY`: slot (the default), node or ppr:N:node", "mapby")
	cli.Choices(fs, "map-by", "slot", "node", "ppr:1:node")
	fs.FuncP("npernode", "N", "start `N` ranks on each host", count(&o.perNode))
	cli.Alias(fs, "npernode", "ppn")
	text(&o.bindTo, "bind-to", "bind each rank to a `UNIT`: share (its part of the host's CPUs, the default), none, hwthread, core, numa or package", "bindto")
	cli.Choices(fs, "bind-to", plm.Binding.Spec().Words()...)
	toggle(&o.oversubscribe, "oversubscribe", "allow more ranks than slots (the default)")
	toggle(&o.noOversubscribe, "nooversubscribe", "refuse more ranks than slots", "no-oversubscribe")
	text(&o.prefix, "prefix", "on other hosts, mcarun is in `DIR`/bin")
	toggle(&o.reportBindings, "report-bindings", "print each rank's CPUs")
	toggle(&o.displayMap, "display-map", "print each host's ranks")
	toggle(&o.dryRun, "dry-run", "print each host's ranks and how it would be reached, and start nothing", "do-not-launch")

	toggle(&o.tag, "tag-output", "start each line with its rank", "prepend-rank", "l")
	toggle(&o.timestamp, "timestamp-output", "start each line with the time")
	toggle(&o.merge, "merge-stderr-to-stdout", "send the ranks' standard error to standard output")
	text(&o.outputDir, "output-filename", "also keep each rank's output under `DIR` (only there, with DIR:nocopy)")
	text(&o.stdin, "stdin", "give standard input to `RANK` (default 0), or to none")
	cli.Choices(fs, "stdin", "0", "none")
	text(&o.timeout, "timeout", "end the job after `TIME`, such as 90 (seconds) or 5m, and say what each rank waits for")
	toggle(&o.stats, "stats", "end with the messages and bytes of each transport, and the time spent waiting")
	fs.Func("output", "Open MPI 5's spelling of the output flags: a `LIST` of tag, timestamp, merge, dir=DIR and nocopy", o.setOutput)
	fs.Func("display", "Open MPI 5's spelling of --display-map and --report-bindings: a `LIST` of map and bindings",
		switches(map[string]*bool{"map": &o.displayMap, "bind": &o.reportBindings, "bindings": &o.reportBindings}))
	toggle(new(bool), "allow-run-as-root", "accepted; root needs no flag")
	toggle(new(bool), "use-hwthread-cpus", "accepted; every hardware thread counts as a CPU")
	fs.BoolVarP(&o.version, "version", "V", o.version, "print the version")
	return fs
}

// count parses a number of ranks into target.
func count(target *int) func(string) error {
	return func(text string) error {
		n, err := strconv.Atoi(text)
		if err != nil || n < 1 || n > hosts.MaxRanks {
			return fmt.Errorf("want a whole number from 1 to %d", hosts.MaxRanks)
		}
		*target = n
		return nil
	}
}

// switches parses a list of words, each of which turns something on.
func switches(known map[string]*bool) func(string) error {
	return func(list string) error {
		for word := range strings.SplitSeq(strings.ToLower(list), ",") {
			if known[word] == nil {
				return fmt.Errorf("%q is not one of %s", word, strings.Join(slices.Sorted(maps.Keys(known)), ", "))
			}
			*known[word] = true
		}
		return nil
	}
}

func (o *options) setOutput(list string) error {
	set := switches(map[string]*bool{"tag": &o.tag, "timestamp": &o.timestamp, "merge": &o.merge, "merge-stderr-to-stdout": &o.merge, "nocopy": &o.noCopy})
	for item := range strings.SplitSeq(list, ",") {
		if key, dir, _ := strings.Cut(item, "="); strings.EqualFold(key, "dir") || strings.EqualFold(key, "directory") {
			o.outputDir = dir
		} else if err := set(item); err != nil {
			return fmt.Errorf("%w, dir=DIR", err)
		}
	}
	return nil
}

func (o *options) parse(args []string) error {
	for {
		p := &part{}
		rest, err := cli.Parse(o.flags(p), args)
		if err != nil || o.version {
			return err
		}
		end := slices.Index(rest, ":")
		if p.argv = rest; end >= 0 {
			p.argv, args = rest[:end], rest[end+1:]
		}
		if len(p.argv) == 0 && len(o.parts) > 0 {
			return errors.New(`no program follows ":". To pass a lone colon to a program, wrap it in sh -c`)
		} else if len(p.argv) == 0 {
			return errors.New("no program is named. Try mcarun -n 2 ./program, or mcarun --help")
		}
		o.parts = append(o.parts, p)
		if end < 0 {
			return nil
		}
	}
}
