package params

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Check validates the settings against fully named specs, to which it adds [BaseSpecs].
//
// A bad value in force is an error. A name that no spec has draws a warning with the nearest real
// name, or an error under mca_base_strict; names under the prefixes in absent ("btl_ucx") draw
// nothing, for components that exist but were not described. The error has a line per fault.
// In Open MPI's own files, a bad value is a warning and an unknown name draws nothing.
func (s Settings) Check(specs []Spec, absent ...string) (warnings []string, err error) {
	var faults []error
	warnings = slices.Clone(s.Notes)
	specs = slices.Concat(specs, BaseSpecs())
	checked := map[string]bool{}
	for _, spec := range specs {
		found := s.Lookup(spec)
		if len(found) == 0 || checked[key(spec.Name)] {
			continue
		}
		for _, name := range spec.names() {
			checked[key(name)] = true
		}
		if err := checkValue(spec, found); err != nil && s.IsOpenMPIs(found[0].Origin) {
			warnings = append(warnings, err.Error()+"; the default is used")
		} else {
			faults = append(faults, err)
		}
		warnings = append(warnings, s.ignored(spec, found)...)
	}

	isStrict := strict.Get(s.Scope(""))
	for _, e := range s.Unknown(specs) {
		name := key(e.Name)
		isAbsent := slices.ContainsFunc(absent, func(p string) bool { return strings.HasPrefix(name, p+"_") })
		if isAbsent || s.IsOpenMPIs(e.Origin) || isHarmless(e) {
			continue
		}
		message := fmt.Sprintf("unknown parameter %s (%s); %s", e.Name, e.Origin, suggest(name, specs))
		if isStrict {
			faults = append(faults, errors.New("mca_base_strict: "+message))
		} else {
			warnings = append(warnings, message)
		}
	}
	return warnings, errors.Join(faults...)
}

// Unknown returns the strongest setting of each name that has no effect, given those fully named specs.
func (s Settings) Unknown(specs []Spec) []Setting {
	seen := map[string]bool{}
	for _, spec := range specs {
		for _, name := range spec.names() {
			seen[key(name)] = true
		}
	}
	var unknown []Setting
	for _, e := range s.Entries {
		if _, translated := translation(e); !translated && !seen[key(e.Name)] {
			seen[key(e.Name)] = true
			unknown = append(unknown, e)
		}
	}
	return unknown
}

func checkValue(spec Spec, found []Setting) error {
	if err := spec.Check(found[0].Value); err != nil {
		return fmt.Errorf("bad value %q for %s (%s): %w", found[0].Value, found[0].Name, found[0].Origin, err)
	}
	return nil
}

// ignored warns of settings that lose although the user could not expect it: to the override file,
// or to a synonym in the same place.
func (s Settings) ignored(spec Spec, found []Setting) []string {
	winner := found[0]
	value, _ := spec.Normalize(winner.Value)
	for _, loser := range found[1:] {
		if other, err := spec.Normalize(loser.Value); err == nil && other == value {
			continue
		}
		locked := winner.Origin.Source == SourceOverride && loser.Origin.Source != SourceOverride
		if locked && !quietOverride.Get(s.Scope("")) {
			return []string{fmt.Sprintf("%s is ignored: the site fixes %s", loser, winner)}
		}
		if loser.Origin == winner.Origin && loser.Name != winner.Name {
			return []string{fmt.Sprintf("%s is ignored: %s sets the same parameter", loser, winner)}
		}
	}
	return nil
}

// suggest names the parameter that the user most likely meant.
func suggest(name string, specs []Spec) string {
	const longest = 200 // no real name is near a longer one, and the distance is quadratic
	name = name[:min(len(name), longest)]
	nearest, least := "", longest*2
	for _, spec := range specs {
		for _, candidate := range spec.names() {
			if d := levenshtein.ComputeDistance(name, candidate); d < least {
				nearest, least = candidate, d
			}
		}
	}
	if least <= max(2, len(name)/4) {
		return "did you mean " + nearest + "?"
	}
	return "the nearest is " + nearest + ", and mcainfo --all lists them all"
}
