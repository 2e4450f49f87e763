package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/gomca/gomca/internal/tools/bench"
	"github.com/gomca/gomca/internal/tools/cli"
)

// options is the command line.
type options struct {
	bench.Options
	names, sizes, peers                  []string
	outDir, hostfile                     string
	hosts                                []string
	tune                                 bool // the first operand says so
	ranks                                []int
	json, markdown, list, quiet, version bool
}

var synopsis = `Usage: mcabench [flags] [SUITE | ROW]...
       mcabench tune [flags] [THRESHOLD | COLLECTIVE]...

Times gomca beside the MPI libraries under $PEERS (default ~/.cache/gomca-peers).
A ratio is gomca's speed as a multiple of the best of them.

  mcabench                                the headline table, in about a minute
  mcabench --rows latency-8 --peers none
  mcabench --rows bcast,alltoall --sizes 8,1MB --ranks 4 --peers ompi
  mcabench tune --hostfile hosts > tuned.conf   a parameter file for those hosts

Suites: ` + strings.Join(bench.SuiteNames(), ", ") + `.
--list shows their rows.
A row is named ` + bench.RowSyntax + `.

`

func usage() string { return synopsis + new(options).flags().FlagUsagesWrapped(100) }

func (o *options) flags() *pflag.FlagSet {
	fs := cli.NewFlagSet("mcabench")
	fs.StringSliceVar(&o.names, "rows", nil, "time these `NAMES` of rows or suites (default headline)")
	cli.Alias(fs, "rows", "row", "suite", "suites")
	cli.Choices(fs, "rows", bench.SuiteNames()...)
	fs.StringSliceVar(&o.sizes, "sizes", nil, "`SIZES` for rows that name none, such as 200,1.5MB,64KiB")
	fs.IntSliceVar(&o.ranks, "ranks", nil, "`NUMBERS` of ranks for collective rows that name none")
	fs.StringSliceVar(&o.peers, "peers", []string{"all"}, "compare with these `PEERS`: "+strings.Join(bench.PeerNames(), ", "))
	cli.Choices(fs, "peers", bench.PeerNames()...)
	fs.IntVar(&o.Rounds, "rounds", 3, "run `N` jobs for each contender")
	fs.DurationVar(&o.Time, "time", 60*time.Millisecond, "spend `TIME` on a row in each job")
	fs.DurationVar(&o.Timeout, "timeout", 0, "give up a row after `TIME` (default 5s and 20 times --time)")
	o.MCA = map[string]string{}
	cli.Pair(fs, "mca", "set a parameter for gomca: `NAME VALUE`", func(name, value string) { o.MCA[name] = value })
	fs.StringArrayVar(&o.Tune, "tune", nil, "read gomca's parameters from `FILES`, a comma-separated list")
	fs.StringArrayVarP(&o.hosts, "host", "H", nil, "run gomca alone on `HOSTS`, as mcarun takes them")
	fs.StringVar(&o.hostfile, "hostfile", "", "run gomca alone on the hosts listed in `FILE`")
	cli.Alias(fs, "hostfile", "machinefile")
	fs.StringVar(&o.ProfileDir, "cpuprofile", "", "write a CPU profile for each row and Go rank into `DIR`")
	fs.BoolVar(&o.json, "json", false, "print the report as JSON")
	fs.BoolVar(&o.markdown, "markdown", false, "print the report as Markdown")
	fs.StringVar(&o.outDir, "out", "", "also write report.json, report.md and the plots into `DIR`")
	fs.BoolVar(&o.list, "list", false, "print the chosen rows, and run nothing")
	fs.BoolVarP(&o.quiet, "quiet", "q", false, "show no progress")
	fs.BoolVarP(&o.Verbose, "verbose", "v", false, "show each job's command and standard error")
	fs.BoolVarP(&o.version, "version", "V", false, "print the version")
	return fs
}

