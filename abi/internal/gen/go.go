package main

import (
	"fmt"
	"go/format"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gomca/gomca/abi/internal/spec"
)

// goFile makes a file of package cabi, which uses the packages of those names.
func goFile(body string, packages map[string]bool) string {
	text := "// " + notice + "\n\npackage cabi\n\n"
	if len(packages) > 0 {
		text += "import (\n"
		for _, name := range slices.Sorted(maps.Keys(packages)) {
			text += fmt.Sprintf("%q\n", importPath(name))
		}
		text += ")\n\n"
	}
	formatted, err := format.Source([]byte(text + body))
	if err != nil {
		log.Fatal(err)
	}
	return string(formatted)
}

func importPath(name string) string {
	for _, parent := range []string{"internal/objects/", "mca/"} {
		if _, err := os.Stat(filepath.Join(root, parent, name)); err == nil {
			return "github.com/gomca/gomca/" + parent + name
		}
	}
	log.Fatalf("the table uses a package %s, which is in neither internal/objects nor mca", name)
	return ""
}

// camel turns COMM_WORLD or Comm_world into CommWorld.
func camel(name string) (joined string) {
	for part := range strings.SplitSeq(name, "_") {
		joined += strings.ToUpper(part[:1]) + strings.ToLower(part[1:])
	}
	return joined
}

func goConstants() string {
	var values, typeNames string
	for _, d := range spec.AllConstants {
		for i, c := range d.Constants {
			values += fmt.Sprintf("mpi%s = %d\n", camel(c.Name), c.Value)
			isSynonym := i > 0 && c.Value == d.Constants[i-1].Value
			if d.Family == spec.Datatypes && !isSynonym {
				typeNames += fmt.Sprintf("mpi%s: \"MPI_%s\",\n", camel(c.Name), c.Name)
			}
		}
	}
	last := spec.Chapters[len(spec.Chapters)-1]
	return goFile(fmt.Sprintf("const (\n%s)\n\nvar typeNames = map[handle]string{\n%s}\n\n// calls has each function at half its ID.\nvar calls [%d]call\n",
		values, typeNames, (last.Number+1)*spec.ChapterSize), nil)
}

// goCalls enters a chapter's functions in cabi's list, each with one that decodes its arguments.
func goCalls(c *spec.Chapter) string {
	var entries, decoders string
	packages := map[string]bool{}
	for _, f := range c.All() {
		if f.Body != "" {
			continue
		}
		run := "call" + camel(f.Name) // the report of a hang finds the call by this name
		decoders += fmt.Sprintf("\nfunc %s(a *Arguments, wide bool) error {\n%s}\n", run, decoder(f, packages))
		if strings.HasPrefix(f.Name, "T_") {
			run = fmt.Sprintf("asTool(%s, %t), quiet: true", run, f.Name == "T_init_thread")
		}
		subject := ""
		if i, found := f.Subject(); found {
			subject = fmt.Sprintf(", subject: %s, position: %d", f.Params[i].Kind.Subject, i)
		}
		entries += fmt.Sprintf("calls[%d] = call{name: \"%s\", run: %s%s}\n", f.ID/2, f.Prefix()+f.Name, run, subject)
	}
	return goFile("func init() {\n"+entries+"}\n"+decoders, packages)
}
