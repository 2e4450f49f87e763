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

//go:embed mpi-ext.h.tmpl
var extensionTemplate string

func header() string {
	var constants string
	for _, d := range spec.StandardABI {
		constants += cConstants(d)
	}
	return fillHeader(headerTemplate, constants, false)
}

// extensionHeader gives each constant two names, as Open MPI does.
func extensionHeader() string {
	var constants string
	for _, d := range spec.Extensions {
		constants += cConstants(d)
		for _, c := range d.Constants {
			constants += fmt.Sprintf("#define MPIX_%s MPI_%[1]s\n", c.Name)
		}
	}
	return fillHeader(extensionTemplate, constants, true)
}

func fillHeader(form, constants string, extensions bool) string {
	parts := struct{ Constants, Prototypes string }{Constants: constants}
	for _, c := range spec.Chapters {
		if c.Extension != extensions {
			continue
		}
		parts.Prototypes += "\n/* " + c.Title + " */\n"
		for _, f := range c.All() {
			for _, form := range f.Forms() {
				parts.Prototypes += f.Prototype(f.Prefix(), form) + ";\n" + f.Prototype("P"+f.Prefix(), form) + ";\n"
			}
		}
	}
	var text strings.Builder
	t := template.Must(template.New("").Funcs(template.FuncMap{"fields": strings.Fields}).Parse(form))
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
	alias := "ALIAS"
	if c.Extension {
		text, alias = text+"#include \"../../../libmpi/include/mpi-ext.h\"\n", "ALIAS_EXTENSION"
	}
	for _, f := range c.All() {
		for _, form := range f.Forms() {
			text += fmt.Sprintf("\n%s {\n%s}\n%s(%s);\n", f.Prototype("P"+f.Prefix(), form), cBody(f, form), alias, f.CName(form))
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
