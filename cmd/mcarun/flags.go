package main

import (
	"errors"
	"slices"

	"github.com/spf13/pflag"

	"github.com/gomca/gomca/internal/launch/console"
	"github.com/gomca/gomca/internal/runtime/builtin/plm"
	"github.com/gomca/gomca/internal/tools/cli"
	"github.com/gomca/gomca/internal/tools/jobflags"
	"github.com/gomca/gomca/params"
)

// options is the command line. A flag for the whole job may stand in any part.
type options struct {
	parts   []*part
	sources params.Sources
	record  recordOptions
	values  params.Values // once the job has been made

	abi string

	restarts int

	placement jobflags.Placement
	output    console.Options
	exports   []string // as for -x, but for every program
	exportAll bool
	appFile   string

	stdin, timeout, prefix, pidFile          string
	reportBindings, displayMap, displayHosts bool
	dryRun, version, stats                   bool
}

// part is one program and its own flags; colons separate the parts.
type part struct {
	jobflags.Program
	argv      []string
	exports   []string
	variables []string // NAME=value, for this program alone even if it is the first
	dir, path string
}

const synopsis = `Usage: mcarun [flags] PROGRAM [ARG...] [ : [flags] PROGRAM [ARG...] ]...

Starts the ranks of a parallel job, and ends them all if one fails.

  mcarun -n 4 ./solver input.dat
  mcarun -n 2 --mca btl self,tcp go run ./examples/hello
  mcarun --hostfile hosts --map-by node -n 1 ./master : -n 8 ./worker

Flags take one dash or two. -n, -x, --wdir, --path, --host and --hostfile belong to the
program that follows them; the first program's -x, --path and hosts serve the others too.
mcainfo --all lists the parameters, and docs/open-mpi.md the other flags of mpirun and mpiexec.

`

func usage() string {
	fs := new(options).flags(&part{})
	fs.VisitAll(func(f *pflag.Flag) {
		f.Value = struct{ pflag.Value }{f.Value} // or each switch is followed by [=true|false]
		if f.DefValue == "[]" {
			f.DefValue = "" // pflag no longer knows the value for an empty list
		}
	})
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
	p.Declare(fs)
	cli.Alias(fs, "np", "c")
	cli.ParamFlags(fs, &o.sources)
	fs.StringArrayVarP(&p.exports, "export", "x", nil, "give the ranks a variable: `NAME[=VALUE]`, or PREFIX* for several")
	cli.Alias(fs, "export", "set-env")
	text(&o.abi, "abi", "run programs that were built for another `MPI` on gomca: mpich or openmpi")
	cli.Choices(fs, "abi", plm.ABI.Spec().Words()...)
	text(&p.dir, "wdir", "start the ranks in `DIR`", "wd")
	text(&p.path, "path", "look for the program in `DIRS`, separated by colons, before PATH")
	text(&o.appFile, "app", "read the programs and their flags from `FILE`, one to a line", "configfile")

	o.placement.Declare(fs)
	text(&o.prefix, "prefix", "on other hosts, mcarun is in `DIR`/bin")
	toggle(&o.reportBindings, "report-bindings", "print each rank's CPUs")
	toggle(&o.displayMap, "display-map", "print each host's ranks")
	toggle(&o.dryRun, "dry-run", "print each host's ranks, their CPUs and how it would be reached, and start nothing", "do-not-launch")

	o.declareOutput(fs)
	text(&o.stdin, "stdin", "give standard input to `RANK` (default 0), to all or to none")
	cli.Choices(fs, "stdin", "0", "all", "none")
	text(&o.timeout, "timeout", "end the job after `TIME`, such as 90 (seconds) or 5m, and say what each rank waits for")
	o.faultFlags(fs)
	fs.BoolFunc("check", "end the job at a mistake that MPI would let pass, or at a deadlock, and name the calls", func(value string) error {
		o.sources.CommandLine = append(o.sources.CommandLine, params.Setting{Name: "mpi_check", Value: value})
		return nil
	})
	toggle(&o.stats, "stats", "end with the messages and bytes of each transport, and the time spent waiting")
	o.record.declare(fs)
	o.declareForeign(fs, p)
	fs.BoolVarP(&o.version, "version", "V", o.version, "print the version")
	return fs
}

// parse reads the command line, and the application file if it names one.
func (o *options) parse(args []string) error {
	err := o.parseParts(args)
	switch {
	case o.version:
		return nil
	case err != nil:
		return err
	case o.appFile != "":
		return o.readAppFile()
	case o.parts[0].argv == nil:
		return errors.New("no program is named. Try mcarun -n 2 ./program, or mcarun --help")
	}
	return nil
}

// parseParts adds a part for each stretch of args between colons. A lone one may lack its program.
func (o *options) parseParts(args []string) error {
	for first := true; ; first = false {
		p := &part{}
		rest, err := cli.Parse(o.flags(p), args)
		if err != nil {
			return err
		}
		end := slices.Index(rest, ":")
		if end >= 0 {
			rest, args = rest[:end], rest[end+1:]
		}
		switch {
		case len(rest) > 0:
			p.argv = rest
		case !first:
			return errors.New(`no program follows ":". To pass a lone colon to a program, wrap it in sh -c`)
		case end >= 0:
			return errors.New(`no program is named before ":"`)
		}
		o.parts = append(o.parts, p)
		if end < 0 {
			return nil
		}
	}
}
