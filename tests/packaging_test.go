package tests

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gomca/gomca/internal/testing/jobtest"
	"github.com/gomca/gomca/mca"
)

var packaging = flag.Bool("packaging", false, "install gomca in each documented way, which takes minutes")

func needPackaging(t *testing.T) {
	if !*packaging {
		t.Skip("run with -packaging")
	}
}

func command(t *testing.T, dir string, env []string, argv ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), env...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", argv, err, out)
	}
	return strings.TrimSpace(string(out))
}

// checkInstallation uses a bin directory from outside the checkout.
func checkInstallation(t *testing.T, bin string) {
	result := jobtest.Job{
		Argv: []string{filepath.Join(bin, "mcarun"), "-n", "2", "--mca", "mca_base_report", "1", jobtest.Build(t, "examples/hello")},
		Dir:  t.TempDir(),
	}.Run(t)
	if line := reportLine(t, result, "btl/sm"); !strings.Contains(line, filepath.Join(bin, "mca_btl_sm")) {
		t.Errorf("the installed plugin was not used: %q", line)
	}
	for _, name := range []string{"mcarun", "mcainfo", "mcabench", "mcaplugin", "mcacc"} {
		for flag, want := range map[string]string{"--help": name, "--version": mca.Version} {
			if out := jobtest.Run(t, filepath.Join(bin, name), flag).Succeeded(t); !strings.Contains(out, want) {
				t.Errorf("%s %s does not say %q: %s", name, flag, want, out)
			}
		}
	}
}

func TestAnInstallationCanBeMoved(t *testing.T) {
	needPackaging(t)
	first, second := filepath.Join(t.TempDir(), "a prefix"), filepath.Join(t.TempDir(), "moved")
	command(t, jobtest.Root(), nil, "make", "install", "PREFIX="+first)
	if err := os.Rename(first, second); err != nil {
		t.Fatal(err)
	}
	checkInstallation(t, filepath.Join(second, "bin"))
}

func TestTheTarballRuns(t *testing.T) {
	needPackaging(t)
	dir := t.TempDir()
	command(t, jobtest.Root(), nil, "make", "dist", "DIST="+dir)
	command(t, dir, nil, "sh", "-c", "tar xf gomca-"+mca.Version+"-*.tar.gz --strip-components 1")
	checkInstallation(t, filepath.Join(dir, "bin"))
}

// Git is told to find the module's URL in the checkout, and the other modules
// come from the module cache, so the test needs no network.
func TestGoInstallFromGit(t *testing.T) {
	needPackaging(t)
	root, bin := jobtest.Root(), t.TempDir()
	command(t, root, nil, "go", "mod", "download")
	env := []string{
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://" + root + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + strings.TrimSuffix(module, "/"),
		"GOPROXY=file://" + command(t, root, nil, "go", "env", "GOMODCACHE") + "/cache/download",
		"GOPRIVATE=" + module, "GOSUMDB=off", "GOMODCACHE=" + t.TempDir(), "GOFLAGS=-modcacherw -trimpath", "GOBIN=" + bin, "CGO_ENABLED=0",
	}
	at := "/...@" + command(t, root, nil, "git", "rev-parse", "HEAD")
	command(t, t.TempDir(), env, "go", "install", module+"cmd"+at, module+"plugins"+at)
	checkInstallation(t, bin)
}
