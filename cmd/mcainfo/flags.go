package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/gomca/gomca/internal/tools/cli"
	"github.com/gomca/gomca/internal/tools/jobflags"
	"github.com/gomca/gomca/params"
)

const usage = `Usage: mcainfo [flags]

Shows gomca's components and parameters. With no flag, it lists the components.

  mcainfo --changed                  what have I set, and did it take?
  mcainfo --explain                  which components would a job use, and why?
  mcainfo --job                      what is my running job doing?
  mcainfo --search eager             what is that parameter called?
  mcainfo --param btl sm --level 9   what can be set on one component?

Flags:
`

type format int

const (
	formatPretty format = iota
	formatParsable
	formatJSON
)

// all is the operand that stands for every framework, component or path.
const all = "all"

// scope is the operands of --param.
type scope struct{ framework, component string }

type options struct {
	sources params.Sources
	job     jobOptions

	// What to show.
	all, changed, explain, failed, files bool
	config, arch, hostname, version      bool
	errors                               bool
	scopes                               []scope
	paths, search                        []string
	shell                                string

	// The job that --explain tries.
	program   jobflags.Program
	placement jobflags.Placement

	// Which parameters.
	level        int
	typeName     string
	selectedOnly bool

	format format
	color  string
}

var (
	colorModes = []string{"auto", "never", "always"}
	typeNames  = []string{"int", "size_t", "bool", "double", "string"}
)

func (o *options) flags() *pflag.FlagSet {
	fs := cli.NewFlagSet("mcainfo")
	fs.BoolVarP(&o.all, "all", "a", false, "show paths, components and every parameter")
	cli.Pair(fs, "param", "show the parameters of `FRAMEWORK COMPONENT`; either may be \"all\"", func(framework, component string) {
		o.scopes = append(o.scopes, scope{strings.ToLower(framework), strings.ToLower(component)})
	})
	cli.Alias(fs, "param", "params")
	fs.BoolVar(&o.changed, "changed", false, "show every parameter that is set, where, and what that overrides")
	fs.StringArrayVar(&o.search, "search", nil, "show the parameters with all these `WORDS` in their name or help")
	fs.BoolVar(&o.explain, "explain", false, "try a job's placement and selection, and say why each loser lost")
	o.job.declare(fs)
	fs.BoolVar(&o.failed, "show-failed", false, "show the plugins that cannot be used, and why")
	fs.BoolVar(&o.errors, "errors", false, "list the keys of the error catalogue")
	fs.BoolVar(&o.files, "files", false, "show the parameter files that were looked for")
	fs.StringArrayVar(&o.paths, "path", nil, "show the directory `NAME` of the installation, or \"all\"")
	cli.Choices(fs, "path", append(pathNames(), all)...)
	fs.BoolVarP(&o.config, "config", "c", false, "show how gomca was built")
	fs.BoolVar(&o.arch, "arch", false, "show the architecture")
	fs.BoolVar(&o.hostname, "hostname", false, "show this host's name")

	fs.IntVarP(&o.level, "level", "l", 0, "show parameters up to level `N`, from 1 to 9 (default 1 with --param or --type, else 9)")
	cli.Choices(fs, "level", strings.Fields("1 2 3 4 5 6 7 8 9")...)
	fs.StringVarP(&o.typeName, "type", "t", "", "show the parameters of one `TYPE`: "+strings.Join(typeNames, ", "))
	cli.Choices(fs, "type", typeNames...)
	fs.BoolVarP(&o.selectedOnly, "selected-only", "s", false, "leave out the parameters of excluded components")
	cli.ParamFlags(fs, &o.sources)

	o.declareJobFlags(fs)

	formatFlag := func(name, usage string, f format) {
		fs.BoolFunc(name, usage, func(string) error { o.format = f; return nil })
	}
	formatFlag("json", "print JSON", formatJSON)
	formatFlag("parsable", "print ompi_info's colon-separated lines", formatParsable)
	cli.Alias(fs, "parsable", "parseable")
	formatFlag("pretty-print", "print for people (the default)", formatPretty)
	fs.StringVar(&o.color, "color", "auto", "`WHEN` to use colour: "+strings.Join(colorModes, ", "))
	cli.Choices(fs, "color", colorModes...)

	fs.StringVar(&o.shell, "completion", "", "print the completion script of gomca's commands for `SHELL`: bash or zsh")
	cli.Choices(fs, "completion", "bash", "zsh")
	fs.BoolVarP(&o.version, "version", "V", false, "print the version")
	fs.Bool("internal", false, "accepted for ompi_info's sake: no parameter is hidden")
	return fs
}

func (o *options) parse(fs *pflag.FlagSet, args []string) error {
	rest, err := cli.Parse(fs, args)
	switch {
	case err != nil:
		return err
	case len(rest) > 0:
		return fmt.Errorf("unexpected argument %q; to look for a parameter, use --search %[1]s", rest[0])
	case fs.Changed("level") && (o.level < 1 || o.level > params.MaxLevel):
		return fmt.Errorf("--level %d: levels run from 1 to %d", o.level, params.MaxLevel)
	case !slices.Contains(colorModes, o.color):
		return notOneOf("--color", o.color, colorModes)
	case fs.Changed("type") && !slices.Contains(typeNames, o.typeName):
		return notOneOf("--type", o.typeName, typeNames)
	}
	o.explain = o.explain || o.describesJob()
	if !fs.Changed("level") {
		o.level = 1 // as in ompi_info
		if o.all || o.changed || len(o.search) > 0 {
			o.level = params.MaxLevel
		}
	} else if !o.wantsParameters() {
		o.scopes = []scope{{all, all}}
	}
	return nil
}

func notOneOf(flag, given string, choices []string) error {
	return fmt.Errorf("%s %s: expected one of %s", flag, given, strings.Join(choices, ", "))
}

func (o *options) wantsParameters() bool {
	return o.all || o.changed || len(o.scopes) > 0 || len(o.search) > 0 || o.typeName != ""
}

// wantsOverview reports whether to show what mcainfo shows with no flag.
func (o *options) wantsOverview() bool {
	specific := o.wantsParameters() || o.explain || o.failed || o.files || o.config || o.arch || o.hostname || len(o.paths) > 0
	return o.all || !specific
}

func (o *options) useColor() bool {
	return o.color == "always" || o.color == "auto" && terminalWidth() > 0 && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

// terminalWidth is 0 unless standard output is a terminal.
func terminalWidth() int {
	width, _, err := term.GetSize(int(os.Stdout.Fd()))
	if err != nil {
		return 0
	}
	return width
}
