// Package params holds gomca's typed run-time parameters.
//
// A component declares each parameter once, under a name local to itself:
//
//	var eagerLimit = params.Size("eager_limit", 4<<10, "Largest message sent without waiting.")
//
// Users set it by its full name (btl_sm_eager_limit) with --mca, the environment or a file.
// [Load] gathers those sources into [Settings], [Settings.Check] validates them against the
// declared [Spec]s, and [Settings.Scope] gives the component the [Values] that it reads:
//
//	limit := eagerLimit.Get(values)
package params

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Decl is a declared parameter of any type.
type Decl interface{ Spec() Spec }

// Param is a declared parameter whose values have type T.
type Param[T any] struct {
	spec  Spec
	parse func(string) (T, error)
}

// Spec describes the parameter under its local name.
func (p *Param[T]) Spec() Spec { return p.spec }

// Get returns the value in force. A value that [Settings.Check] would refuse reads as the default.
// Get parses text on every call, so keep its result rather than call it per message.
func (p *Param[T]) Get(v Values) T {
	text := p.spec.Default
	if s, ok := v.lookup(p.spec); ok && p.spec.Check(s.Value) == nil {
		text = s.Value
	}
	value, _ := p.parse(text) // checked above, or by declare
	return value
}

// Origin tells where the value in force was set.
func (p *Param[T]) Origin(v Values) Origin {
	s, _ := v.lookup(p.spec)
	return s.Origin
}

// IsSet reports whether any source sets the parameter, even to its default.
func (p *Param[T]) IsSet(v Values) bool {
	_, ok := v.lookup(p.spec)
	return ok
}

// Option refines a declaration.
type Option func(*Spec)

// Range limits a number or a duration to the values from lo to hi, both included.
func Range[N int | float64 | time.Duration](lo, hi N) Option {
	return func(s *Spec) { s.Min, s.Max = fmt.Sprint(lo), fmt.Sprint(hi) }
}

// Level says who the parameter is for: 1 to 3 users, 4 to 6 tuners, 7 to 9 developers.
// It only filters listings. The default is 4.
func Level(n int) Option { return func(s *Spec) { s.Level = n } }

// Synonym adds another local name for the parameter.
func Synonym(name string) Option {
	return func(s *Spec) { s.Synonyms = append(s.Synonyms, name) }
}

// Int declares an integer.
func Int(name string, def int, help string, opts ...Option) *Param[int] {
	return declare(Spec{Name: name, Kind: KindInt, Default: strconv.Itoa(def), Help: help}, parseInt, opts)
}

// Size declares a number of bytes, which users may write as 4096, 4k, 4KiB or 0x1000.
func Size(name string, def int, help string, opts ...Option) *Param[int] {
	return declare(Spec{Name: name, Kind: KindSize, Default: strconv.Itoa(def), Help: help}, parseSize, opts)
}

// Bool declares a switch.
func Bool(name string, def bool, help string, opts ...Option) *Param[bool] {
	return declare(Spec{Name: name, Kind: KindBool, Default: strconv.FormatBool(def), Help: help}, parseBool, opts)
}

// Float declares a finite real number.
func Float(name string, def float64, help string, opts ...Option) *Param[float64] {
	return declare(Spec{Name: name, Kind: KindFloat, Default: fmt.Sprint(def), Help: help}, parseFloat, opts)
}

// String declares free text.
func String(name, def, help string, opts ...Option) *Param[string] {
	return declare(Spec{Name: name, Kind: KindString, Default: def, Help: help}, parseString, opts)
}

// Enum declares one of a fixed set of words. Get returns it as spelt in choices.
func Enum(name, def string, choices []string, help string, opts ...Option) *Param[string] {
	spec := Spec{Name: name, Kind: KindEnum, Default: def, Choices: choices, Help: help}
	return declare(spec, spec.parseEnum, opts)
}

// List declares a comma-separated list.
func List(name string, def []string, help string, opts ...Option) *Param[[]string] {
	return declare(Spec{Name: name, Kind: KindList, Default: strings.Join(def, ","), Help: help}, parseList, opts)
}

// Duration declares a length of time, such as 250ms. A bare number means seconds.
func Duration(name string, def time.Duration, help string, opts ...Option) *Param[time.Duration] {
	return declare(Spec{Name: name, Kind: KindDuration, Default: def.String(), Help: help}, parseDuration, opts)
}

// Path declares a file name, in which a leading ~ stands for the home directory.
func Path(name, def, help string, opts ...Option) *Param[string] {
	return declare(Spec{Name: name, Kind: KindPath, Default: def, Help: help}, parsePath, opts)
}

// PathList declares a colon-separated list of paths.
func PathList(name string, def []string, help string, opts ...Option) *Param[[]string] {
	spec := Spec{Name: name, Kind: KindPathList, Default: strings.Join(def, ":"), Help: help}
	return declare(spec, parsePathList, opts)
}

// Select declares a selection list: "" for all, "a,b" for only those, "^a,b" for all but those.
func Select(name, def, help string, opts ...Option) *Param[Selection] {
	return declare(Spec{Name: name, Kind: KindSelection, Default: def, Help: help}, parseSelection, opts)
}

// Verbosity declares how much to log, from -1 to 100 and 0 by default. Users may also write
// none (-1), error (0), component (10), warn (20), info (40), trace (60), debug (80) or max (100).
func Verbosity(name, help string, opts ...Option) *Param[int] {
	return declare(Spec{Name: name, Kind: KindVerbosity, Default: "0", Help: help}, parseVerbosity, opts)
}

const defaultLevel = 4

// declare panics on a declaration that contradicts itself, as regexp.MustCompile does on a bad pattern.
func declare[T any](spec Spec, parse func(string) (T, error), opts []Option) *Param[T] {
	spec.Level = defaultLevel
	for _, opt := range opts {
		opt(&spec)
	}
	if err := spec.Validate(); err != nil {
		panic("params: " + err.Error())
	}
	return &Param[T]{spec: spec, parse: parse}
}
