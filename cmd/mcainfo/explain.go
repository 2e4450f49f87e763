package main

import (
	"errors"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gomca/gomca/internal/launch"
	"github.com/gomca/gomca/internal/tools/jobflags"
	"github.com/gomca/gomca/params"
	"github.com/gomca/gomca/registry"
)

// declareJobFlags declares mcarun's flags for hosts and placement. The help shows only the main ones.
func (o *options) declareJobFlags(fs *pflag.FlagSet) {
	own := pflag.NewFlagSet("", pflag.ContinueOnError)
	o.program.Declare(own)
	o.placement.Declare(own)
	own.VisitAll(func(f *pflag.Flag) {
		f.Hidden = f.Name != "np" && f.Name != "host" && f.Name != "hostfile" && f.Name != "map-by"
		f.Usage = "with --explain: " + f.Usage
	})
	fs.AddFlagSet(own)
}

func (o *options) describesJob() bool {
	return o.program.Ranks > 0 || o.program.NamesHosts() || o.placement != nil
}

// tryJob checks the launcher's parameters. For --explain, it goes on to place a job as
// mcarun would, and to select its components.
func (o *options) tryJob(r *report, catalog *registry.Catalog, values params.Values) error {
	if !o.explain {
		_, err := o.placement.Policy(values)
		return errors.Join(err, jobflags.CheckParameters(values))
	}
	if _, err := jobflags.TimeLimit(""); err != nil {
		return err
	}
	job := launch.Job{Apps: []launch.App{{Argv: []string{"PROGRAM"}}}}
	if err := jobflags.Apply(&job, values, []jobflags.Program{o.program}, o.placement, ""); err != nil {
		return err
	}
	preview, err := jobflags.DryRun(job, values)
	if err != nil {
		return err
	}
	if o.describesJob() || job.Apps[0].Hosts != nil {
		r.Map = strings.Split(strings.TrimSpace(preview.String()), "\n")
	}
	r.Selection, err = explain(catalog, preview.SpansHosts())
	return err
}
