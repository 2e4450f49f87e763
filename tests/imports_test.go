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

	"github.com/gomca/gomca/internal/jobtest"
)

const module = "github.com/gomca/gomca/"

// layers says what each package may import from the module. The first line that
// matches a package holds for it.
var layers = []struct{ importer, mayImport string }{
	{`internal/(textfile|ranges)`, ``},
	{`params`, `internal/textfile`},
	{`mca/\w+/\w+test`, `params|mca.*|internal/conform.*`}, // the kits run whole stacks
	{`mca.*`, `params|mca.*`},
	{`components.*`, `params|mca.*|components/internal.*|components/\w+/\w+`},
	{`plugins.*`, `mca.*|components.*`},
	{`registry`, `params|mca.*|internal/(ranges|launch/child)`},
	{`examples.*`, `params|mca.*|components/(btl|pml|spml).*|mpi|shmem`},
	{`internal/bench.*`, `params|mca.*|components.*|internal.*|mpi|shmem`},
	{`internal.*`, `params|mca.*|components.*|registry|internal.*`},
	{`mpi|shmem`, `params|mca.*|internal.*`},
	{`(mpi|shmem)/\w+test`, `params|internal.*|mpi.*|shmem`},
	{`cmd.*`, `params|mca.*|components.*|registry|internal.*|mpi|shmem|cmd/libmpi/.*`},
}

// mayBeUnsafe lists the packages that may import unsafe.
const mayBeUnsafe = `mca/shm|mca/wire|internal/elem|internal/datatype|internal/cabi|internal/cshmem|components/internal/.*|cmd/libmpi.*`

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
