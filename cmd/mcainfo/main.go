// Command mcainfo shows gomca's components and parameters, where each value was set, and why each
// component would or would not be selected. It takes ompi_info's flags. See docs/mcainfo.md.
package main

//go:generate go test -run TestParameterReference . -update

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gomca/gomca/internal/runtime/builtin"
	"github.com/gomca/gomca/internal/tools/cli"
	"github.com/gomca/gomca/internal/tools/installed"
	"github.com/gomca/gomca/internal/tools/jobflags"
	"github.com/gomca/gomca/registry"
)

func main() {
	out := bufio.NewWriter(os.Stdout)
	warnings, err := run(out, os.Args[1:])
	err = errors.Join(err, out.Flush())
	// These come last, so that a long listing does not scroll them away.
	for _, warning := range warnings {
		fmt.Fprintln(os.Stderr, "mcainfo: warning:", warning)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "mcainfo:", strings.ReplaceAll(err.Error(), "\n", "\nmcainfo: "))
		os.Exit(1)
	}
}

func run(out io.Writer, args []string) (warnings []string, err error) {
	var o options
	fs := o.flags()
	syntax := cli.Syntax{Flags: fs, Catalog: installed.Catalog}
	if syntax.Complete(out, args) {
		return nil, nil
	}
	err = o.parse(fs, args)
	switch {
	case errors.Is(err, pflag.ErrHelp):
		_, err = fmt.Fprint(out, usage, fs.FlagUsagesWrapped(terminalWidth()))
	case err != nil:
	case o.version:
		_, err = fmt.Fprintln(out, cli.VersionLine("mcainfo"))
	case o.job.wanted || o.job.watch:
		err = o.job.show(os.Stdout, o.format)
	case o.errors:
		err = listErrors(out, o.format)
	case o.shell != "":
		var script string
		script, err = cli.Script(o.shell)
		fmt.Fprint(out, script)
	default:
		return show(out, &o)
	}
	return nil, err
}

// show prints its report even when a value is bad, since that is when the user needs it.
func show(out io.Writer, o *options) (warnings []string, err error) {
	settings, err := jobflags.Load(o.sources)
	if err != nil {
		return nil, err
	}
	catalog := registry.Describe(settings, builtin.Linked())
	r, err := newReport(o, settings, catalog)
	if err != nil {
		return nil, err
	}
	warnings, err = catalog.Check()
	if err == nil {
		err = o.tryJob(&r, catalog, settings.Scope(""))
	}

	switch o.format {
	case formatJSON:
		r.Warnings = warnings
		if err != nil {
			r.Errors = strings.Split(err.Error(), "\n")
		}
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		err = errors.Join(err, encoder.Encode(r))
	case formatParsable:
		parsable{out}.report(r)
	default:
		pretty{w: out, width: terminalWidth(), color: o.useColor()}.report(r)
	}
	return warnings, err
}