func (o *options) parse(args []string) error {
	fs := o.flags()
	var operands []string
	for len(args) > 0 {
		rest, err := cli.Parse(fs, args)
		if err != nil {
			return err
		}
		first := min(1, len(rest))
		operands, args = append(operands, rest[:first]...), rest[first:]
	}
	if len(operands) > 0 && operands[0] == "tune" {
		o.tune, operands = true, operands[1:]
	}
	o.names = append(o.names, operands...)
	if len(o.names) == 0 && !o.tune {
		o.names = []string{"headline"}
	}
	for _, list := range o.hosts {
		o.HostFlags = append(o.HostFlags, "--host", list)
	}
	if o.hostfile != "" {
		o.HostFlags = append(o.HostFlags, "--hostfile", o.hostfile)
	}
	alone := o.tune || o.HostFlags != nil
	if alone && !fs.Changed("peers") {
		o.peers = []string{"none"}
	}
	if o.tune && !fs.Changed("time") {
		o.Time = tuneTime
	}
	o.Timeout = cmp.Or(o.Timeout, 5*time.Second+20*o.Time)
	o.Progress = os.Stderr
	if o.quiet {
		o.Progress = io.Discard
	}
	switch {
	case o.Rounds < 1:
		return errors.New("--rounds must be at least 1")
	case o.Time < time.Millisecond:
		return errors.New("--time must be at least 1ms")
	case o.Timeout <= o.Time:
		return errors.New("--timeout must be longer than --time")
	case alone && !slices.Equal(o.peers, []string{"none"}):
		return errors.New("peers run only on this host, and not in tune: leave out --peers")
	case o.json && o.markdown:
		return errors.New("give --json or --markdown, not both")
	}
	return nil
}

func (o *options) parseSizes() (sizes []int, err error) {
	for _, text := range o.sizes {
		size, err := bench.ParseSize(text)
		if err != nil {
			return nil, fmt.Errorf("--sizes: %w", err)
		}
		sizes = append(sizes, size)
	}
	return sizes, nil
}

func (o *options) rows() ([]bench.Row, error) {
	sizes, err := o.parseSizes()
	if err != nil {
		return nil, err
	}
	rows, err := bench.ParseRows(o.names, sizes, o.ranks)
	if err != nil || o.HostFlags == nil {
		return rows, err
	}
	for _, row := range rows {
		if row.NeedsThisHost() {
			fmt.Fprintf(o.Progress, "mcabench: leaving out %v, which cannot run on other hosts\n", row)
		}
	}
	rows = slices.DeleteFunc(rows, bench.Row.NeedsThisHost)
	if len(rows) == 0 {
		return nil, errors.New("none of the rows can run on other hosts: leave out --host and --hostfile")
	}
	return rows, nil
}

// locate finds mcarun and the peers, and makes the directories for output.
func (o *options) locate() (err error) {
	o.Self, err = os.Executable()
	if err != nil {
		return err
	}
	mcarun, err := exec.LookPath(filepath.Join(filepath.Dir(o.Self), "mcarun"))
	if err != nil {
		mcarun, err = exec.LookPath("mcarun")
		if err != nil {
			return errors.New("mcarun is neither beside mcabench nor on PATH. Build both with make")
		}
	}
	mcarun, err = filepath.EvalSymlinks(mcarun)
	if err != nil {
		return err
	}
	o.Bin = filepath.Dir(mcarun)
	o.WithC = bench.CanCompile(o.Bin)
	cache, _ := os.UserCacheDir() // with no home there are no peers there
	if cache != "" {
		o.CacheDir = filepath.Join(cache, "mcabench")
	}
	o.PeerDir, err = filepath.Abs(cmp.Or(os.Getenv("PEERS"), filepath.Join(cmp.Or(cache, os.DevNull), "gomca-peers")))
	if err != nil {
		return err
	}
	o.Peers, err = bench.ChoosePeers(o.PeerDir, o.peers)
	if err != nil {
		return err
	}
	if len(o.Peers) == 0 && slices.Contains(o.peers, "all") {
		fmt.Fprintf(o.Progress, "mcabench: no peer is installed under %s; docs/mcabench.md says how to add them\n", o.PeerDir)
	}
	return errors.Join(os.MkdirAll(cmp.Or(o.ProfileDir, "."), 0o777), os.MkdirAll(cmp.Or(o.outDir, "."), 0o777))
}
