package main

import (
	"slices"
	"strings"

	"github.com/gomca/gomca/abi/internal/spec"
)

// The chapters of the standard that Fortran treats apart.
const (
	pointToPointChapter = 3
	partitionedChapter  = 4
	collectiveChapter   = 6
	topologyChapter     = 8
	oneSidedChapter     = 12
	removedChapter      = 17
	abiChapter          = 20
)

// binding is one of the ways in which Fortran reaches MPI.
type binding int

const (
	integers binding = iota // mpif.h and the module mpi, whose handles are integers
	f08
)

// procedure is one form of a function of the table, as Fortran has it.
type procedure struct {
	spec.Function
	form    spec.Form
	chapter int
}

func procedures() (all []procedure) {
	for _, c := range spec.Chapters {
		for _, f := range c.All() {
			if f.Extension || strings.HasPrefix(f.Name, "T_") || strings.HasSuffix(f.Name, "_toint") || strings.HasSuffix(f.Name, "_fromint") {
				continue
			}
			for _, form := range f.Forms() {
				p := procedure{f, form, c.Number}
				if form == spec.Ordinary || slices.ContainsFunc(f.Params, differsWhenLarge) {
					all = append(all, p)
				}
			}
		}
	}
	return all
}

// differsWhenLarge is false for an address that becomes a count, since those are of one kind.
func differsWhenLarge(p spec.Param) bool { return p.Kind.LargeC != "" && p.Kind.C != "MPI_Aint" }

func (p procedure) name() string { return p.CName(p.form) }

func (p procedure) large() bool { return strings.HasSuffix(p.name(), "_c") }

// narrow procedures are those of MPI-1 that have a default integer where C has an
// address. As in other MPIs, they have no explicit interface.
func (p procedure) narrow() bool {
	return p.chapter == removedChapter || strings.HasPrefix(p.Name, "Attr_") || strings.HasPrefix(p.Name, "Keyval_")
}

func (p procedure) in(b binding) bool {
	if b == f08 {
		return !p.narrow()
	}
	return !p.large()
}

func (p procedure) hasIerror() bool { return p.Result == nil && !p.Variadic }

// inFortran is false for C's command line, which Fortran does not pass.
func (p procedure) inFortran(param spec.Param) bool {
	return p.param("argc") == nil || param.Name != "argc" && param.Name != "argv"
}

func (p procedure) dummies() []spec.Param {
	return slices.DeleteFunc(slices.Clone(p.Params), func(param spec.Param) bool { return !p.inFortran(param) })
}

// param is nil if there is none of that name.
func (p procedure) param(name string) *spec.Param {
	return p.find(func(param spec.Param) bool { return param.Name == name })
}

func (p procedure) find(match func(spec.Param) bool) *spec.Param {
	if i := slices.IndexFunc(p.Params, match); i >= 0 {
		return &p.Params[i]
	}
	return nil
}

// isChoice reports whether the argument may be of any type and shape.
func isChoice(p spec.Param) bool {
	return p.Kind == spec.Buffer || p.Kind == spec.Memory && p.Direction == spec.In
}

func isText(p spec.Param) bool { return strings.HasPrefix(p.Kind.C, "char") }

func (p procedure) hasChoice() bool { return p.find(isChoice) != nil }

// makesRequest reports whether the call starts, or prepares, an operation.
func (p procedure) makesRequest() bool {
	request := p.param("request")
	return request != nil && request.Direction == spec.Out
}

// duration is the enum duration of sections.h.
func (p procedure) duration() string {
	switch {
	case p.makesRequest() && strings.HasSuffix(p.Name, "_init"):
		return "PERSISTENT"
	case p.makesRequest():
		return "UNTIL_COMPLETE"
	case p.chapter == oneSidedChapter || strings.HasSuffix(p.Name, "_begin"):
		return "UNTIL_LATER_CALL"
	}
	return "BLOCKING"
}

// usesFirstElement reports whether a buffer is one element, or only its address counts.
func (p procedure) usesFirstElement() bool {
	return strings.HasSuffix(p.Name, "_end") ||
		slices.Contains([]string{"Get_address", "Free_mem", "Win_detach", "Fetch_and_op", "Compare_and_swap"}, p.Name)
}

// needsOriginal reports whether a compiler's temporary copy of a buffer would be wrong,
// because its address matters or it is used after the call.
func (p procedure) needsOriginal() bool {
	keepsMemory := p.find(func(param spec.Param) bool { return param.Kind == spec.Memory }) != nil
	return p.hasChoice() && (p.duration() != "BLOCKING" || p.usesFirstElement() || keepsMemory)
}

// takesDescriptors reports whether buffers come as descriptors, and not as addresses.
// The module mpi leaves what it can to the compiler, which copies a section.
func (p procedure) takesDescriptors(b binding) bool {
	return p.needsOriginal() || b == f08 && p.hasChoice()
}

// specific is the name, without a prefix, that the standard gives the procedure for profilers.
func (p procedure) specific(b binding) string {
	switch descriptors := p.takesDescriptors(b); {
	case b == f08 && descriptors:
		return p.name() + "_f08ts"
	case b == f08:
		return p.name() + "_f08"
	case descriptors:
		return p.name() + "_fts"
	}
	return p.name()
}

// givesMemory reports whether the module mpi has a second form, which gives a C pointer.
func (p procedure) givesMemory() bool { return p.param("baseptr") != nil }
