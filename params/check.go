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
func (s Settings) Check(specs []Spec, absent ...string) (warnings []string, err error) {
	var faults []error
	warnings = slices.Clone(s.Notes)
	known := map[string]bool{}
	specs = slices.Concat(specs, BaseSpecs())
	for _, spec := range specs {
		if known[key(spec.Name)] {
			continue
		}
		for _, name := range spec.names() {
			known[key(name)] = true
		}
		if found := s.Lookup(spec); len(found) > 0 {
			faults = append(faults, checkValue(spec, found))
			warnings = append(warnings, s.ignored(spec, found)...)
		}
	}

	isStrict := strict.Get(s.Scope(""))
	for _, e := range s.Entries {
		name := key(e.Name)
		if known[name] || slices.ContainsFunc(absent, func(p string) bool { return strings.HasPrefix(name, p+"_") }) {
			continue
		}
		known[name] = true // one message a name
		message := fmt.Sprintf("unknown parameter %s (%s); %s", e.Name, e.Origin, suggest(name, specs))
		if isStrict {
			faults = append(faults, errors.New("mca_base_strict: "+message))
		} else {
			warnings = append(warnings, message)
		}
	}
	return warnings, errors.Join(faults...)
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
