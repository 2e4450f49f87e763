package main

import (
	"fmt"
	"strings"
)

// The kind of a parameter is a number or a handle, perhaps with a suffix:
//
//	kind*     a pointer, which must not be null
//	kind[]    an array, and kind[c] a constant one
//	kind~     a handle that Go checks itself
//
// or else one of the pointers, or a C type with dots for its spaces and with "+"
// where the large-count form has "_c".

// numbers gives the C types in the ordinary and in the large-count form.
var numbers = map[string][2]string{
	"int": {"int", "int"}, "bool": {"int", "int"}, "anytag": {"int", "int"},
	"count": {"int", "MPI_Count"}, "offset": {"int", "MPI_Aint"}, "bytes": {"MPI_Aint", "MPI_Count"},
	"aint": {"MPI_Aint", "MPI_Aint"}, "large": {"MPI_Count", "MPI_Count"}, "position": {"MPI_Offset", "MPI_Offset"},
}

// handles gives the C type, and the Go function that finds the object.
var handles = map[string][2]string{
	"comm": {"MPI_Comm", "commOf"}, "group": {"MPI_Group", "groups.get"}, "type": {"MPI_Datatype", "types.get"},
	"op": {"MPI_Op", "ops.get"}, "info": {"MPI_Info", "infos.get"}, "hints": {"MPI_Info", "hintsOf"},
	"errhandler": {"MPI_Errhandler", "errhandlers.get"}, "session": {"MPI_Session", "sessions.get"},
	"anycomm": {"MPI_Comm", "comms.get"}, // also one whose MPI_Comm_idup has not ended
	"request": {"MPI_Request"}, "message": {"MPI_Message"}, "win": {"MPI_Win"}, "file": {"MPI_File"},
}

var pointers = map[string]struct {
	c, decode string
	required  bool
}{
	"in": {"const void *", "address(%s)", false}, "buf": {"void *", "address(%s)", false},
	"ref":    {"void *", "at[address](%s)", true},
	"string": {"const char *", "address(%s).string()", true},
	"text":   {"char *", "address(%s)", true}, "buffer": {"char *", "address(%s)", false},
	"status": {"MPI_Status *", "optional[status](%s)", false}, "status[]": {"MPI_Status *", "statuses(%s)", false},
	"status*": {"MPI_Status *", "at[status](%s)", true}, "seen": {"const MPI_Status *", "at[status](%s)", true},
}

type parameter struct {
	name, base, suffix string
	hidden             bool
}

// parseParameter reports false for a word that C does not see.
func parseParameter(word string) (p parameter, ok bool) {
	if word[0] == '=' || strings.ContainsAny(word, "{}") || word == "..." {
		return p, false
	}
	word, p.hidden = strings.CutPrefix(word, "_")
	if p.name, p.base, ok = strings.Cut(word, ":"); !ok {
		p.base = p.name
	}
	if i := strings.IndexAny(p.base, "*[~"); i >= 0 && pointers[p.base].c == "" && !strings.Contains(p.base, ".") {
		p.base, p.suffix = p.base[:i], p.base[i:]
	}
	return p, true
}

func (f *function) parameters() (all []parameter) {
	for _, word := range f.words {
		if p, ok := parseParameter(word); ok {
			all = append(all, p)
		}
	}
	return all
}

// declaration is the parameter in C, in the ordinary form (0) or the large-count one (1).
func (p parameter) declaration(form int) string {
	c := numbers[p.base][form] + handles[p.base][0] + pointers[p.base].c
	if c == "" {
		c = strings.NewReplacer(".", " ", "+", [2]string{"", "_c"}[form]).Replace(p.base)
	}
	if !strings.HasSuffix(c, "*") {
		c += " "
	}
	switch p.suffix {
	case "*":
		return c + "*" + p.name
	case "[c]":
		return "const " + c + p.name + "[]"
	case "~":
		return c + p.name
	}
	return c + p.name + p.suffix
}

// decode gives the Go expression for the parameter, whose value is word. If it
// can fail, the expression also gives an error.
func (p parameter) decode(word string, inStruct bool) (expression string, canFail bool) {
	number, isNumber := numbers[p.base]
	_, isHandle := handles[p.base]
	wide := fmt.Sprint(number[0] != "int")
	if number[0] == "int" && number[1] != "int" {
		wide = "wide"
	}
	format := pointers[p.base].decode
	switch {
	case p.suffix == "*" && isHandle:
		format = "at[handle](%s)"
	case p.suffix == "*" && p.base == "int":
		format = "at[int32](%s)"
	case p.suffix == "*":
		format = "number{address(%s), " + wide + "}"
	case isHandle && strings.HasPrefix(p.suffix, "["):
		format = "handleList(%s)"
	case isHandle && (inStruct || p.suffix == "~"):
		format = "handle(%s)"
	case isHandle:
		format, canFail = handles[p.base][1]+"(handle(%s))", true
	case p.suffix != "":
		format = "list{address(%s), " + wide + "}"
	case p.base == "anytag":
		format, canFail = "receiveTag(int(%s))", true
	case p.base == "bool":
		format = "%s != 0"
	case isNumber:
		format = "int(%s)"
	case format == "":
		format = "address(%s)"
	}
	return fmt.Sprintf(format, word), canFail
}

func (p parameter) required() bool { return p.suffix == "*" || pointers[p.base].required }
