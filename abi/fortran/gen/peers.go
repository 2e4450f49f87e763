package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gomca/gomca/abi/internal/foreign"
	"github.com/gomca/gomca/abi/internal/spec"
)

// inPeers reports whether the libraries for MPICH's and Open MPI's ABIs have the procedure.
func (p procedure) inPeers() bool { return p.in(integers) && p.chapter != abiChapter }

// peerHeader declares C's functions. Their callbacks are plain pointers here.
func peerHeader(abi *foreign.ABI) string {
	callbacks, prototypes := map[string]bool{}, ""
	for _, p := range procedures() {
		if !p.inPeers() {
			continue
		}
		prototypes += p.Prototype("PMPI_", p.form) + ";\n"
		for _, param := range p.Params {
			if param.Kind.Class == spec.CallbackClass {
				callbacks[param.Kind.C] = true
			}
		}
	}
	return fmt.Sprintf("// %s\n#define ABI_%s\n%s#include \"abi_%[2]s.h\"\ntypedef void %[4]s;\n%s",
		notice, abi.Name, peerConstants(abi), strings.Join(slices.Sorted(maps.Keys(callbacks)), ", "), prototypes)
}

func peerEntries() string {
	text := entriesPreamble
	for _, p := range procedures() {
		if p.inPeers() {
			text += p.entry(p.function(), integers, false) + p.plainNames()
		}
	}
	return text
}

// peerConstants defines those of C's constants that the entry points need.
func peerConstants(abi *foreign.ABI) (text string) {
	needed := []spec.Family{spec.Addresses, spec.Statuses, spec.WeightLists, spec.TopologyTypes, spec.Keyvals, spec.Undefined}
	for _, d := range spec.StandardABI {
		for _, c := range d.Constants {
			if value, known := abi.Values[c.Name]; known && slices.Contains(needed, d.Family) {
				text += fmt.Sprintf("#define MPI_%s ((%s)%d)\n", c.Name, cmp.Or(d.C, "int"), value)
			}
		}
	}
	return text
}
