package main

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/gomca/gomca/abi/internal/foreign"
	"github.com/gomca/gomca/abi/internal/spec"
)

// The families of constants, by how they are translated.
var (
	handleFamilies = []spec.Family{
		spec.Comms, spec.Datatypes, spec.Errhandlers, spec.Files, spec.Groups, spec.Infos, spec.Messages, spec.Ops,
		spec.Requests, spec.Sessions, spec.Wins,
	}
	numberFamilies = []spec.Family{
		spec.Ranks, spec.Tags, spec.ThreadLevels, spec.Orders, spec.Distributions, spec.BlockSizes, spec.Combiners,
		spec.TypeClasses, spec.Comparisons, spec.TopologyTypes, spec.SplitTypes, spec.Keyvals, spec.LockTypes,
		spec.WinFlavors, spec.WinModels, spec.Whences,
		spec.ToolVerbosities, spec.ToolBindings, spec.ToolScopes, spec.ToolClasses,
	}
	maskFamilies = []spec.Family{spec.Assertions, spec.AccessModes}
)

// The values that the core takes beyond the standard ABI's.
const (
	// blockOf19 is datatype.BlockOf19: to the standard ABI, 19 means the default block size.
	blockOf19 = math.MinInt32 + 19
	// lowerMarker and upperMarker are MPI_LB and MPI_UB, which layer.c takes out of a struct type.
	lowerMarker, upperMarker = 0x3fe, 0x3ff
	// float16 and bfloat16 are MPIX_C_FLOAT16 and MPIX_BFLOAT16, as cabi/predefined.go has them.
	float16, bfloat16 = 0x2fe, 0x2ff
)

// identifier is a family's name in C.
func identifier(family spec.Family) string { return strings.ReplaceAll(string(family), " ", "_") }

// standard lists the constants of some families, with the values that the core takes.
func standard(families ...spec.Family) (all []spec.Constant) {
	for _, d := range spec.AllConstants {
		if slices.Contains(families, d.Family) {
			all = append(all, d.Constants...)
		}
	}
	if slices.Contains(families, spec.Datatypes) {
		all = append(all, spec.Constant{Name: "LB", Value: lowerMarker}, spec.Constant{Name: "UB", Value: upperMarker})
		all = append(all, spec.Constant{Name: "FLOAT16", Value: float16}, spec.Constant{Name: "BFLOAT16", Value: bfloat16})
	}
	return all
}

// mapping takes numbers to numbers. One that it lacks stays as it is.
type mapping map[int32]int32

// inward maps the ABI's values of some families to the core's.
func inward(abi *foreign.ABI, families ...spec.Family) mapping {
	m := mapping{}
	for _, c := range standard(families...) {
		if value, found := abi.Values[c.Name]; found {
			m[int32(value)] = int32(c.Value)
		}
	}
	if families[0] == spec.BlockSizes {
		m[int32(standard(spec.BlockSizes)[0].Value)] = blockOf19
	}
	return m
}

func (m mapping) inverse() mapping {
	back := mapping{}
	for from, to := range m {
		back[to] = from
	}
	return back
}

// permutation completes the mapping so that no two numbers have one image. A number
// that is special only to the core thus stays invalid: Open MPI's rank -3 must not
// become the standard ABI's MPI_PROC_NULL.
func (m mapping) permutation() mapping {
	whole, back := maps.Clone(m), m.inverse()
	for end := range back {
		if _, mapped := m[end]; mapped {
			continue
		}
		start := end
		for earlier, found := back[start]; found; earlier, found = back[start] {
			start = earlier
		}
		whole[end] = start
	}
	return whole
}

// function is C that applies the mapping, by a table in which no two keys share a slot.
func (m mapping) function(name string) string {
	keys := slices.Sorted(maps.Keys(m))
	size := uint32(max(len(keys), 1))
	for collide(keys, size) {
		size++
	}
	entries := []string{}
	for _, key := range keys {
		entries = append(entries, fmt.Sprintf("[%d] = {%d, %d}", uint32(key)%size, key, m[key]))
	}
	return fmt.Sprintf("TABLE(%s, %d, %s)\n", name, size, strings.Join(entries, ", "))
}

func collide(keys []int32, size uint32) bool {
	taken := make([]bool, size)
	for _, key := range keys {
		if taken[uint32(key)%size] {
			return true
		}
		taken[uint32(key)%size] = true
	}
	return false
}

// maskFunction is C that applies the mapping to each bit. Unknown bits set one that no ABI uses.
func (m mapping) maskFunction(name string) string {
	terms, known := "", int32(0)
	for _, bit := range slices.Sorted(maps.Keys(m)) {
		terms += fmt.Sprintf("(x & %d ? %d : 0) | ", bit, m[bit])
		known |= bit
	}
	return fmt.Sprintf("LOCAL int %s(int x) { return x ? %s(x & ~%d ? 1 << 30 : 0) : 0; }\n", name, terms, known)
}

// constants writes each value as ABI_NAME, and a pair of functions for each family.
func constants(abi *foreign.ABI) string {
	var text strings.Builder
	fmt.Fprintf(&text, "#pragma once\n\n#define ABI_NAME %q\n", abi.Name)
	fmt.Fprintf(&text, "#define LOWER_MARKER ((MPI_Datatype)%d)\n#define UPPER_MARKER ((MPI_Datatype)%d)\n", lowerMarker, upperMarker)
	for _, name := range slices.Sorted(maps.Keys(abi.Values)) {
		fmt.Fprintf(&text, "#define ABI_%s (%d)\n", name, abi.Values[name])
	}
	for _, family := range handleFamilies {
		text.WriteString(tables(abi, family, "_from_int", "_to_int"))
	}
	for _, family := range numberFamilies {
		text.WriteString(tables(abi, family, "_in", "_out"))
	}
	for _, family := range maskFamilies {
		in := inward(abi, family)
		text.WriteString(in.maskFunction(identifier(family)+"_in") + in.inverse().maskFunction(identifier(family)+"_out"))
	}
	return text.String() + errorClasses(abi)
}

// tables writes the functions of a family, whose names have those suffixes.
func tables(abi *foreign.ABI, family spec.Family, inSuffix, outSuffix string) string {
	in := inward(abi, family).permutation()
	out := in.inverse()
	for _, c := range standard(family) {
		for value, name := range abi.Synonyms {
			if name == c.Name {
				in[int32(value)] = int32(c.Value)
			}
		}
	}
	return in.function(identifier(family)+inSuffix) + out.function(identifier(family)+outSuffix)
}

// olderClasses are what MPI raised before it had some classes. Any other that an ABI lacks is MPI_ERR_OTHER.
var olderClasses = map[string]string{"ERR_ERRHANDLER": "ERR_ARG"}

func errorClasses(abi *foreign.ABI) string {
	in := inward(abi, spec.Errors, spec.ToolErrors)
	delete(in, int32(abi.Values["ERR_LASTCODE"])) // translate.h moves it, with the codes above it
	out := in.permutation().inverse()
	for _, c := range standard(spec.Errors, spec.ToolErrors) {
		if _, found := abi.Values[c.Name]; !found {
			out[int32(c.Value)] = int32(abi.Values[cmp.Or(olderClasses[c.Name], "ERR_OTHER")])
		}
	}
	return in.permutation().function("error_classes_in") + out.function("error_classes_out")
}
