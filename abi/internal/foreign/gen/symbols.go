package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gomca/gomca/abi/internal/foreign"
	"github.com/gomca/gomca/abi/internal/spec"
)

// symbols writes what the ABI's library has beside the standard's functions.
func symbols(abi *foreign.ABI) string {
	var text strings.Builder
	text.WriteString("#include \"layer.h\"\n\n")
	for _, name := range abi.Extensions {
		subject := "comms_out(MPI_COMM_WORLD)"
		if strings.HasPrefix(name, "MPIX_Comm_") && !strings.Contains(name, "_create_") {
			subject = "first"
		}
		fmt.Fprintf(&text, "int P%s(abi_handle first) { return refuse_extension(%[1]q, %s); }\n", name, subject)
		fmt.Fprintf(&text, "int %s(abi_handle) __attribute__((weak, alias(\"P%[1]s\")));\n", name)
	}
	for _, name := range abi.Private {
		fmt.Fprintf(&text, "void %s(void) { refuse_private(%[1]q); }\n", name)
	}
	if abi.Objects != nil {
		text.WriteString(objects(abi.Objects))
	}
	return text.String()
}

// objects defines the variables, and lists each with the core's handle.
func objects(groups []foreign.Objects) string {
	handles := map[string]int64{}
	for _, c := range standard(handleFamilies...) {
		handles[c.Name] = c.Value
	}
	var definitions, list strings.Builder
	for _, group := range groups {
		for _, symbol := range slices.Sorted(maps.Keys(group.Constants)) {
			fmt.Fprintf(&definitions, "_Alignas(32) char %s[%d];\n", symbol, group.Size)
			fmt.Fprintf(&list, "    {%s, %#x},\n", symbol, handles[group.Constants[symbol]])
		}
	}
	return fmt.Sprintf("%s\nconst struct object predefined_objects[] = {\n%s    {NULL, 0},\n};\n", &definitions, &list)
}

// conversions writes the functions between the handles of C and integers, which are Fortran's.
func conversions() string {
	var text strings.Builder
	for _, family := range handleFamilies {
		name := identifier(family)
		prefix := strings.ToUpper(name[:1]) + strings.TrimSuffix(name[1:], "s")
		if family == spec.Datatypes {
			prefix = "Type"
		}
		fmt.Fprintf(&text, "CONVERSIONS(%s, %s)\n", prefix, name)
	}
	return text.String()
}
