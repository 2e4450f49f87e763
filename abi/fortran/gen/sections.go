package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gomca/gomca/abi/internal/spec"
)

var accesses = map[spec.Direction]string{spec.In: "READ", spec.Out: "WRITTEN", spec.InOut: "READ | WRITTEN"}

// descriptorEntry defines a function that takes buffers as descriptors, and passes
// them to target as addresses. See sections.h.
func (p procedure) descriptorEntry(function, target string) string {
	var tests, direct, lengths []string
	for _, param := range p.Params {
		if isChoice(param) {
			tests = append(tests, "contiguous("+param.Name+")")
			direct = append(direct, param.Name+"->base")
		} else {
			direct = append(direct, param.Name)
		}
		if isText(param) {
			lengths = append(lengths, param.Name+"_length")
		}
	}
	call := func(arguments []string, ierror string) string {
		return fmt.Sprintf("%s(%s);", target, strings.Join(slices.Concat(arguments, []string{ierror}, lengths), ", "))
	}

	head := fmt.Sprintf("\nstatic void %s(%s)", function, p.signature("struct array"))
	if p.usesFirstElement() {
		return head + block([]string{call(direct, "ierror")})
	}
	request := "NULL"
	if p.makesRequest() {
		request = "request"
	}
	statements, arguments := p.sections()
	return head + block(slices.Concat(
		[]string{
			fmt.Sprintf("if (%s) return %s", strings.Join(tests, " && "), call(direct, "ierror")),
			fmt.Sprintf("struct sections sections = {%s};", p.duration()),
		},
		statements,
		[]string{
			"int code = sections.code;",
			"if (code) " + p.raise(),
			"else " + call(arguments, "&code"),
			"end_sections(&sections, code, " + request + ");",
			"set_error(ierror, code);",
		}))
}

// label is the name in C of a BIND(C) interface.
func label(name string) string { return "gomca_bound_" + strings.ToLower(name) }

// boundEntries defines what the modules call where they need the original of a buffer.
// gfortran copies a section such as particles%mass for any procedure that is not BIND(C).
// Each goes on to the specific procedure, which is not, as profilers expect.
func (p procedure) boundEntries(b binding) (text string) {
	var statements, arguments []string
	for _, param := range p.Params {
		argument := param.Name
		if isChoice(param) {
			statements = append(statements, fmt.Sprintf("struct array %s_;", param.Name))
			argument = fmt.Sprintf("to_array(%s, &%[1]s_)", param.Name)
		}
		arguments = append(arguments, argument)
	}
	for _, prefix := range prefixes {
		call := fmt.Sprintf("%s(%s, ierror);", symbol(prefix, p.specific(b)), strings.Join(arguments, ", "))
		text += fmt.Sprintf("\nEXPORT void %s(%s)", label(prefix+p.specific(b)), p.signature("struct c_array"))
		text += block(append(slices.Clone(statements), call))
	}
	return text
}

// sections returns statements that prepare each buffer, and the arguments that result.
func (p procedure) sections() (statements, arguments []string) {
	for i := 0; i < len(p.Params); i++ {
		param := p.Params[i]
		name, access := param.Name, accesses[param.Direction]
		switch {
		case !isChoice(param):
			arguments = append(arguments, name)
		case param.Kind == spec.Memory || p.chapter == partitionedChapter:
			statements = append(statements, fmt.Sprintf("void *%s_ = section_refused(&sections);", name))
			arguments = append(arguments, name+"_")
		case p.startsItems(i):
			count, datatype := p.Params[i+1], p.Params[i+2]
			statements = append(statements,
				fmt.Sprintf("struct items %s_ = section_items(&sections, %[1]s, %s, *%s, *%s);", name, access, count.Name, datatype.Name))
			arguments = append(arguments, name+"_.address", fmt.Sprintf("&(%s){%s_.count}", p.cType(count), name), "&"+name+"_.datatype")
			i += 2
		default:
			statements = append(statements, fmt.Sprintf("void *%s_ = section_copy(&sections, %[1]s, %s);", name, access))
			arguments = append(arguments, name+"_")
		}
	}
	return statements, arguments
}

// startsItems reports whether the two parameters after a buffer say all that it holds.
// In a collective they may describe one rank's block, or two buffers.
func (p procedure) startsItems(i int) bool {
	return p.chapter != collectiveChapter && p.chapter != topologyChapter &&
		i+2 < len(p.Params) && p.Params[i+1].Kind == spec.Count && p.Params[i+2].Kind == spec.Datatype
}

// raise passes code to the error handler of the call's object.
func (p procedure) raise() string {
	subject := p.find(func(param spec.Param) bool {
		return param.Direction == spec.In && slices.Contains([]spec.Family{spec.Comms, spec.Wins, spec.Files, spec.Sessions}, param.Kind.Family)
	})
	if subject == nil {
		return "PMPI_Comm_call_errhandler(MPI_COMM_SELF, code);"
	}
	return fmt.Sprintf("PMPI_%s_call_errhandler(%[1]s_f2c(*%s), code);", handleName(subject.Kind), subject.Name)
}
