package main

import (
	"github.com/gomca/gomca/internal/tools/bench"
	"github.com/gomca/gomca/internal/tools/cli"
	"github.com/gomca/gomca/internal/tools/installed"
)

func syntax() cli.Syntax {
	return cli.Syntax{Flags: new(options).flags(), Operands: nextOperands, Catalog: installed.Catalog}
}

func nextOperands(given []string) []string {
	switch {
	case len(given) == 0:
		return append(bench.SuiteNames(), "tune")
	case given[0] == "tune":
		return bench.Tunables()
	}
	return bench.SuiteNames()
}
