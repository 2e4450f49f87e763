package main

import "github.com/gomca/gomca/internal/tools/cli"

// syntax has the wrapper's own options. For the compiler's, the shell offers file names.
func syntax() cli.Syntax {
	flags := cli.NewFlagSet("mcacc")
	for _, name := range []string{"showme", "c++", "fortran", "help", "version"} {
		flags.Bool(name, false, "")
	}
	for _, part := range []string{"command", "compile", "link", "incdirs", "libdirs", "libs", "version"} {
		flags.Bool("showme:"+part, false, "")
	}
	return cli.Syntax{Flags: flags, Operands: func([]string) []string { return nil }}
}
