package spec

import (
	"cmp"
	"fmt"
	"strings"
)

// Form is the ordinary form of a function or its large-count one. Adding it to
// the function's ID gives the form's.
type Form int

// The forms.
const (
	Ordinary Form = iota
	Large
)

// Forms lists those that the function has.
func (f Function) Forms() []Form {
	if f.Large {
		return []Form{Ordinary, Large}
	}
	return []Form{Ordinary}
}

// CName is the name of one form, without a prefix.
func (f Function) CName(form Form) string {
	if form == Large {
		return f.Name + "_c"
	}
	return f.Name
}

// Prefix begins the function's name.
func (f Function) Prefix() string {
	if f.Extension {
		return "MPIX_"
	}
	return "MPI_"
}

// Prototype declares one form in C, with a prefix such as "PMPI_".
func (f Function) Prototype(prefix string, form Form) string {
	var list []string
	for _, p := range f.Params {
		list = append(list, p.Declaration(form))
	}
	if f.Variadic {
		list = append(list, "...")
	}
	result := cmp.Or(f.Result, Int).C
	return fmt.Sprintf("%s %s%s(%s)", result, prefix, f.CName(form), cmp.Or(strings.Join(list, ", "), "void"))
}

// CType is the kind's type in one form.
func (k *Kind) CType(form Form) string {
	if form == Large && k.LargeC != "" {
		return k.LargeC
	}
	return k.C
}

// Declaration declares the parameter in C.
func (p Param) Declaration(form Form) string {
	c, constant := p.Kind.CType(form), ""
	if p.Direction == In {
		constant = "const "
	}
	if !strings.HasSuffix(c, "*") {
		c += " "
	}
	switch class := p.Kind.Class; {
	case p.Kind == RankRange:
		return c + p.Name + "[][3]"
	case p.Array && class == StatusClass: // a compiler warns if an array is MPI_STATUSES_IGNORE
		return c + "*" + p.Name
	case p.Array:
		return constant + c + p.Name + "[]"
	case class == BufferClass || class == StringClass || class == StatusClass:
		return constant + c + "*" + p.Name
	case class == PointerClass || class == CallbackClass || p.Direction != In:
		return c + "*" + p.Name
	}
	return c + p.Name
}

// Subject returns the position of the parameter whose error handler takes the
// function's errors: its first object that has one, or else a handler itself.
func (f Function) Subject() (position int, found bool) {
	for _, wantHandler := range []bool{false, true} {
		for i, p := range f.Params {
			if p.Kind.Subject != "" && p.Direction == In && !p.Array && (p.Kind == Errhandler) == wantHandler {
				return i, true
			}
		}
	}
	return 0, false
}
