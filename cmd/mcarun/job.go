package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gomca/gomca/internal/cpus"
	"github.com/gomca/gomca/internal/launch"
	"github.com/gomca/gomca/internal/launch/abi"
	"github.com/gomca/gomca/internal/launch/console"
	"github.com/gomca/gomca/internal/launch/hosts"
	"github.com/gomca/gomca/internal/runtime/builtin/plm"
	"github.com/gomca/gomca/params"
)

// job turns the command line, the parameters and the environment into a job.
func (o *options) job() (job launch.Job, err error) {
	self, err := os.Executable()
	if err != nil {
		return job, err
	}
	shared, err := environ(o.parts[0].exports)
	if err != nil {
		return job, err
	}
	o.sources.BinDir, o.sources.Environ = filepath.Dir(self), append(os.Environ(), shared...)
	settings, err := params.Load(o.sources)
	if err != nil {
		return job, err
	}
	values := settings.Scope("")
	job = launch.Job{
		Exports:        slices.Concat(settings.Environ(), slices.DeleteFunc(shared, isParameter)),
		ReportBindings: o.reportBindings, DisplayMap: o.displayMap, Stats: o.stats, Output: o.output(),
	}
	launch.WarnOfThreads(0) // describing the plugins takes some
	if job.Prepare, err = prepareThisHost(settings, job.Exports); err != nil {
		return job, err
	}
	if job.Apps, err = o.apps(values); err != nil {
		return job, err
	}
	if job.Remote, err = remote(values, self, o.prefix); err != nil {
		return job, err
	}
	return job, errors.Join(o.setPlacement(&job, values), o.setABI(&job, values), o.setStdin(&job))
}

// isParameter reports whether a variable is one that the settings stand for.
func isParameter(entry string) bool { return strings.HasPrefix(entry, params.EnvPrefix) }

func (o *options) apps(values params.Values) ([]launch.App, error) {
	first := o.parts[0]
	var apps []launch.App
	for _, p := range o.parts {
		app := launch.App{Argv: p.argv, Ranks: p.ranks, Dir: p.dir}
		if p.ranks == 0 && len(o.parts) > 1 && p.hosts == nil && p.hostfile == "" {
			return nil, fmt.Errorf("%s needs -n, since the job has several programs", p.argv[0])
		}
		var err error
		if p != first {
			if app.Env, err = environ(p.exports); err != nil {
				return nil, err
			}
		}
		if p != first && p.hosts == nil && p.hostfile == "" {
			app.Hosts = apps[0].Hosts
		} else if app.Hosts, err = hostPool(values, p.hosts, p.hostfile, first.hostfile); err != nil {
			return nil, err
		}
		apps = append(apps, app)
	}
	return apps, nil
}

func (o *options) setPlacement(job *launch.Job, values params.Values) (err error) {
	origin := "--map-by"
	if o.mapBy == "" {
		origin = fmt.Sprintf("%s (%v)", values.Name(plm.Mapping), plm.Mapping.Origin(values))
	}
	if job.Mapping, err = hosts.ParsePolicy(cmp.Or(o.mapBy, plm.Mapping.Get(values))); err != nil {
		return fmt.Errorf("%s: %w", origin, err)
	}
	job.Mapping.PerNode = cmp.Or(o.perNode, job.Mapping.PerNode)
	if o.oversubscribe || strings.Contains(strings.ToLower(o.mapBy), ":oversubscribe") {
		job.Mapping.Strict = false
	} else if o.noOversubscribe || !plm.Oversubscribe.Get(values) {
		job.Mapping.Strict = true
	}

	// Open MPI's qualifiers, as in core:overload-allowed, ask for what is always so here.
	unit, _, _ := strings.Cut(o.bindTo, ":")
	if unit == "" && job.Mapping.CPUsPerRank > 0 && !plm.Binding.IsSet(values) {
		unit = string(cpus.Core)
	}
	switch unit, err = plm.Binding.Spec().Normalize(cmp.Or(unit, plm.Binding.Get(values))); {
	case err != nil:
		return fmt.Errorf("--bind-to %s: %w", o.bindTo, err)
	case unit == "socket":
		job.BindTo = cpus.Package
	case unit != "none":
		job.BindTo = cpus.Unit(unit)
	}
	return nil
}

func (o *options) setABI(job *launch.Job, values params.Values) error {
	name, err := plm.ABI.Spec().Normalize(cmp.Or(o.abi, plm.ABI.Get(values)))
	if err != nil {
		return fmt.Errorf("--abi %s: %w", o.abi, err)
	}
	job.ABI = abi.ABI(name)
	return nil
}

func (o *options) output() console.Options {
	dir, onlyFiles := strings.CutSuffix(o.outputDir, ":nocopy")
	return console.Options{
		Stdout: os.Stdout, Stderr: os.Stderr,
		Tag: o.tag, Timestamp: o.timestamp, Merge: o.merge, Dir: dir, OnlyFiles: onlyFiles || o.noCopy,
	}
}

func (o *options) setStdin(job *launch.Job) error {
	if strings.EqualFold(o.stdin, "none") {
		return nil
	}
	rank, err := strconv.Atoi(cmp.Or(o.stdin, "0"))
	if err != nil || rank < 0 {
		return fmt.Errorf("--stdin %s: want a rank's number, or none", o.stdin)
	}
	job.Stdin, job.StdinRank = os.Stdin, rank
	return nil
}

// environ resolves the operands of -x, with a warning for each unset variable.
func environ(operands []string) ([]string, error) {
	var env []string
	for _, operand := range operands {
		name, _, assigns := strings.Cut(operand, "=")
		prefix, wild := strings.CutSuffix(name, "*")
		if name == "" || assigns && wild {
			return nil, fmt.Errorf("-x %q: want NAME, NAME=VALUE or PREFIX*", operand)
		}
		if assigns {
			env = append(env, operand)
			continue
		}
		if !wild {
			prefix += "="
		}
		found := slices.DeleteFunc(os.Environ(), func(entry string) bool {
			return !strings.HasPrefix(entry, prefix) || strings.HasPrefix(entry, params.EnvSettings+"=")
		})
		if len(found) == 0 {
			say(os.Stderr, fmt.Sprintf("warning: -x %s: no such variable is set", operand))
		}
		env = append(env, found...)
	}
	return env, nil
}
