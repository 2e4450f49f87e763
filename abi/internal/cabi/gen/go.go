package main

import (
	"fmt"
	"go/format"
	"log"
	"strings"
)

func goFile(body string, imports ...string) string {
	text := "// " + generated + "\n\npackage cabi\n\n"
	for _, path := range imports {
		if strings.Contains(body, path[strings.LastIndex(path, "/")+1:]+".") {
			text += fmt.Sprintf("import %q\n", "github.com/gomca/gomca/"+path)
		}
	}
	formatted, err := format.Source([]byte(text + body))
	if err != nil {
		log.Fatal(err)
	}
	return string(formatted)
}

func goConstants(all []constants) string {
	var values, types, classes string
	for _, c := range all {
		for i, name := range c.names {
			values += fmt.Sprintf("mpi%s = %d\n", camel(name), c.values[i])
			entry := fmt.Sprintf("mpi%s: \"MPI_%s\",\n", camel(name), name)
			switch {
			case i > 0 && c.values[i] == c.values[i-1]: // a synonym
			case c.cType == "MPI_Datatype":
				types += entry
			case name == "SUCCESS" || strings.HasPrefix(name, "ERR_"):
				classes += entry
			}
		}
	}
	return goFile("const (\n" + values + ")\n\nvar typeNames = map[handle]string{\n" + types + "}\n\nvar classNames = map[int]string{\n" + classes + "}\n")
}

// goCalls has, for each function, one that decodes its arguments.
func goCalls(sections []*section) string {
	var table, decoders string
	for _, f := range functionsOf(sections) {
		table += fmt.Sprintf("{name: \"MPI_%s\"%s", f.name, f.subject())
		switch {
		case !f.section.works:
			table += fmt.Sprintf(", run: unsupported(%q)", f.section.title)
		case !f.inC:
			table += ", run: call" + camel(f.name)
			decoders += f.decoder()
		}
		table += "},\n"
	}
	return goFile("\n\nvar calls = [...]call{\n"+table+"}\n"+decoders, "internal/objects/coll", "internal/objects/comm", "internal/objects/datatype", "mca/pml")
}

// subject says which argument has the error handler.
func (f *function) subject() string {
	for i, p := range f.parameters() {
		if p.base == "anycomm" {
			p.base = "comm"
		}
		if (p.base == "comm" || p.base == "session" || p.base == "errhandler" && f.section.title == "Sessions") && (p.suffix == "" || p.suffix == "~") {
			return fmt.Sprintf(", subject: %sKind, position: %d", p.base, i)
		}
	}
	return ""
}

func (f *function) decoder() string {
	var checks, arguments string
	position, inStruct := 0, false
	for _, word := range f.words {
		p, isParameter := parseParameter(word)
		if !isParameter {
			word = strings.TrimPrefix(word, "=")
			if inStruct = strings.HasSuffix(word, "{") || inStruct && word != "}"; !strings.HasSuffix(word, "{") {
				word += ", "
			}
			arguments += word
			continue
		}
		value := fmt.Sprintf("a[%d]", position)
		position++
		if p.required() {
			checks += fmt.Sprintf("if address(%s).null() {\nreturn nullArgument(%q)\n}\n", value, p.name)
		}
		expression, canFail := p.decode(value, inStruct)
		switch {
		case canFail && p.hidden:
			checks += fmt.Sprintf("if _, err := %s; err != nil {\nreturn err\n}\n", expression)
		case canFail:
			checks += fmt.Sprintf("%sArg, err := %s\nif err != nil {\nreturn err\n}\n", p.name, expression)
			expression = p.name + "Arg"
		}
		if !p.hidden {
			arguments += expression + ", "
		}
	}
	return fmt.Sprintf("\nfunc call%s(a *Arguments, wide bool) error {\n%sreturn %s(%s)\n}\n", camel(f.name), checks, f.goName, arguments)
}
