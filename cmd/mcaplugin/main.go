// Command mcaplugin starts a new plugin, and checks any plugin against the
// contract of its framework. See docs/writing-plugins.md.
package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gomca/gomca/internal/testing/kits"
	"github.com/gomca/gomca/internal/tools/cli"
)

const usage = `Usage: mcaplugin new [flags] FRAMEWORK NAME DIR   write a working plugin, as a Go module, in DIR
       mcaplugin check [flags] PATH               check an executable against its framework's contract

  mcaplugin new btl mine ./mine && cd mine && go build && mcaplugin check mca_btl_mine
`

func main() {
	for _, kit := range kits.All() {
		kit.Suite.BeRank()
	}
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "mcaplugin:", err)
		os.Exit(1)
	}
}

// command is a subcommand. Its flags are set before it runs.
type command struct {
	flags    *pflag.FlagSet
	operands string
	run      func(operands []string) error
}

func run(args []string) error {
	commands := map[string]command{"new": newCommand(), "check": checkCommand()}
	top := cli.NewFlagSet("mcaplugin")
	version := top.BoolP("version", "V", false, "")
	if syntax(top, commands, args).Complete(os.Stdout, args) {
		return nil
	}
	args, err := cli.Parse(top, args)
	switch {
	case err != nil:
	case *version:
		fmt.Println(cli.VersionLine("mcaplugin"))
	case len(args) == 0 || commands[args[0]].run == nil:
		err = errors.New("expected new or check; mcaplugin --help shows how")
	default:
		err = commands[args[0]].start(args[1:])
	}
	if errors.Is(err, pflag.ErrHelp) {
		_, err = fmt.Print(usage, "\nFlags of new:\n", commands["new"].flags.FlagUsagesWrapped(100),
			"\nFlags of check:\n", commands["check"].flags.FlagUsagesWrapped(100))
	}
	return err
}

// start takes flags from anywhere among the operands.
func (c command) start(args []string) (err error) {
	var operands []string
	for {
		args, err = cli.Parse(c.flags, args)
		if err != nil {
			return err
		}
		if len(args) == 0 {
			break
		}
		operands = append(operands, args[0])
		args = args[1:]
	}
	if len(operands) != len(strings.Fields(c.operands)) {
		return fmt.Errorf("usage: %s [flags] %s", c.flags.Name(), c.operands)
	}
	return c.run(operands)
}
