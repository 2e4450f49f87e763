package main

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/gomca/gomca/abi/internal/foreign"
	"github.com/gomca/gomca/abi/internal/spec"
)

// converts matches the functions between C's values and Fortran's, which do not call the core.
var converts = regexp.MustCompile(`_((c|f|f08)2(c|f|f08)|toint|fromint)$`)

// short matches the functions whose translation is inlined. The rest call it, and so compile sooner.
var short = regexp.MustCompile(`^(Send|Recv|Isend|Irecv|Sendrecv|Iprobe|(Wait|Test)(all|any)?|Start|Get_count|Type_get_extent|Comm_rank|Comm_size|` +
	`Barrier|Bcast|Reduce|Allreduce|Put|Get|Accumulate|Fetch_and_op|Compare_and_swap|Win_flush)$`)

// The table cannot say these few things. A parameter is in the ABI's terms, and c_NAME in the core's.
var (
	// first is C that runs before any translation.
	first = map[string]string{
		"Init":          "check_libraries();",
		"Init_thread":   "check_libraries();",
		"Session_init":  "check_libraries();",
		"File_set_view": "disp = displacement_in(disp);",
		"T_pvar_start":  "handle = pvar_handle_in(handle);",
		"T_pvar_stop":   "handle = pvar_handle_in(handle);",
		"T_pvar_reset":  "handle = pvar_handle_in(handle);",
	}
	// instead is the function that is called in place of the core's.
	instead = map[string]string{
		"Type_struct":        "struct_with_markers",
		"Type_create_struct": "struct_with_markers",
	}
	// afterSuccess is C that runs once the core has succeeded.
	afterSuccess = map[string]string{
		"Abi_get_version":     "*abi_major = *abi_minor = -1;",
		"Get_version":         "version_out(version, subversion);",
		"Attr_get":            "if (*flag) attribute_out(keyvals_in(keyval), attribute_val);",
		"Comm_get_attr":       "if (*flag) attribute_out(keyvals_in(comm_keyval), attribute_val);",
		"Win_get_attr":        "if (*flag) attribute_out(keyvals_in(win_keyval), attribute_val);",
		"Type_get_contents":   "contents_out(datatypes_in(datatype), array_of_integers);",
		"Type_get_contents_c": "contents_out(datatypes_in(datatype), array_of_integers);",
	}
)

// functions writes the layer's form of each function in the table.
func functions(abi *foreign.ABI) string {
	var text strings.Builder
	text.WriteString("#include \"layer.h\"\n\n" + conversions())
	for _, c := range spec.Chapters {
		for _, f := range c.All() {
			if converts.MatchString(f.Name) {
				continue
			}
			for _, form := range f.Forms() {
				text.WriteString(function(f, form))
			}
			if abi.PersistentPrefix != "" && f.Collective && strings.HasSuffix(f.Name, "_init") {
				fmt.Fprintf(&text, "EXPORT_AS(%s%s, %[2]s)\n", abi.PersistentPrefix, f.Name)
			}
		}
	}
	return text.String()
}

func function(f spec.Function, form spec.Form) string {
	name := f.CName(form)
	c := call{Function: f, form: form}
	for _, p := range f.Params {
		c.add(p)
	}
	if f.Variadic {
		c.declarations = append(c.declarations, "...")
	}
	result, attribute := cmp.Or(f.Result, spec.Int).C, ""
	if short.MatchString(f.Name) {
		attribute = "__attribute__((flatten)) "
	}
	invocation := fmt.Sprintf("%s(%s)", cmp.Or(instead[name], "gomca_mpi_"+name), strings.Join(c.arguments, ", "))
	lines := append([]string{first[name]}, c.before...)
	if f.Result != nil {
		lines = append(lines, "return "+invocation+";")
	} else {
		lines = append(append(lines, "int outcome = "+invocation+";"), c.after...)
		if afterSuccess[name] != "" {
			lines = append(lines, "if (outcome == MPI_SUCCESS) { "+afterSuccess[name]+" }")
		}
		lines = append(lines, "return result_out(outcome);")
	}
	variant := ""
	if f.Extension {
		variant = "_EXTENSION"
	}
	return fmt.Sprintf("\nCORE%[6]s(%[1]s);\n%sstatic %s layer_%[1]s(%[4]s) {\n    %s\n}\nEXPORT%s(%[1]s)\n", name, attribute, result,
		cmp.Or(strings.Join(c.declarations, ", "), "void"), strings.TrimSpace(strings.Join(lines, "\n    ")), variant)
}
