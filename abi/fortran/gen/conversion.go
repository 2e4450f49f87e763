package main

import (
	"fmt"
	"log"
	"strings"

	"github.com/gomca/gomca/abi/internal/spec"
)

// conversion gathers the C statements that an entry point runs around its call of C.
// A dummy argument x is a pointer, and its converted value is the variable x_.
type conversion struct {
	procedure
	binding       binding
	before, after []string
}

func (c *conversion) first(format string, values ...any) {
	c.before = append(c.before, fmt.Sprintf(format, values...))
}

func (c *conversion) then(format string, values ...any) {
	c.after = append(c.after, fmt.Sprintf(format, values...))
}

// argument returns what C gets for a parameter.
func (c *conversion) argument(p spec.Param) string {
	switch {
	case !c.inFortran(p):
		return "0"
	case isText(p):
		return c.text(p)
	case p.Kind == spec.Buffer:
		return "buffer_f2c(" + p.Name + ")"
	case p.Kind == spec.Weights:
		return "weights_f2c(" + p.Name + ")"
	case p.Kind == spec.Memory:
		return c.memory(p)
	case p.Kind == spec.Value:
		return c.value(p)
	}
	switch p.Kind.Class {
	case spec.HandleClass:
		return c.handle(p)
	case spec.StatusClass:
		return "status_f2c(" + p.Name + ")"
	case spec.CallbackClass:
		return c.callback(p)
	default:
		return c.number(p)
	}
}

// number also serves logicals, whose true value C reads as true, and which take C's 1 for true.
func (c *conversion) number(p spec.Param) string {
	widened := c.narrow() && p.Kind.C == "MPI_Aint"
	switch {
	case p.Name == "array_of_errcodes":
		return "errcodes_f2c(" + p.Name + ")"
	case p.Kind == spec.Index && p.Array:
		c.first("*outcount = 0;")
		c.then("for (int i = 0; i < *outcount; i++) %s[i]++;", p.Name)
	case p.Kind == spec.Index:
		c.first("*%s = MPI_UNDEFINED;", p.Name)
		c.then("*%s = index_c2f(*%[1]s);", p.Name)
	case widened && p.Array:
		c.first("MPI_Aint *%s_ = take(&scratch, *count, sizeof(MPI_Aint));", p.Name)
		c.first("for (int i = 0; i < *count; i++) %s_[i] = %[1]s[i];", p.Name)
		return p.Name + "_"
	case widened && p.Direction == spec.Out:
		c.first("MPI_Aint %s_ = 0;", p.Name)
		c.then("*%s = %[1]s_;", p.Name)
		return "&" + p.Name + "_"
	case p.Direction == spec.InOut && c.find(func(text spec.Param) bool { return isText(text) && text.Length == p.Name }) != nil:
		// C counts a string's terminator, and takes 0 as a question about the length.
		c.first("int %s_ = *%[1]s > 0 && *%[1]s < INT32_MAX ? *%[1]s + 1 : *%[1]s;", p.Name)
		c.first("bool has_room = *%s > 0;", p.Name)
		c.then("if (%s) *%s = %[2]s_ - 1;", c.found(), p.Name)
		return "&" + p.Name + "_"
	case p.Kind == spec.Keyval && p.Direction == spec.In:
		return "key_f2c(*" + p.Name + ")"
	case p.Direction == spec.In && !p.Array:
		return "*" + p.Name
	}
	return p.Name
}

// found is the condition on which a call has given its results.
func (c *conversion) found() string {
	if c.param("flag") != nil {
		return "!code && *flag"
	}
	return "!code"
}

// handleName is the handle's name in those of its conversions.
func handleName(k *spec.Kind) string {
	return strings.Replace(strings.TrimPrefix(k.C, "MPI_"), "Datatype", "Type", 1)
}

// A handle that C leaves at 0, which no ABI uses, was not written.
func (c *conversion) handle(p spec.Param) string {
	name := handleName(p.Kind)
	switch {
	case p.Array:
		c.handleArray(p)
		return p.Name + "_"
	case p.Direction == spec.In:
		return fmt.Sprintf("%s_f2c(*%s)", name, p.Name)
	case p.Direction == spec.InOut:
		c.first("%s %s_ = %s_f2c(*%[2]s);", p.Kind.C, p.Name, name)
	default:
		c.first("%s %s_ = 0;", p.Kind.C, p.Name)
	}
	if c.Name != "Cancel" { // whose request is a constant in Fortran
		c.then("if (%s_) *%[1]s = %s_c2f(%[1]s_);", p.Name, name)
	}
	return "&" + p.Name + "_"
}

func (c *conversion) handleArray(p spec.Param) {
	name, each := handleName(p.Kind), fmt.Sprintf("for (ptrdiff_t i = 0; i < %s_count; i++)", p.Name)
	c.first("ptrdiff_t %s_count = %s;", p.Name, c.length(p))
	c.first("%s *%s_ = take(&scratch, %[2]s_count, sizeof(%[1]s));", p.Kind.C, p.Name)
	if p.Direction == spec.Out {
		c.first("%s %s_[i] = 0;", each, p.Name)
	} else {
		c.first("%s %s_[i] = %s_f2c(%[2]s[i]);", each, p.Name, name)
	}
	if p.Direction != spec.In {
		c.then("%s if (%s_[i]) %[2]s[i] = %s_c2f(%[2]s_[i]);", each, p.Name, name)
	}
}

