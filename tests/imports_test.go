package tests

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/gomca/gomca/internal/testing/jobtest"
)

const module = "github.com/gomca/gomca/"

// The layers, from the lowest. Each pattern includes those before it.
const (
	// helpers know nothing of MPI or of components.
	helpers = `internal/(textfile|ranges|intervals|queue|elem|cpus|child|silence)`
	// authors is all that the author of a component can import.
	authors = `params|mca.*`
	// model is the component model, with the protocol that it hides from authors.
	model   = helpers + `|` + authors + `|internal/plugin.*`
	ranks   = model + `|registry.*|components.*|internal/runtime.*`
	objects = ranks + `|internal/objects.*`
	// programs adds what Go programs import, and the launcher.
	programs = objects + `|mpi|shmem|internal/launch.*`
	tools    = programs + `|internal/(tools|testing).*`
)

// layers says what each package may import from the module. The first line that
// matches a package holds for it.
var layers = []struct{ importer, mayImport string }{
	{helpers, helpers},
	{`params`, helpers},
	{`mca/\w+/\w+test`, authors + `|internal/testing/conform.*`}, // the kits run whole stacks
	{`mca.*|internal/plugin.*`, model},
	{`components.*`, authors + `|components.*|internal/queue`}, // plain containers give ours no advantage
	{`plugins.*`, authors + `|components.*`},
	{`examples.*`, authors + `|components/\w+/\w+|mpi|shmem`},
	{`registry.*`, model + `|registry.*`},
	{`internal/runtime.*`, ranks},
	{`internal/objects.*`, objects},
	{`internal/launch.*`, ranks + `|internal/launch.*`},
	{`mpi|shmem`, objects},
	{`abi.*`, objects + `|abi.*`},
	{`(mpi|shmem)/\w+test`, programs + `|mpi/mpitest`},
	{`internal/testing.*`, programs + `|internal/testing.*`},
	{`internal/tools.*`, programs + `|internal/tools.*`},
	{`cmd.*`, tools},
}

// mayBeUnsafe lists the packages that may import unsafe.
const mayBeUnsafe = `mca/shm|internal/testing/seccomp|mca/device|internal/plugin/wire|internal/elem|internal/objects/datatype|abi/.*|components/internal/.*`

func matches(pattern, text string) bool {
	return regexp.MustCompile(`^(` + pattern + `)$`).MatchString(text)
}

func mayImport(importer, imported string) bool {
	if imported == "unsafe" {
		return matches(mayBeUnsafe, importer)
	}
	ours, ok := strings.CutPrefix(imported, module)
	if !ok {
		return true
	}
	for _, layer := range layers {
		if matches(layer.importer, importer) {
			return matches(layer.mayImport, ours)
		}
	}
	return false
}

// The sources are parsed, and not listed by go, to see those of every build tag.
func TestImportsRunOneWay(t *testing.T) {
	root, files := os.DirFS(jobtest.Root()), 0
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && matches(`testdata|\..+`, entry.Name()) {
			return fs.SkipDir
		}
		if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path.Join(jobtest.Root(), name), nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		files++
		for _, spec := range file.Imports {
			if imported := strings.Trim(spec.Path.Value, `"`); !mayImport(path.Dir(name), imported) {
				t.Errorf("%s may not import %s", name, imported)
			}
		}
		return nil
	})
	if err != nil || files == 0 {
		t.Fatalf("read %d files: %v", files, err)
	}
}
