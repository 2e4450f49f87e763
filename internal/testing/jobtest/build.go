// Package jobtest lets tests build gomca's commands and run real jobs.
//
//	hello := jobtest.Build(t, "examples/hello")
//	out := jobtest.Run(t, jobtest.Mcarun(t), "-n", "2", hello).Succeeded(t)
package jobtest

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
)

// Toolchain is a way to build. The zero value is a plain go build.
type Toolchain struct {
	Tags  string // separated by commas
	NoCgo bool
	Race  bool
}

// Build builds a main package with the zero Toolchain.
func Build(t testing.TB, pkg string) string { t.Helper(); return Toolchain{}.Build(t, pkg) }

// Install installs main packages with the zero Toolchain.
func Install(t testing.TB, pkgs ...string) string { t.Helper(); return Toolchain{}.Install(t, pkgs...) }

// Mcarun returns the path of an mcarun that has just the given plugins, such
// as "mca_btl_sm", installed beside it.
func Mcarun(t testing.TB, plugins ...string) string {
	t.Helper()
	pkgs := []string{"cmd/mcarun"}
	for _, name := range plugins {
		pkgs = append(pkgs, "plugins/"+name)
	}
	return filepath.Join(Install(t, pkgs...), "mcarun")
}

// PMIxPlugin builds mca_bootstrap_pmix, and returns the variable that gives a job just that plugin.
func PMIxPlugin(t testing.TB) (path, variable string) {
	t.Helper()
	if cgo, _ := exec.Command("go", "env", "CGO_ENABLED").Output(); string(cgo) != "1\n" || exec.Command("pkg-config", "--exists", "pmix").Run() != nil {
		Skip(t, "needs cgo and libpmix-dev, which .ci/install installs")
	}
	path = Toolchain{Tags: "pmix"}.Build(t, "plugins/mca_bootstrap_pmix")
	return path, "OMPI_MCA_mca_base_component_path=" + filepath.Dir(path)
}

// Install builds main packages into a new bin directory, which it returns. The
// test may add files there and in its parent; all go when the test ends.
func (c Toolchain) Install(t testing.TB, pkgs ...string) string {
	t.Helper()
	prefix, err := os.MkdirTemp(cacheDir(t), "install") // beside the builds, to allow hard links
	check(t, err)
	t.Cleanup(func() { os.RemoveAll(prefix) })
	bin := filepath.Join(prefix, "bin")
	check(t, os.Mkdir(bin, 0o755))
	for _, pkg := range pkgs {
		built := c.Build(t, pkg)
		unlock := lock(t, filepath.Dir(built))
		err := os.Link(built, filepath.Join(bin, filepath.Base(built)))
		unlock()
		check(t, err)
	}
	return bin
}

// builds holds a func() error for each executable that this process asked for.
var builds sync.Map

// Build builds a main package and returns its executable, which is alone in its
// directory and must not be changed. pkg is a directory: "./testdata/x" from
// the test's own, or "examples/hello" from the module's.
//
// Executables are kept in the user's cache directory, where go build finds them
// up to date, so each is linked once for all test packages and runs.
func (c Toolchain) Build(t testing.TB, pkg string) string {
	t.Helper()
	if !strings.HasPrefix(pkg, ".") && !filepath.IsAbs(pkg) {
		pkg = filepath.Join(Root(), pkg)
	}
	pkg, err := filepath.Abs(pkg)
	check(t, err)
	dir := filepath.Join(cacheDir(t), fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, pkg, c, os.Getenv("GOFLAGS")))))
	path := filepath.Join(dir, filepath.Base(pkg))
	check(t, os.MkdirAll(dir, 0o755))
	watchSources()
	defer lock(t, dir)()
	build, _ := builds.LoadOrStore(path, sync.OnceValue(func() error { return c.build(pkg, path) }))
	check(t, build.(func() error)())
	return path
}

func (c Toolchain) build(pkg, path string) error {
	// A commit must not change the executable, and linking is faster without DWARF.
	cmd := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-w", "-tags="+c.Tags, "-o", path)
	cmd.Dir = pkg
	if c.NoCgo {
		cmd.Env = append(cmd.Environ(), "CGO_ENABLED=0")
	}
	if c.Race {
		cmd.Args = append(cmd.Args, "-race")
	}
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("building %s: %w\n%s", pkg, err, out)
	}
	return nil
}

// Root returns the module's directory.
func Root() string { return root }

// root is found before any test can change the working directory.
var root = func() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
}()

// watchSources looks at every source file, which makes go test run a cached
// test again when one changes: it cannot see what a child go build reads.
var watchSources = sync.OnceFunc(func() {
	_ = filepath.WalkDir(Root(), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == ".git" && entry.IsDir() {
			return fs.SkipDir
		}
		return nil // listing a directory records its files' sizes and times
	})
})

func cacheDir(t testing.TB) string {
	t.Helper()
	base, err := userCache()
	check(t, err)
	dir := filepath.Join(base, "gomca-test")
	check(t, os.MkdirAll(dir, 0o755))
	return dir
}

// These are read before any test can change the environment.
var (
	userCache  = fixed(os.UserCacheDir())
	userConfig = fixed(os.UserConfigDir())
)

func fixed(dir string, err error) func() (string, error) {
	return func() (string, error) { return dir, err }
}

// lock keeps other goroutines and test processes out of dir.
func lock(t testing.TB, dir string) (unlock func()) {
	t.Helper()
	file, err := os.Open(dir)
	check(t, err)
	check(t, syscall.Flock(int(file.Fd()), syscall.LOCK_EX))
	return func() { file.Close() }
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Skip skips a test that lacks a tool or a right. In CI, where everything must
// be installed, it fails the test instead.
func Skip(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("cannot be skipped in CI: "+format, args...)
	}
	t.Skipf(format, args...)
}
