package spec

import (
	"slices"
	"testing"
)

func TestTheTableIsConsistent(t *testing.T) {
	constants, families := map[string]bool{}, map[Family]bool{"": true}
	for _, d := range StandardABI {
		families[d.Family] = true
		for _, c := range d.Constants {
			if constants[c.Name] {
				t.Errorf("MPI_%s is defined twice", c.Name)
			}
			constants[c.Name] = true
		}
	}
	names, ids := map[string]bool{}, map[int]bool{}
	for _, c := range Chapters {
		if len(c.All()) > ChapterSize {
			t.Errorf("chapter %d has too many functions", c.Number)
		}
		for _, f := range c.All() {
			if names[f.Name] || ids[f.ID] {
				t.Errorf("MPI_%s, or its ID, comes twice", f.Name)
			}
			names[f.Name], ids[f.ID] = true, true
			if f.Body != "" && f.Go+f.Shortcut != "" {
				t.Errorf("MPI_%s has a Body and more", f.Name)
			}
			for _, p := range f.Params {
				isParameter := slices.ContainsFunc(f.Params, func(other Param) bool { return other.Name == p.Length })
				if p.Length != "" && !isParameter && !constants[p.Length] {
					t.Errorf("MPI_%s: the length of %s, %s, is neither a parameter nor a constant", f.Name, p.Name, p.Length)
				}
				if !families[p.Kind.Family] {
					t.Errorf("MPI_%s: the family of %s has no constants", f.Name, p.Name)
				}
			}
		}
	}
}
