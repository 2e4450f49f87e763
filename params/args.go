package params

import (
	"fmt"
	"slices"
	"strings"
)

// ExtractArgs takes each "--mca name value" (or -mca) out of a program's arguments, up to a "--".
// It returns them for [Sources.CommandLine], and the other arguments in their order.
func ExtractArgs(args []string) (mca []Setting, rest []string, err error) {
	for len(args) > 0 && args[0] != "--" {
		if !isMCAFlag(args[0]) {
			rest, args = append(rest, args[0]), args[1:]
			continue
		}
		if len(args) < 3 {
			return nil, nil, fmt.Errorf("%s needs a name and a value, as in --mca btl self,sm", args[0])
		}
		mca, args = append(mca, Setting{Name: args[1], Value: args[2]}), args[3:]
	}
	return mca, append(rest, args...), nil
}

func isMCAFlag(word string) bool {
	switch strings.ToLower(word) {
	case "--mca", "-mca", "--gmca", "-gmca", "--omca", "-omca":
		return true
	}
	return false
}

// commandLine checks what --mca gave, and marks its origin.
func commandLine(given []Setting) ([]Setting, error) {
	var entries []Setting
	for _, e := range given {
		e.Name, _ = cutEnvPrefix(e.Name)
		e.Origin = Origin{Source: SourceCommandLine}
		if !isName(e.Name) || e.Name[0] == '-' {
			return nil, fmt.Errorf("--mca %s: not a parameter name; give name and value as two words, as in --mca btl self,sm", e.Name)
		}
		i := slices.IndexFunc(entries, func(other Setting) bool { return key(other.Name) == key(e.Name) })
		if i < 0 {
			entries = append(entries, e)
		} else if entries[i].Value != e.Value {
			return nil, fmt.Errorf("--mca %s is given twice, as %q and as %q; keep one", e.Name, entries[i].Value, e.Value)
		}
	}
	return entries, nil
}
