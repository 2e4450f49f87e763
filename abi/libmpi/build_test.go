package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/gomca/gomca/internal/testing/jobtest"
)

// installed does what make install does for the C library, in a prefix whose name needs quoting.
func installed(t *testing.T) installation {
	t.Helper()
	built, prefix := install(t), filepath.Join(t.TempDir(), "my prefix")
	must(t, os.CopyFS(filepath.Join(prefix, "bin"), os.DirFS(built.path("bin"))))
	jobtest.Run(t, "make", "-s", "-C", jobtest.Root(), "-o", "lib", "install-lib", "HAS_CGO=1", "OUT="+string(built), "PREFIX="+prefix).Succeeded(t)
	return installation(prefix)
}

func TestInstalled(t *testing.T) {
	t.Parallel()
	need(t, "c++", "pkg-config", "cmake")
	in, dir := installed(t), t.TempDir()
	usual := in.path("lib/gomca/bin")
	shell := func(t *testing.T, script string) jobtest.Result {
		t.Helper()
		return jobtest.Job{Argv: []string{"sh", "-ec", script}, Timeout: 2 * time.Minute,
			Env: []string{"PATH=" + usual + ":" + os.Getenv("PATH"), "PKG_CONFIG_PATH=" + in.path("lib/pkgconfig"), "D=" + dir}}.Run(t)
	}
	for name, script := range map[string]string{
		"strict C":   `mpicc -std=c99 -pedantic -Wall -c testdata/hello.c -o $D/a.o; mpicc $D/a.o -o $D/a; mpiexec -n 2 $D/a`,
		"C++":        `mpicxx -pedantic -Wall -x c++ testdata/hello.c -o $D/b; mpirun -n 2 $D/b`,
		"-show":      `eval "$(mpicc -show testdata/hello.c -o $D/c)"; mpirun -n 2 $D/c`,
		"--showme":   `eval "cc $(mpicc --showme:compile) testdata/hello.c -o $D/d $(mpicc --showme:link)"; mpirun -n 2 $D/d`,
		"pkg-config": `eval "cc testdata/hello.c -o $D/e $(pkg-config --cflags --libs gomca)"; mpirun -n 2 $D/e`,
		"CMake":      `cmake -S testdata -B $D/f >$D/log || cat $D/log; cmake --build $D/f >$D/log; mpirun -n 2 $D/f/hello`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			expect(t, shell(t, script), "gomca: 1\n")
		})
	}
	if shown := shell(t, "MCACC_CXX='ccache g++' mpicc --showme -c a.cpp").Succeeded(t); !strings.HasPrefix(shown, "ccache g++ -I") || strings.Contains(shown, "-lmpi_abi") {
		t.Errorf("got %q", shown)
	}
	for script, pattern := range map[string]string{
		"OMPI_CC=clang OMPI_CFLAGS=-O3 OMPI_LDFLAGS=-L/x OMPI_LIBS=-lm mpicc --showme a.c": `^clang -I.* -O3 a.c -L.* -L/x -lmpi_abi -lm\n$`,
		"OMPI_CC=clang MPICH_CXX=icpx mpiCC -compile_info -c a.C":                          `^icpx -I.* -c a.C\n$`,
		"OMPI_CC=clang mpicc -cc=icx --showme:command":                                     `^icx\n$`,
		"mpicc --showme:version":                                                           `^mpicc \(gomca\) .*\n.*Open MPI`,
	} {
		if shown := shell(t, script).Succeeded(t); !regexp.MustCompile(pattern).MatchString(shown) {
			t.Errorf("%s printed %q", script, shown)
		}
	}
	shell(t, "OMPI_CC=mpicc mpicc a.c").Failed(t, "this wrapper itself")
	shell(t, "MCACC_CC=no-such-cc mpicc a.c").Failed(t, "no-such-cc", "MCACC_CC")
	shell(t, "mpicc --showme:nothing").Failed(t, "--showme:nothing is unknown")
}

func TestWithoutCCompiler(t *testing.T) {
	t.Parallel()
	need(t, "make")
	out := jobtest.Job{Argv: []string{"make", "-s", "-C", jobtest.Root(), "lib", "OUT=" + t.TempDir()}, Env: []string{"CGO_ENABLED=0"}}.Run(t)
	if !strings.Contains(out.Stdout, "left out the C library") || out.Status != 0 {
		t.Error(out)
	}
	jobtest.Run(t, jobtest.Build(t, "cmd/mcacc"), "a.c").Failed(t, "has no libmpi_abi.so", "C compiler")
}
