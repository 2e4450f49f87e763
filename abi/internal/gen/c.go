package main

import (
	"cmp"
	_ "embed"
	"fmt"
	"log"
	"strings"
	"text/template"

	"github.com/gomca/gomca/abi/internal/spec"
)

//go:embed mpi.h.tmpl
var headerTemplate string

func header() string {
	var parts struct{ Constants, Prototypes string }
	for _, d := range spec.StandardABI {
		parts.Constants += cConstants(d)
	}
	for _, c := range spec.Chapters {
		parts.Prototypes += "\n/* " + c.Title + " */\n"
		for _, f := range c.All() {
			for _, form := range f.Forms() {
				parts.Prototypes += f.Prototype("MPI_", form) + ";\n" + f.Prototype("PMPI_", form) + ";\n"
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

func cConstants(d spec.Definition) string {
	var lines []string
	for _, c := range d.Constants {
		switch d.Style {
		case spec.Enum:
			lines = append(lines, fmt.Sprintf("    MPI_%s = %d", c.Name, c.Value))
		case spec.Macro:
			lines = append(lines, fmt.Sprintf("#define MPI_%s %d\n", c.Name, c.Value))
		case spec.Cast:
			lines = append(lines, fmt.Sprintf("#define MPI_%s ((%s)%#x)\n", c.Name, d.C, c.Value))
		}
	}
	members := strings.Join(lines, ",\n")
	switch {
	case d.Style != spec.Enum:
		return strings.Join(lines, "")
	case d.C == "":
		return fmt.Sprintf("enum {\n%s\n};\n", members)
	}
	return fmt.Sprintf("typedef enum %s {\n%s\n} %[1]s;\n", d.C, members)
}

// exports defines each PMPI_ function, and its MPI_ name as a weak alias, which a profiler may replace.
func exports(c *spec.Chapter) string {
	text := "// " + notice + "\n\n//go:build libmpi\n\n#include \"../../glue/mpi_glue.h\"\n"
	for _, f := range c.All() {
		for _, form := range f.Forms() {
			text += fmt.Sprintf("\n%s {\n%s}\nALIAS(%s);\n", f.Prototype("PMPI_", form), cBody(f, form), f.CName(form))
		}
	}
	return text
}

func cBody(f spec.Function, form spec.Form) (text string) {
	if f.Body != "" {
		return "    " + f.Body + "\n"
	}
	if f.Shortcut != "" {
		text = "    " + f.Shortcut + "\n"
	}
	var words []string
	for _, p := range f.Params {
		words = append(words, "(intptr_t)"+p.Name)
	}
	enter := "enter"
	if f.Try != "" {
		enter = "enter_short"
	}
	return text + fmt.Sprintf("    return %s(%d, (intptr_t[]){%s});\n", enter, f.ID+int(form), cmp.Or(strings.Join(words, ", "), "0"))
}
