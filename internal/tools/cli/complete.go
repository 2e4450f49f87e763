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

// Script returns the completion script for mcarun and mcainfo in a shell, "bash" or "zsh".
func Script(shell string) (string, error) {
	switch shell {
	case "bash":
		return bashScript, nil
	case "zsh":
		return zshScript, nil
	}
	return "", fmt.Errorf("no completion for %q; choose bash or zsh", shell)
}

// Complete answers the completion script, which runs "command --complete WORD...", the last word
// being the one under the cursor. It reports whether args was such a call: the command then exits.
func Complete(w io.Writer, fs *pflag.FlagSet, args []string) bool {
	if len(args) < 2 || args[0] != "--complete" {
		return false
	}
	for _, word := range candidates(fs, args[1:], installed) {
		fmt.Fprintln(w, word)
	}
	return true
}

// candidates returns nothing where the shell should offer file names.
func candidates(fs *pflag.FlagSet, words []string, find func() catalog) []string {
	typed, current := words[:len(words)-1], words[len(words)-1]
	var offers []string
	switch flag, operands, inProgram := position(fs, typed); {
	case inProgram:
	case flag != nil && flag.Name == "mca":
		offers = find().settingWords(operands, current)
	case flag != nil && flag.Name == "param":
		offers = find().componentWords(operands)
	case flag != nil:
		offers = slices.Clone(flag.Annotations[choicesKey])
	case strings.HasPrefix(current, "-"):
		fs.VisitAll(func(f *pflag.Flag) {
			if !f.Hidden {
				offers = append(offers, "--"+f.Name)
			}
		})
	}
	offers = slices.DeleteFunc(offers, func(word string) bool { return !strings.HasPrefix(word, current) })
	slices.Sort(offers)
	return slices.Compact(offers)
}

// position tells what follows the typed words: an operand of a flag, or an argument of the program.
func position(fs *pflag.FlagSet, typed []string) (open *pflag.Flag, operands []string, inProgram bool) {
	for _, word := range typed {
		switch {
		case open != nil:
			operands = append(operands, word)
		case word == ":":
			inProgram = false
		case inProgram || !isFlag(word):
			inProgram = true
		default:
			open, operands, _ = resolve(fs, word) // an unknown flag is passed over
		}
		if open != nil && len(operands) >= operandCount(open) {
			open = nil
		}
	}
	return open, operands, inProgram
}

func (c catalog) settingWords(operands []string, current string) []string {
	var words []string
	for _, spec := range c.specs {
		switch {
		case len(operands) == 0:
			words = append(words, spec.Name)
		case spec.Name != operands[0] && !slices.Contains(spec.Synonyms, operands[0]):
		case spec.Kind == params.KindSelection:
			head := current[:strings.LastIndexAny(current, "^,")+1]
			for _, name := range c.components[spec.Name] {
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

func (c catalog) componentWords(operands []string) []string {
	words := []string{"all"}
	for framework, names := range c.components {
		if len(operands) == 0 {
			words = append(words, framework)
		} else if operands[0] == framework || operands[0] == "all" {
			words = append(words, names...)
		}
	}
	return words
}
