package main

import (
	"maps"
	"slices"

	"github.com/spf13/pflag"

	"github.com/gomca/gomca/internal/testing/kits"
	"github.com/gomca/gomca/internal/tools/cli"
	"github.com/gomca/gomca/internal/tools/installed"
)

// syntax has the flags of the first subcommand that args name, or else the top ones.
func syntax(top *pflag.FlagSet, commands map[string]command, args []string) cli.Syntax {
	flags := top
	named := slices.IndexFunc(args, func(arg string) bool { return commands[arg].flags != nil })
	if named >= 0 {
		flags = commands[args[named]].flags
	}
	nextOperands := func(given []string) []string {
		switch {
		case len(given) == 0:
			return slices.Collect(maps.Keys(commands))
		case slices.Equal(given, []string{"new"}):
			return scaffoldedFrameworks()
		}
		return nil
	}
	return cli.Syntax{Flags: flags, Operands: nextOperands, Catalog: installed.Catalog}
}

func scaffoldedFrameworks() []string {
	var names []string
	for _, kit := range kits.All() {
		if kit.Scaffold != nil {
			names = append(names, kit.Suite.Framework)
		}
	}
	return names
}
