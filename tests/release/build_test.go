package release

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/gomca/gomca/internal/testing/jobtest"
	"github.com/gomca/gomca/internal/testing/jobtest/fabrics"
)

// commit is release 0.1.0.
const commit = "d0dd93b5eb38e776d9f2da1af38b18ea507835ef"

// examplePlugins maps each of its example plugins to the name that it is installed under.
var examplePlugins = map[string]string{
	"unix":    "mca_btl_unix",
	"delay":   "mca_btl_delay",
	"traffic": "mca_pml_traffic",
	"late":    "mca_spml_late",
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func command(t *testing.T, dir string, argv ...string) {
	t.Helper()
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %v\n%s", argv, err, out)
	}
}

func needHistory(t *testing.T) {
	if err := exec.Command("git", "-C", jobtest.Root(), "cat-file", "-e", commit).Run(); err != nil {
		jobtest.Skip(t, "this needs git, and the repository's history back to %.7s: %v", commit, err)
	}
}

// extract makes dir hold those paths of the release, or all of it, as one module.
func extract(t *testing.T, dir string, paths ...string) {
	archive := filepath.Join(t.TempDir(), "release.tar")
	command(t, jobtest.Root(), append([]string{"git", "archive", "-o", archive, commit}, paths...)...)
	check(t, os.MkdirAll(dir, 0o755))
	command(t, dir, "tar", "-xf", archive, "--exclude=examples/plugins/*/go.*", "--exclude=*_test.go")
}

// namePlugins gives the example plugins in bin the names by which jobs find them.
func namePlugins(t *testing.T, bin string) {
	for built, name := range examplePlugins {
		if err := os.Symlink(built, filepath.Join(bin, name)); !os.IsExist(err) {
			check(t, err)
		}
	}
}

// releasedPlugins returns a directory with every plugin as 0.1.0 builds it. They are
// built once, and kept for later runs.
func releasedPlugins(t *testing.T) string {
	dir := jobtest.Workspace(t, commit, runtime.Version(), runtime.GOARCH, fabrics.Tags())
	bin := filepath.Join(dir, "bin")
	if _, err := os.Stat(bin); err == nil {
		return bin
	}
	source := filepath.Join(dir, "source")
	unfinished := filepath.Join(dir, "unfinished")
	extract(t, source)
	jobtest.GoBuild(t, source, unfinished, "-tags="+fabrics.Tags(), "./plugins/...", "./examples/plugins/...")
	namePlugins(t, unfinished)
	check(t, os.Rename(unfinished, bin))
	check(t, os.RemoveAll(source))
	return bin
}

// rebuiltExamples returns a directory with 0.1.0's example programs and example
// plugins, built against today's tree. They are in a module of their own, as a
// user's are, and so cannot reach its internal packages.
func rebuiltExamples(t *testing.T) string {
	const gomca = "github.com/gomca/gomca"
	dir := jobtest.Workspace(t, commit, jobtest.Root())
	extract(t, dir, "examples")
	for _, name := range []string{"go.mod", "go.sum"} {
		text, err := os.ReadFile(filepath.Join(jobtest.Root(), name))
		check(t, err)
		check(t, os.WriteFile(filepath.Join(dir, name), text, 0o644))
	}
	command(t, dir, "go", "mod", "edit", "-module=user", "-require="+gomca+"@v0.1.0", "-replace="+gomca+"="+jobtest.Root())
	bin := filepath.Join(dir, "bin")
	jobtest.GoBuild(t, dir, bin, "./examples/...")
	namePlugins(t, bin)
	return bin
}

// mcaFlags turns "a=b c=d" into mcarun's flags.
func mcaFlags(settings string) []string {
	var flags []string
	for _, setting := range strings.Fields(settings) {
		name, value, _ := strings.Cut(setting, "=")
		flags = append(flags, "--mca", name, value)
	}
	return flags
}
