// Package cli holds what gomca's commands share: mpirun's flag spellings on top of pflag,
// the version, and shell completion.
package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
	"github.com/spf13/pflag"

	"github.com/gomca/gomca/params"
)

// NewFlagSet returns a flag set that prints nothing by itself and lists flags in declared order.
func NewFlagSet(command string) *pflag.FlagSet {
	fs := pflag.NewFlagSet(command, pflag.ContinueOnError)
	fs.SetOutput(io.Discard)
	fs.SortFlags = false
	return fs
}

// Annotations on a pflag.Flag.
const (
	aliasesKey    = "aliases"
	choicesKey    = "choices"
	refusalKey    = "refusal"
	assignmentKey = "assignment"
)

// Alias gives a declared flag other spellings, which the help leaves out: Alias(fs, "np", "c").
func Alias(fs *pflag.FlagSet, name string, aliases ...string) {
	annotate(fs, name, aliasesKey, aliases)
}

// Choices gives the words that the shell offers as a declared flag's operand.
func Choices(fs *pflag.FlagSet, name string, words ...string) { annotate(fs, name, choicesKey, words) }

// Refuse declares another launcher's flags, so that each fails with what to do instead.
func Refuse(fs *pflag.FlagSet, instead string, names ...string) {
	fs.Bool(names[0], false, "")
	Alias(fs, names[0], names[1:]...)
	annotate(fs, names[0], refusalKey, []string{instead})
	Hide(fs, names[0])
}

// Hide leaves declared flags out of the help and of completion.
func Hide(fs *pflag.FlagSet, names ...string) {
	for _, name := range names {
		fs.Lookup(name).Hidden = true
	}
}

func annotate(fs *pflag.FlagSet, name, key string, words []string) {
	if err := fs.SetAnnotation(name, key, words); err != nil {
		panic(err) // the flag was not declared
	}
}

// Pair declares a flag with two operands. In usage, `back-quoted words` name them.
func Pair(fs *pflag.FlagSet, name, usage string, set func(first, second string)) {
	fs.Var(pairValue(set), name, usage)
}

// Assignment declares a flag that the help leaves out, and that takes NAME VALUE or NAME=VALUE.
func Assignment(fs *pflag.FlagSet, name string, set func(name, value string)) {
	Pair(fs, name, "`NAME VALUE`", set)
	annotate(fs, name, assignmentKey, []string{})
	Hide(fs, name)
}

// pairSeparator joins two operands into the one value that pflag knows. No argument can hold it.
const pairSeparator = "\x00"

type pairValue func(first, second string)

func (pairValue) String() string { return "" }
func (pairValue) Type() string   { return "pair" }
func (set pairValue) Set(text string) error {
	first, second, _ := strings.Cut(text, pairSeparator)
	set(first, second)
	return nil
}

// ParamFlags declares --mca and --tune, which add to src.
func ParamFlags(fs *pflag.FlagSet, src *params.Sources) {
	Pair(fs, "mca", "set a parameter: `NAME VALUE`", func(name, value string) {
		src.CommandLine = append(src.CommandLine, params.Setting{Name: name, Value: value})
	})
	Alias(fs, "mca", "gmca", "omca", "gomca", "prtemca")
	fs.Func("tune", "read parameters from `FILES`, a comma-separated list", func(files string) error {
		src.Tune = append(src.Tune, files)
		return nil
	})
	Alias(fs, "tune", "am", "amca")
}

// Parse sets flags from args up to the first word that is not a flag, or a "--", and returns the
// words from there on. Any flag may have one dash or two. An undeclared -h or --help gives pflag.ErrHelp.
func Parse(fs *pflag.FlagSet, args []string) (rest []string, err error) {
	for len(args) > 0 && isFlag(args[0]) {
		flag, operands, err := resolve(fs, args[0])
		if err != nil {
			return nil, err
		}
		if flag.Annotations[assignmentKey] != nil && len(args) > 1 && strings.Contains(args[1], "=") {
			args = slices.Concat(args[:1], strings.SplitN(args[1], "=", 2), args[2:])
		}
		missing := max(operandCount(flag)-len(operands), 0)
		if leftOut(flag, args[1:]) {
			missing = 0
		}
		if len(args) <= missing {
			name, _ := pflag.UnquoteUsage(flag)
			return nil, fmt.Errorf("%s needs %s after it", args[0], name)
		}
		operands, args = append(operands, args[1:1+missing]...), args[1+missing:]
		if len(operands) == 0 {
			operands = []string{flag.NoOptDefVal}
		}
		if err := fs.Set(flag.Name, strings.Join(operands, pairSeparator)); err != nil {
			return nil, err
		}
	}
	if len(args) > 0 && args[0] == "--" {
		args = args[1:]
	}
	return args, nil
}

func isFlag(word string) bool { return strings.HasPrefix(word, "-") && word != "-" && word != "--" }

func operandCount(flag *pflag.Flag) int {
	if _, ok := flag.Value.(pairValue); ok {
		return 2
	}
	if flag.NoOptDefVal != "" {
		return 0
	}
	return 1
}

// resolve finds the flag that a word names, and the operand attached to it, if any.
func resolve(fs *pflag.FlagSet, word string) (*pflag.Flag, []string, error) {
	text := strings.TrimPrefix(word[1:], "-")
	name, value, attached := strings.Cut(text, "=")
	if flag := lookup(fs, name); flag != nil {
		switch {
		case flag.Annotations[refusalKey] != nil:
			return nil, nil, fmt.Errorf("%s is not supported: %s", word, flag.Annotations[refusalKey][0])
		case !attached:
			return flag, nil, nil
		case operandCount(flag) == 2:
			operands, _ := pflag.UnquoteUsage(flag)
			return nil, nil, fmt.Errorf("%s: write --%s %s, as separate words", word, flag.Name, operands)
		}
		return flag, []string{value}, nil
	}
	if lower := strings.ToLower(name); lower != name && unicode.IsUpper(rune(name[0])) && lookup(fs, lower) != nil {
		return resolve(fs, strings.Replace(word, name, lower, 1))
	}
	if name == "h" || name == "help" {
		return nil, nil, pflag.ErrHelp
	}
	// -n4 and -xPATH carry an operand, but -xml is a flag that we lack, not "-x ml".
	if flag := lookup(fs, text[:1]); flag != nil && word[1] != '-' && len(text) > 1 && operandCount(flag) == 1 && !unicode.IsLower(rune(text[1])) {
		return flag, []string{text[1:]}, nil
	}
	return nil, nil, unknownFlag(fs, word, name)
}

func lookup(fs *pflag.FlagSet, name string) (found *pflag.Flag) {
	name = strings.ReplaceAll(name, "_", "-")
	fs.VisitAll(func(f *pflag.Flag) {
		if name != "" && (name == f.Name || name == f.Shorthand || slices.Contains(f.Annotations[aliasesKey], name)) {
			found = f
		}
	})
	return found
}

func unknownFlag(fs *pflag.FlagSet, word, name string) error {
	hint, least := fs.Name()+" --help lists the flags", min(3, len(name)-1)
	fs.VisitAll(func(f *pflag.Flag) {
		if d := levenshtein.ComputeDistance(name, f.Name); d < least && !f.Hidden {
			hint, least = "did you mean --"+f.Name+"?", d
		}
	})
	return errors.New("unknown flag " + word + "; " + hint)
}
