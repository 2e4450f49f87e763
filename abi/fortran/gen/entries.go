package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gomca/gomca/abi/internal/spec"
)

const entriesPreamble = "// " + notice + `

#include <string.h>

#include "callbacks.h"

// The call is all that matters: after it, a compiler must assume that the buffer has changed.
static void sync_reg(void *buf) {}
NAME(mpi_f_sync_reg_, sync_reg);
NAME(pmpi_f_sync_reg_, sync_reg);
`

func standardEntries() string {
	text := entriesPreamble + "NAME(mpi_f_sync_reg_f08ts_, sync_reg);\nNAME(pmpi_f_sync_reg_f08ts_, sync_reg);\n\n#include \"sections.h\"\n"
	for _, p := range procedures() {
		text += p.standardEntries()
	}
	return text + extensionEntries()
}

// function names the static C function that takes the procedure's buffers as addresses.
func (p procedure) function() string { return "fortran_" + p.name() }

func symbol(prefix, specific string) string { return strings.ToLower(prefix + specific + "_") }

// names exports a function as a specific procedure, and as its twin for profilers.
func (p procedure) names(specific, function string) string {
	return fmt.Sprintf("NAME(%s, %s);\nNAME(%s, %[2]s);\n", symbol(p.Prefix(), specific), function, symbol("P"+p.Prefix(), specific))
}

func (p procedure) plainNames() string {
	text := p.names(p.name(), p.function())
	if p.givesMemory() {
		text += p.names(p.name()+"_cptr", p.function())
	}
	return text
}

// standardEntries defines the procedure for every binding. A handle of mpi_f08 is
// a structure of one integer, so nearly always one function serves them all.
func (p procedure) standardEntries() (text string) {
	function := p.function()
	if p.in(integers) {
		text = p.entry(function, integers, true) + p.plainNames()
	}
	if !p.in(f08) {
		return text
	}
	if !p.in(integers) || p.entry(function, f08, true) != p.entry(function, integers, true) {
		function += "_f08"
		text += p.entry(function, f08, true)
	}
	if !p.hasChoice() {
		return text + p.names(p.specific(f08), function)
	}
	text += p.descriptorEntry(function+"_sections", function) + p.names(p.specific(f08), function+"_sections")
	if !p.needsOriginal() {
		return text
	}
	text += p.boundEntries(f08)
	if p.in(integers) {
		// This one goes through the name in mpif.h, where older profilers wait for the module mpi.
		text += p.descriptorEntry(function+"_fts", symbol("MPI_", p.name()))
		text += fmt.Sprintf("NAME(%s, %s_fts);\n", symbol("MPI_", p.specific(integers)), function)
		text += fmt.Sprintf("NAME(%s, %s_sections);\n", symbol("PMPI_", p.specific(integers)), function)
		text += p.boundEntries(integers)
	}
	return text
}

// cType is the type that a dummy argument points to.
func (p procedure) cType(param spec.Param) string {
	switch class := param.Kind.Class; {
	case isText(param):
		return "char"
	case class == spec.CallbackClass:
		return "procedure"
	case p.narrow() && !isChoice(param), class == spec.HandleClass, class == spec.OpaqueClass:
		return "int"
	case param.Kind == spec.Value:
		return "MPI_Aint"
	case param.Kind != spec.RankRange && (class == spec.NumberClass || class == spec.LogicalClass):
		return param.Kind.CType(p.form)
	}
	return "void"
}

// signature lists an entry point's parameters in C, where buffers are of the given type.
func (p procedure) signature(buffer string) string {
	var list, lengths []string
	for _, param := range p.dummies() {
		cType := p.cType(param)
		if isChoice(param) {
			cType = buffer
		}
		list = append(list, cType+" *"+param.Name)
		if isText(param) {
			lengths = append(lengths, "size_t "+param.Name+"_length")
		}
	}
	if p.hasIerror() {
		list = append(list, "int *ierror")
	}
	if len(list) == 0 {
		return "void"
	}
	return strings.Join(append(list, lengths...), ", ")
}

// block indents the statements of a function.
func block(statements []string) string {
	return " {\n    " + strings.Join(statements, "\n    ") + "\n}\n"
}

// entry defines a function that converts Fortran's arguments and calls C. With
// sections, it also looks after the copies that stay with a request.
func (p procedure) entry(function string, b binding, sections bool) string {
	c := conversion{procedure: p, binding: b}
	var arguments []string
	for _, param := range p.Params {
		arguments = append(arguments, c.argument(param))
	}
	call := fmt.Sprintf("P%s%s(%s)", p.Prefix(), p.name(), strings.Join(arguments, ", "))
	if sections {
		call = c.followRequests(call)
	}
	if p.Name == "Abort" {
		c.first("flush_units();")
	}

	result, statements := "void", slices.Concat(c.before, []string{"int code = " + call + ";"}, c.after, []string{"set_error(ierror, code);"})
	switch {
	case p.Result != nil:
		result, statements = p.Result.C, []string{"return " + call + ";"}
	case !p.hasIerror():
		statements = []string{call + ";"}
	}
	if strings.Contains(block(statements), "&scratch") {
		statements = slices.Insert(statements, 0, "SCRATCH;")
	}
	return fmt.Sprintf("\nstatic %s %s(%s)%s", result, function, p.signature("void"), block(statements))
}

// followRequests adds what a call that starts, tests or frees requests owes to their copies.
func (c *conversion) followRequests(call string) string {
	requests := c.find(func(param spec.Param) bool { return param.Kind == spec.Request && param.Direction != spec.Out })
	if requests == nil || c.chapter != pointToPointChapter || c.Name == "Cancel" {
		return call
	}
	count := "1"
	if requests.Array {
		count = "*" + requests.Length
	}
	c.first("struct pending *pending = claim(%s, %s);", requests.Name, count)
	c.then("if (pending) settle(pending);")
	switch c.Name {
	case "Start", "Startall":
		c.first("if (pending) restart(pending);")
	case "Request_free":
		c.first("int refusal = pending ? refuse_to_free(pending) : 0;")
		return "refusal ? refusal : " + call
	}
	return call
}
