package main

import (
	_ "embed"
	"fmt"
	"log"
	"slices"
	"strings"
	"text/template"
)

//go:embed mpi.h.tmpl
var headerTemplate string

// forms gives the suffixes of the function's names.
func (f *function) forms() []string {
	if f.large {
		return []string{"", "_c"}
	}
	return []string{""}
}

func (f *function) prototype(prefix string, form int) string {
	var list []string
	for _, p := range f.parameters() {
		list = append(list, p.declaration(form))
	}
	if slices.Contains(f.words, "...") {
		list = append(list, "...")
	}
	if list == nil {
		list = []string{"void"}
	}
	return fmt.Sprintf("%s %s%s%s(%s)", f.result, prefix, f.name, f.forms()[form], strings.Join(list, ", "))
}

func (c constants) inC() (text string) {
	enum, isEnum := strings.CutPrefix(c.cType, "enum")
	var members []string
	for i, name := range c.names {
		switch value := c.values[i]; {
		case isEnum:
			members = append(members, fmt.Sprintf("    MPI_%s = %d", name, value))
		case c.cType == "macro":
			text += fmt.Sprintf("#define MPI_%s %d\n", name, value)
		default:
			text += fmt.Sprintf("#define MPI_%s ((%s)%#x)\n", name, c.cType, value)
		}
	}
	switch body := " {\n" + strings.Join(members, ",\n") + "\n}"; {
	case isEnum && enum == "":
		return "enum" + body + ";\n"
	case isEnum:
		return "typedef enum" + enum + body + enum + ";\n"
	}
	return text
}

func header(sections []*section, all []constants) string {
	var parts struct{ Constants, Prototypes string }
	for _, c := range all {
		parts.Constants += c.inC()
	}
	for _, s := range sections {
		parts.Prototypes += "\n/* " + s.title + map[bool]string{false: ": these raise MPI_ERR_UNSUPPORTED_OPERATION"}[s.works] + " */\n"
		for _, f := range s.functions {
			for form := range f.forms() {
				parts.Prototypes += f.prototype("MPI_", form) + ";\n" + f.prototype("PMPI_", form) + ";\n"
			}
		}
	}
	var text strings.Builder
	t := template.Must(template.New("").Funcs(template.FuncMap{"fields": strings.Fields}).Parse(headerTemplate))
	if err := t.Execute(&text, parts); err != nil {
		log.Fatal(err)
	}
	return text.String()
}

// exports defines each PMPI_ function, and its MPI_ name as a weak alias, which a profiler may replace.
func exports(sections []*section) string {
	text := "//go:build libmpi\n\n// " + generated + "\n\n#include \"mpi_glue.h\"\n"
	for id, f := range functionsOf(sections) {
		words := []string{}
		for _, p := range f.parameters() {
			words = append(words, "(intptr_t)"+p.name)
		}
		if len(words) == 0 {
			words = []string{"0"}
		}
		for form, suffix := range f.forms() {
			text += "\n" + f.prototype("PMPI_", form) + " {\n"
			if f.shortcut != "" {
				text += "    " + f.shortcut + "\n"
			}
			if !f.inC {
				text += fmt.Sprintf("    return enter(%d, (intptr_t[]){%s});\n", 2*id+form, strings.Join(words, ", "))
			}
			text += fmt.Sprintf("}\nALIAS(%s%s);\n", f.name, suffix)
		}
	}
	return text
}
