// Mcarun starts a parallel job, on this host or on many. It takes mpirun's
// flags; see mcarun --help and docs/mcarun.md.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/spf13/pflag"

	"github.com/gomca/gomca/internal/launch"
	"github.com/gomca/gomca/internal/runtime/pmi"
	"github.com/gomca/gomca/internal/tools/cli"
	"github.com/gomca/gomca/internal/tools/installed"
	"github.com/gomca/gomca/internal/tools/jobflags"
	"github.com/gomca/gomca/internal/tools/jobview"
	"github.com/gomca/gomca/mca"
)

func main() {
	err := run(os.Args[1:])
	if err == nil {
		return
	}
	failure := &launch.Failure{Status: launch.StatusFailed}
	errors.As(err, &failure)
	say(os.Stderr, launch.Explain(err))
	os.Exit(failure.Status)
}

func say(w io.Writer, message string) { fmt.Fprintf(w, "mcarun: %s\n", message) }

func run(args []string) error {
	if slices.Equal(args, []string{jobflags.AgentFlag}) {
		return launch.ServeAgent(os.Stdin, os.Stdout, mca.Version, prepareOtherHost)
	}
	if slices.Equal(args, []string{pmi.AdoptFlag}) {
		return adopt()
	}
	var o options
	syntax := cli.Syntax{Flags: o.flags(&part{}), Catalog: installed.Catalog}
	if syntax.Complete(os.Stdout, args) {
		return nil
	}
	switch err := o.parse(args); {
	case errors.Is(err, pflag.ErrHelp):
		_, err = fmt.Print(usage())
		return err
	case err != nil:
		return err
	case o.version:
		_, err = fmt.Println(cli.VersionLine("mcarun"))
		return err
	}
	return o.launch()
}

// launch prepares the job and runs it, both within the time limit.
func (o *options) launch() error {
	limit, err := jobflags.TimeLimit(o.timeout)
	if err != nil {
		return err
	}
	warnOfIgnoredVariables()
	began := time.Now()
	enforce(limit, launch.EndingTime, "while mcarun waited for a name server, a file system or the reader of its output")
	prepared := enforce(limit, time.Second, "before the job started: a hostfile, a parameter file or a plugin gave no answer")
	job, err := o.job()
	prepared()
	if err != nil {
		return err
	}
	if o.dryRun {
		return o.preview(job)
	}
	if err := o.reportPid(); err != nil {
		return err
	}
	job.Timeout, job.Began = limit, began
	job.Signals = launch.NotifySignals()
	defer jobview.Serve(&job)()
	return o.record.run(job, func(job launch.Job) error { return launch.Run(context.Background(), job) })
}

func (o *options) preview(job launch.Job) error {
	preview, err := jobflags.DryRun(job, o.values)
	if err == nil {
		_, err = fmt.Print(preview)
	}
	return err
}
