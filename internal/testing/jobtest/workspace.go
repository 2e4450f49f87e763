package jobtest

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Workspace returns a directory that lasts from run to run, for builds that [Build]
// cannot make. The same keys give the same directory. The test has it to itself
// until it ends.
func Workspace(t testing.TB, keys ...string) string {
	t.Helper()
	dir := filepath.Join(cacheDir(t), fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, keys))))
	check(t, os.MkdirAll(dir, 0o755))
	t.Cleanup(lock(t, dir))
	return dir
}

// GoBuild runs go build in dir, and puts the executables in the directory bin.
func GoBuild(t testing.TB, dir, bin string, args ...string) {
	t.Helper()
	watchSources()
	cmd := exec.Command("go", append([]string{"build", "-buildvcs=false", "-ldflags=-w", "-o", bin + "/"}, args...)...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "GOWORK=off")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("go build %v in %s: %v\n%s", args, dir, err, out)
	}
}
