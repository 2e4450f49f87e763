package params

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Kind is the type of a parameter. The texts are part of the plugin protocol.
type Kind string

// The kinds. [Select] declares a selection, and the function of its name each other kind.
const (
	KindInt       Kind = "int"
	KindSize      Kind = "size"
	KindBool      Kind = "bool"
	KindFloat     Kind = "float"
	KindString    Kind = "string"
	KindEnum      Kind = "enum"
	KindList      Kind = "list"
	KindDuration  Kind = "duration"
	KindPath      Kind = "path"
	KindPathList  Kind = "path_list"
	KindSelection Kind = "selection"
	KindVerbosity Kind = "verbosity"
)

// MaxLevel is the highest level of a parameter; the lowest is 1.
const MaxLevel = 9

// Spec describes a parameter as plain data, so that a value can be checked in a process that
// lacks the declaration. Default, Min and Max are written as a user would write them.
type Spec struct {
	Name     string   `json:"name"`
	Kind     Kind     `json:"kind"` // a kind from a later release is treated as a string
	Default  string   `json:"default"`
	Help     string   `json:"help"`
	Level    int      `json:"level"`
	Choices  []string `json:"choices,omitempty"` // of an enum
	Min      string   `json:"min,omitempty"`
	Max      string   `json:"max,omitempty"`
	Synonyms []string `json:"synonyms,omitempty"`
}

// Spec returns s, which makes a Spec a [Decl].
func (s Spec) Spec() Spec { return s }

// Specs describes each declaration.
func Specs(decls ...Decl) []Spec {
	specs := make([]Spec, len(decls))
	for i, d := range decls {
		specs[i] = d.Spec()
	}
	return specs
}

// Qualify returns the spec under its full name, prefix_name. Every other pairing of the prefix or
// an alias with the name or a synonym becomes a synonym. An empty name stands for the prefix itself.
func (s Spec) Qualify(prefix string, aliases ...string) Spec {
	var names []string
	for _, p := range append([]string{prefix}, aliases...) {
		for _, local := range s.names() {
			if p == "" || local == "" {
				names = append(names, p+local)
			} else {
				names = append(names, p+"_"+local)
			}
		}
	}
	s.Name, s.Synonyms = names[0], slices.Clip(names[1:])
	return s
}

func (s Spec) names() []string { return append([]string{s.Name}, s.Synonyms...) }

// Validate reports a spec that contradicts itself, such as one whose default is out of range.
func (s Spec) Validate() error {
	for _, name := range s.names() {
		if name != "" && !isName(name) {
			return fmt.Errorf("parameter name %q may hold only letters, digits, dots, hyphens and underscores", name)
		}
	}
	if s.Level < 1 || s.Level > MaxLevel {
		return fmt.Errorf("parameter %q has level %d; levels run from 1 to %d", s.Name, s.Level, MaxLevel)
	}
	if s.Kind == KindPath || s.Kind == KindPathList {
		return nil // whether ~ can be expanded depends on the user, not on the spec
	}
	if err := s.Check(s.Default); err != nil {
		return fmt.Errorf("parameter %q has the bad default %q: %w", s.Name, s.Default, err)
	}
	return nil
}

// Check reports whether the parameter can take the value. The error says what is allowed.
func (s Spec) Check(value string) error {
	_, err := s.Normalize(value)
	return err
}

// Normalize checks a value and returns its plain spelling: "4096" for "4k", "true" for "ON".
func (s Spec) Normalize(value string) (string, error) {
	text, err := s.normalize(value)
	switch {
	case errors.Is(err, errNotAllowed):
		return "", fmt.Errorf("expected %s", s.Allowed())
	case err != nil:
		return "", fmt.Errorf("%w; expected %s", err, s.Allowed())
	}
	return text, nil
}

func (s Spec) normalize(value string) (string, error) {
	switch s.Kind {
	case KindInt:
		return inRange(s, value, parseInt)
	case KindSize:
		return inRange(s, value, parseSize)
	case KindFloat:
		return inRange(s, value, parseFloat)
	case KindDuration:
		return inRange(s, value, parseDuration)
	case KindVerbosity:
		return inRange(s, value, parseVerbosity)
	case KindBool:
		b, err := parseBool(value)
		return fmt.Sprint(b), err
	case KindEnum:
		return s.parseEnum(value)
	case KindList:
		items, err := parseList(value)
		return strings.Join(items, ","), err
	case KindPath:
		return parsePath(value)
	case KindPathList:
		paths, err := parsePathList(value)
		return strings.Join(paths, ":"), err
	case KindSelection:
		sel, err := parseSelection(value)
		return sel.String(), err
	}
	return value, nil
}

func inRange[T cmp.Ordered](s Spec, value string, parse func(string) (T, error)) (string, error) {
	v, err := parse(value)
	if err != nil {
		return "", err
	}
	if lo, err := parse(s.Min); err == nil && v < lo {
		return "", errOutOfRange
	}
	if hi, err := parse(s.Max); err == nil && v > hi {
		return "", errOutOfRange
	}
	return fmt.Sprint(v), nil
}

// Allowed describes the values that the parameter takes, as in "an integer from 0 to 100".
func (s Spec) Allowed() string {
	bounds := ""
	switch {
	case s.Min != "" && s.Max != "":
		bounds = " from " + s.Min + " to " + s.Max
	case s.Min != "":
		bounds = " of at least " + s.Min
	case s.Max != "":
		bounds = " of at most " + s.Max
	}
	switch s.Kind {
	case KindInt:
		return "an integer" + bounds
	case KindSize:
		return "a size in bytes" + bounds + ", written like 4096, 4k, 4KiB or 0x1000"
	case KindFloat:
		return "a number" + bounds
	case KindDuration:
		return "a duration" + bounds + ", written like 250ms, 30s or 1h"
	case KindVerbosity:
		return "a number from -1 to 100, or one of " + strings.Join(s.Words(), ", ")
	case KindBool:
		return "true or false (also 1 or 0, yes or no, on or off)"
	case KindEnum:
		return "one of " + strings.Join(s.Choices, ", ")
	case KindList:
		return "a comma-separated list"
	case KindPath:
		return "a path"
	case KindPathList:
		return "a colon-separated list of paths"
	case KindSelection:
		return "a list to use (a,b) or a list to leave out (^a,b)"
	}
	return "any text"
}

// Choice is a word that a parameter accepts and the number that means the same.
type Choice struct {
	Word   string
	Number int
}

// Enumerate lists the named values of an enum, a switch or a verbosity.
func (s Spec) Enumerate() []Choice {
	switch s.Kind {
	case KindBool:
		return []Choice{{"false", 0}, {"true", 1}}
	case KindVerbosity:
		return slices.Clone(verbosities)
	}
	var choices []Choice
	for i, word := range s.Choices {
		choices = append(choices, Choice{word, i})
	}
	return choices
}

// Words lists the words of [Spec.Enumerate].
func (s Spec) Words() []string {
	var words []string
	for _, c := range s.Enumerate() {
		words = append(words, c.Word)
	}
	return words
}
