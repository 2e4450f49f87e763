// Package spec is MPI's C interface as data: every function, with what each
// parameter means, and every constant. Headers, decoders and the layer of each ABI
// are generated from it. Each chapter of the standard has a file.
//
// After a change, run "go generate ./abi/...".
package spec

import (
	"slices"
	"strings"
)

// Chapters is the whole table.
var Chapters = []*Chapter{
	&pointToPoint, &partitioned, &datatypes, &collectives, &communicators, &topologies, &environment, &infoObjects,
	&processes, &oneSided, &external, &fileIO, &tools, &deprecated, &removed, &bindings, &standardABI, &faults,
}

// Chapter is a chapter of MPI 5.0.
type Chapter struct {
	Number int
	Title  string
	File   string // names the files that are generated from it
	// Extension is for what the standard lacks: its names begin with MPIX_, and are in mpi-ext.h.
	Extension bool
	// Rows are the functions as the table has them. All adds their other forms.
	Rows []Function
}

// ChapterSize is the most functions that a chapter can have.
const ChapterSize = 128

// Function is a row of the table. It has either Go or Body.
type Function struct {
	Name   string // without MPI_
	Params []Param
	// Result is what the C function returns, if that is not an error code.
	Result   *Kind
	Variadic bool
	// Large adds the large-count form, whose name ends in _c.
	Large bool
	// Collective adds the non-blocking and the persistent form. Go tells them
	// apart by its argument form{}, which is filled in for those two.
	Collective bool

	// Go is the call, in package cabi, that does the work and returns an error.
	//
	// An argument that is the name of a parameter stands for its decoded value; see
	// [Kind]. A handle becomes its object, except as a field of a struct such as
	// data{buf, count, datatype}, where Go's function checks it. A parameter that
	// the call leaves out is still checked. The name wide is true in the large-count
	// form. The packages under internal/objects and mca need no import.
	Go string
	// Try is a call, in package cabi, that may do the work in a direct call, and reports
	// whether it has succeeded. If not, Go runs. Its arguments are as in Go, but all
	// unchecked, and &name is where an argument is kept, so that it can change that
	// for Go. Only the blocking form of a collective has it.
	Try string
	// Shortcut is C that runs first, and may return without entering Go.
	Shortcut string
	// Body is C that is the whole function.
	Body string

	// ID names the function in cabi.Enter, and ID+1 its large-count form. All sets it.
	ID int
	// Extension is the chapter's. All sets it.
	Extension bool
}

// All returns the chapter's functions, with each form of a collective as its own.
func (c *Chapter) All() (all []Function) {
	for _, f := range c.Rows {
		all = append(all, f)
		if f.Collective {
			request := out("request", Request)
			all = append(all,
				f.form("I"+strings.ToLower(f.Name), "form{request, false}", request),
				f.form(f.Name+"_init", "form{request, true}", in("info", Hints), request))
		}
	}
	for i := range all {
		all[i].ID = 2 * (c.Number*ChapterSize + i)
		all[i].Extension = c.Extension
	}
	return all
}

func (f Function) form(name, form string, more ...Param) Function {
	f.Name = name
	f.Try = ""
	f.Go = strings.Replace(f.Go, "form{}", form, 1)
	f.Params = slices.Concat(f.Params, more)
	return f
}

// Direction says whether a function reads a parameter, writes it, or both.
type Direction uint8

// The directions.
const (
	In Direction = iota
	Out
	InOut
)

// Param is a parameter, with the standard's name for it. C passes it by value,
// unless it is an array or the function writes it.
type Param struct {
	Name      string
	Kind      *Kind
	Direction Direction
	Array     bool
	// Length is the parameter, or the constant, that gives the length of an array or
	// the room for a string. It is empty where that follows from a communicator or
	// from several parameters.
	Length string
	// Optional lets a pointer be null. An array's is always Go's to check.
	Optional bool
	// Unchecked gives Go's function a handle as it came, and not its object, or a string's address.
	Unchecked bool
}

func in(name string, kind *Kind) Param    { return Param{Name: name, Kind: kind, Direction: In} }
func out(name string, kind *Kind) Param   { return Param{Name: name, Kind: kind, Direction: Out} }
func inout(name string, kind *Kind) Param { return Param{Name: name, Kind: kind, Direction: InOut} }

func (p Param) array(length string) Param {
	p.Array, p.Length = true, length
	return p
}

func (p Param) room(length string) Param {
	p.Length = length
	return p
}

func (p Param) optional() Param {
	p.Optional = true
	return p
}

// atRoot is for a parameter that means nothing on the other ranks.
func (p Param) atRoot() Param {
	p.Optional = p.Kind == String
	return p.unchecked()
}

func (p Param) unchecked() Param {
	p.Unchecked = true
	return p
}
