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

	"github.com/gomca/gomca/internal/launch"
	"github.com/gomca/gomca/internal/launch/abi"
	"github.com/gomca/gomca/internal/runtime/builtin/plm"
	"github.com/gomca/gomca/internal/tools/jobflags"
	"github.com/gomca/gomca/params"
)

// job turns the command line, the parameters and the environment into a job.
func (o *options) job() (job launch.Job, err error) {
	self, err := os.Executable()
	if err != nil {
		return job, err
	}
	shared, err := environ(slices.Concat(o.exports, o.parts[0].exports))
	if err != nil {
		return job, err
	}
	o.sources.BinDir, o.sources.Environ = filepath.Dir(self), append(os.Environ(), shared...)
	settings, err := jobflags.Load(o.sources)
	if err != nil {
		return job, err
	}
	values := settings.Scope("")
	o.values = values
	job = launch.Job{
		Exports:        slices.Concat(o.wholeEnvironment(), settings.Environ(), slices.DeleteFunc(shared, isParameter)),
		ReportBindings: o.reportBindings, DisplayMap: o.displayMap, Stats: o.stats, Output: o.output, DisplayHosts: o.displayHosts,
		Grace: plm.Grace.Get(values), Restarts: o.restarts,
	}
	job.Output.Stdout, job.Output.Stderr = os.Stdout, os.Stderr
	job.Output.Tag = job.Output.Tag || plm.TagOutput.Get(values)
	launch.WarnOfThreads(0) // describing the plugins takes some
	job.Prepare, err = prepareThisHost(settings, job.Exports)
	if err != nil {
		return job, err
	}
	if err := o.setApps(&job, values); err != nil {
		return job, err
	}
	return job, errors.Join(o.setABI(&job, values), o.setStdin(&job))
}

// isParameter reports whether a variable is one that the settings stand for.
func isParameter(entry string) bool { return strings.HasPrefix(entry, params.EnvPrefix) }

func (o *options) setApps(job *launch.Job, values params.Values) error {
	first := o.parts[0]
	var programs []jobflags.Program
	for _, p := range o.parts {
		operands := p.variables
		if p != first {
			operands = slices.Concat(p.exports, p.variables)
		}
		env, err := environ(operands)
		if err != nil {
			return err
		}
		job.Apps = append(job.Apps, launch.App{Argv: p.argv, Env: env, Dir: p.dir, Path: filepath.SplitList(cmp.Or(p.path, first.path))})
		programs = append(programs, p.Program)
	}
	return jobflags.Apply(job, values, programs, o.placement, o.prefix)
}

func (o *options) setABI(job *launch.Job, values params.Values) error {
	if o.abi == "" && !plm.ABI.IsSet(values) {
		return nil
	}
	name, err := plm.ABI.Spec().Normalize(cmp.Or(o.abi, plm.ABI.Get(values)))
	if err != nil {
		return fmt.Errorf("--abi %s: %w", o.abi, err)
	}
	job.ABI = abi.ABI(name)
	return nil
}

func (o *options) setStdin(job *launch.Job) error {
	if strings.EqualFold(o.stdin, "none") {
		return nil
	}
	if strings.EqualFold(o.stdin, "all") {
		job.Stdin, job.StdinRank = os.Stdin, launch.AllRanks
		return nil
	}
	rank, err := strconv.Atoi(cmp.Or(o.stdin, "0"))
	if err != nil || rank < 0 {
		return fmt.Errorf("--stdin %s: want a rank's number, all or none", o.stdin)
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