// length is that of an array of handles.
func (c *conversion) length(p spec.Param) string {
	switch {
	case p.Name == "array_of_info":
		return "is_root(*comm, *root) ? *count : 0"
	case p.Length != "":
		return "*" + p.Length
	case c.chapter == topologyChapter:
		return fmt.Sprintf("neighbor_count(*comm, %t)", p.Name == "sendtypes")
	case p.Name == "sendtypes":
		return "sendbuf == F_IN_PLACE ? 0 : peer_count(*comm)"
	case p.Name == "recvtypes":
		return "peer_count(*comm)"
	}
	return "*count"
}

func (c *conversion) text(p spec.Param) string {
	const atRoot = "is_root(*comm, *root) ? %s(&scratch, %s, %[2]s_length%s) : NULL"
	switch {
	case p.Name == "argv":
		return fmt.Sprintf(atRoot, "argv_f2c", p.Name, "")
	case p.Name == "array_of_argv":
		return fmt.Sprintf(atRoot, "argvs_f2c", p.Name, ", *count")
	case p.Name == "array_of_commands":
		return fmt.Sprintf(atRoot, "commands_f2c", p.Name, ", *count")
	case p.Direction != spec.In:
		c.textResult(p)
		return p.Name + "_"
	case strings.HasSuffix(c.Name, "_set_name") || c.Name == "Add_error_string": // where leading blanks count
		return fmt.Sprintf("string_f2c(&scratch, %s, %[1]s_length)", p.Name)
	}
	return fmt.Sprintf("word_f2c(&scratch, %s, %[1]s_length)", p.Name)
}

func (c *conversion) textResult(p spec.Param) {
	room, condition := c.param(p.Length), c.found()
	if room == nil {
		c.first("char %s_[LONGEST_STRING];", p.Name)
	} else {
		c.first("char *%s_ = take(&scratch, *%s + 1L, 1);", p.Name, p.Length)
	}
	if room != nil && room.Direction == spec.InOut {
		condition += " && has_room"
	}
	c.then("if (%s) string_c2f(%s_, %[2]s, %[2]s_length);", condition, p.Name)
}

func (c *conversion) memory(p spec.Param) string {
	switch {
	case p.Direction == spec.In:
		return "memory_f2c(" + p.Name + ")"
	case p.Name == "buffer_addr" && c.binding == integers: // it is any variable there, and means nothing
		return "&(void *){0}"
	}
	return p.Name
}

// value converts an attribute's value, or the extra state of callbacks.
func (c *conversion) value(p spec.Param) string {
	if p.Name == "extra_state" {
		return c.state()
	}
	key := c.find(func(param spec.Param) bool { return param.Kind == spec.Keyval }).Name
	if p.Direction == spec.In {
		c.first("void *%s_ = attribute_f2c(*%s, *%[1]s);", p.Name, key)
		c.then("if (code) free_attribute(*%s, %s_);", key, p.Name)
		return p.Name + "_"
	}
	c.first("void *%s_;", p.Name)
	c.then("if (%s) *%s = attribute_c2f(*%s, %[2]s_);", c.found(), p.Name, key)
	return "&" + p.Name + "_"
}

func (c *conversion) state() string {
	callbacks := ""
	for _, p := range c.Params {
		if p.Kind.Class == spec.CallbackClass {
			callbacks += p.Name + ", "
		}
	}
	switch c.Name {
	case "Grequest_start":
		return "request_state(" + callbacks + "extra_state)"
	case "Register_datarep":
		return "datarep_state(" + callbacks + "*extra_state)"
	}
	return fmt.Sprintf("key_state(%s*extra_state, %t)", callbacks, c.narrow())
}

// callback gives the function of callbacks.h that stands in for a procedure.
func (c *conversion) callback(p spec.Param) string {
	owner, role, _ := strings.Cut(strings.TrimPrefix(p.Kind.C, "MPI_"), "_")
	role, _, _ = strings.Cut(role, "_")
	switch {
	case owner == "User":
		return "operation_f2c(" + p.Name + ")"
	case owner == "Copy" || owner == "Delete":
		return strings.ToLower(owner) + "_Comm_attribute"
	case role == "copy" || role == "delete":
		return role + "_" + owner + "_attribute"
	case role == "errhandler":
		return owner + "_handler_f2c(" + p.Name + ")"
	case owner == "Grequest":
		return role + "_request"
	case role == "extent":
		return "datarep_extent"
	case p.Name == "read_conversion_fn":
		return "reader_f2c(" + p.Name + ")"
	case p.Name == "write_conversion_fn":
		return "writer_f2c(" + p.Name + ")"
	}
	log.Fatalf("MPI_%s: Fortran has no stand-in for a %s", c.Name, p.Kind.C)
	return ""
}
