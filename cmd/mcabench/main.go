// Mcabench times gomca beside the MPI libraries that are installed; see
// mcabench --help and docs/mcabench.md.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/gomca/gomca/internal/tools/bench"
	"github.com/gomca/gomca/internal/tools/bench/kernel"
	"github.com/gomca/gomca/internal/tools/cli"
	"github.com/gomca/gomca/mpi"
)

func main() {
	if len(os.Args) > 1 && os.Args[1] == bench.RankFlag {
		mpi.Main(func(world *mpi.Comm) error { return kernel.Run(world, os.Args[2:]) })
		return
	}
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintf(os.Stderr, "mcabench: %v\n", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if syntax().Complete(os.Stdout, args) {
		return nil
	}
	var o options
	switch err := o.parse(args); {
	case errors.Is(err, pflag.ErrHelp):
		_, err = fmt.Print(usage())
		return err
	case err != nil:
		return err
	case o.version:
		_, err = fmt.Println(cli.VersionLine("mcabench"))
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	if o.tune {
		return o.runTune(ctx)
	}
	rows, err := o.rows()
	if err != nil {
		return err
	}
	if o.list {
		for _, row := range rows {
			fmt.Println(row)
		}
		return nil
	}
	if err := o.locate(); err != nil {
		return err
	}
	report, err := bench.Run(ctx, rows, o.Options)
	if report == nil {
		return err
	}
	if err != nil {
		err = errors.New("interrupted; the report holds the jobs that had ended")
	}
	return errors.Join(o.print(report), err, report.Err())
}

func (o *options) print(report *bench.Report) error {
	format := report.Text
	if o.json {
		format = report.JSON
	} else if o.markdown {
		format = report.Markdown
	}
	_, err := fmt.Print(format())
	if o.outDir == "" {
		return err
	}
	files := report.Plots()
	files["report.json"], files["report.md"] = report.JSON(), report.Markdown()
	for name, text := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(o.outDir, name), []byte(text), 0o666))
	}
	return err
}
