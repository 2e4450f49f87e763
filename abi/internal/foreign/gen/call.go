package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gomca/gomca/abi/internal/spec"
)

// call collects the parts of one function of a layer. The macros are in translate.h.
type call struct {
	spec.Function
	form                    spec.Form
	declarations, arguments []string
	before, after           []string // statements around the call of the core
}

// add translates a parameter.
func (c *call) add(p spec.Param) {
	declaration, argument := p.Declaration(c.form), p.Name
	family := identifier(p.Kind.Family)
	switch class := p.Kind.Class; {
	case class == spec.StringClass && p.Direction == spec.Out && strings.HasPrefix(p.Length, "MAX_"):
		argument = c.text(p)
	case family == "", p.Name == "location": // MPI_Get_address gives back any address as it is
	case p.Name == "array_of_errcodes":
		c.errorCodes()
	case class == spec.CallbackClass:
		argument = c.callback(p)
	case class == spec.PointerClass && p.Direction == spec.Out:
		c.after = append(c.after, fmt.Sprintf("if (outcome == MPI_SUCCESS) %s_out(%s);", family, p.Name))
	case class == spec.PointerClass || class == spec.BufferClass:
		argument = fmt.Sprintf("%s_in(%s)", family, p.Name)
	case class == spec.StatusClass:
		declaration = strings.Replace(declaration, p.Kind.C, "abi_status", 1)
		argument = c.status(p)
	case class == spec.HandleClass:
		declaration = strings.Replace(declaration, p.Kind.C, family+"_type", 1)
		argument = c.value(p, family)
	default:
		argument = c.value(p, family)
	}
	c.declarations = append(c.declarations, declaration)
	c.arguments = append(c.arguments, argument)
}

// around adds a macro before the call and one after it, and returns the core's argument.
func (c *call) around(before, after string, p spec.Param, more ...string) string {
	operands := "(" + strings.Join(append([]string{p.Name}, more...), ", ") + ");"
	c.before = append(c.before, before+operands)
	if after != "" {
		c.after = append(c.after, after+operands)
	}
	return "c_" + p.Name
}

var directions = map[spec.Direction]string{spec.In: "IN", spec.Out: "OUT", spec.InOut: "INOUT"}

// value is a handle or a number, or an array of them.
func (c *call) value(p spec.Param, family string) string {
	direction := directions[p.Direction]
	switch length := c.length(p); {
	case p.Array && length == "": // the ranks of a graph's edges, which are never special
		return p.Name
	case p.Array:
		return c.around("ARRAY_"+direction, "END_ARRAY_"+direction, p, p.Kind.C, family, length)
	case p.Direction == spec.In:
		return fmt.Sprintf("%s_in(%s)", family, p.Name)
	}
	return c.around("VALUE_"+direction, "END_VALUE", p, p.Kind.C, family)
}

// atRoot is C for whether the arguments of a spawn count.
const atRoot = "is_root(comms_in(comm), root)"

// errorCodes translates those of a spawn in place. Only its root knows their number.
func (c *call) errorCodes() {
	counts := "1, &maxprocs"
	if c.Name == "Comm_spawn_multiple" {
		counts = "count, array_of_maxprocs"
	}
	c.after = append(c.after, fmt.Sprintf("if (array_of_errcodes && %s) spawn_errors_out(%s, array_of_errcodes);", atRoot, counts))
}

// length is C for the length of an array, or empty.
func (c *call) length(p spec.Param) string {
	neighbors := strings.Contains(strings.ToLower(c.Name), "neighbor")
	isPointer := func(q spec.Param) bool { return q.Name == p.Length && q.Direction != spec.In }
	switch {
	case p.Name == "array_of_info":
		return atRoot + " ? count : 0"
	case slices.ContainsFunc(c.Params, isPointer):
		return fmt.Sprintf("%s ? *%[1]s : 0", p.Length)
	case p.Length != "" || p.Kind.Class != spec.HandleClass:
		return p.Length
	case p.Name == "sendtypes" && neighbors:
		return "count_neighbors(comms_in(comm), OUTGOING)"
	case p.Name == "recvtypes" && neighbors:
		return "count_neighbors(comms_in(comm), INCOMING)"
	case p.Name == "sendtypes":
		return "addresses_in(sendbuf) == MPI_IN_PLACE ? 0 : count_peers(comms_in(comm))"
	case p.Name == "recvtypes":
		return "count_peers(comms_in(comm))"
	}
	return "count"
}

func (c *call) status(p spec.Param) string {
	switch {
	case p.Array:
		return c.around("STATUSES_OUT", "END_STATUSES_OUT", p, p.Length)
	case p.Direction == spec.In:
		return c.around("STATUS_IN", "", p)
	}
	return c.around("STATUS_"+directions[p.Direction], "END_STATUS_"+directions[p.Direction], p)
}

// text is a string that the core writes, for which the ABI may promise less room.
func (c *call) text(p spec.Param) string {
	length := "NULL"
	if c.Params[len(c.Params)-1].Name == "resultlen" {
		length = "resultlen"
	}
	return c.around("STRING_OUT", "END_STRING_OUT", p, p.Length, length)
}

// callback goes through the adapter of its type, in callbacks.c. Those of MPI_T take nothing to translate.
func (c *call) callback(p spec.Param) string {
	if strings.HasPrefix(p.Kind.C, "MPI_T_") {
		return p.Name
	}
	return fmt.Sprintf("ADAPT(%s, %s)", p.Kind.C, p.Name)
}
