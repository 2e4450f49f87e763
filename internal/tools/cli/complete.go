package cli

import (
	_ "embed"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gomca/gomca/params"
)

var (
	//go:embed completion.bash
	bashScript string
	//go:embed completion.zsh
	zshScript string
)

// Script returns the completion script for every command in a shell, "bash" or "zsh".
func Script(shell string) (string, error) {
	switch shell {
	case "bash":
		return bashScript, nil
	case "zsh":
		return zshScript, nil
	}
	return "", fmt.Errorf("no completion for %q; choose bash or zsh", shell)
}

// Catalog is the parameters and components that there are to complete.
type Catalog struct {
	Specs      []params.Spec
	Components map[string][]string // by framework
}

// Syntax is what the shell can offer on a command's line.
type Syntax struct {
	Flags *pflag.FlagSet
	// Operands returns the words that may follow the given ones. If it is nil, the first
	// operand begins a program, whose arguments run up to a colon.
	Operands func(given []string) []string
	// Catalog serves --mca and --param. Finding it starts plugins, so it is called only when needed.
	Catalog func() Catalog
}

// Complete answers the completion script, which runs "command --complete WORD...", the last word
// being the one under the cursor. It reports whether args was such a call: the command then exits.
func (s Syntax) Complete(w io.Writer, args []string) bool {
	if len(args) < 2 || args[0] != "--complete" {
		return false
	}
	for _, word := range s.candidates(args[1:]) {
		fmt.Fprintln(w, word)
	}
	return true
}

// candidates returns nothing where the shell should offer file names.
func (s Syntax) candidates(words []string) []string {
	typed, current := words[:len(words)-1], words[len(words)-1]
	at := s.position(typed)
	var offers []string
	switch {
	case at.inProgram:
	case at.flag != nil && at.flag.Name == "mca":
		offers = s.Catalog().settingWords(at.flagOperands, current)
	case at.flag != nil && at.flag.Name == "param":
		offers = s.Catalog().componentWords(at.flagOperands)
	case at.flag != nil:
		offers = slices.Clone(at.flag.Annotations[choicesKey])
	case strings.HasPrefix(current, "-"):
		s.Flags.VisitAll(func(f *pflag.Flag) {
			if !f.Hidden {
				offers = append(offers, "--"+f.Name)
			}
		})
	case s.Operands != nil:
		offers = s.Operands(at.operands)
	}
	offers = slices.DeleteFunc(offers, func(word string) bool { return !strings.HasPrefix(word, current) })
	slices.Sort(offers)
	return slices.Compact(offers)
}

// position is where on a command line the cursor stands.
type position struct {
	flag         *pflag.Flag // the one that waits for an operand, or nil
	flagOperands []string    // those that it already has
	operands     []string    // of the command
	inProgram    bool
}

func (s Syntax) position(typed []string) position {
	var at position
	for _, word := range typed {
		switch {
		case at.flag != nil:
			at.flagOperands = append(at.flagOperands, word)
		case word == ":":
			at.inProgram = false
		case at.inProgram:
		case isFlag(word):
			at.flag, at.flagOperands, _ = resolve(s.Flags, word) // an unknown flag is passed over
		case s.Operands == nil:
			at.inProgram = true
		default:
			at.operands = append(at.operands, word)
		}
		if at.flag != nil && len(at.flagOperands) >= operandCount(at.flag) {
			at.flag = nil
		}
	}
	return at
}

func (c Catalog) settingWords(operands []string, current string) []string {
	var words []string
	for _, spec := range c.Specs {
		switch {
		case len(operands) == 0:
			words = append(words, spec.Name)
		case spec.Name != operands[0] && !slices.Contains(spec.Synonyms, operands[0]):
		case spec.Kind == params.KindSelection:
			head := current[:strings.LastIndexAny(current, "^,")+1]
			for _, name := range c.Components[spec.Name] {
				if !slices.Contains(strings.Split(strings.TrimLeft(head, "^"), ","), name) {
					words = append(words, head+name)
				}
			}
		default:
			words = spec.Words()
		}
	}
	return words
}

func (c Catalog) componentWords(operands []string) []string {
	words := []string{"all"}
	for framework, names := range c.Components {
		if len(operands) == 0 {
			words = append(words, framework)
		} else if operands[0] == framework || operands[0] == "all" {
			words = append(words, names...)
		}
	}
	return words
}
