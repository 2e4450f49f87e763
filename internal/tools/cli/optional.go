package cli

import "github.com/spf13/pflag"

// Optional declares a flag whose operand may be left out, and is then empty.
func Optional(fs *pflag.FlagSet, name, usage string, set func(operand string) error) {
	fs.Var(optionalValue(set), name, usage)
}

type optionalValue func(operand string) error

func (optionalValue) String() string            { return "" }
func (optionalValue) Type() string              { return "optional" }
func (set optionalValue) Set(text string) error { return set(text) }

// leftOut reports whether a flag's operand is optional, and not among the words that follow it.
func leftOut(flag *pflag.Flag, following []string) bool {
	_, optional := flag.Value.(optionalValue)
	return optional && (len(following) == 0 || isFlag(following[0]))
}
