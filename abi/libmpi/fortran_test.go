package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gomca/gomca/internal/testing/jobtest"
)

// fortranLibrary adds Fortran to what library built. Only the tests of Fortran wait for it.
var fortranLibrary = sync.OnceValue(func() error {
	dir, err := library()
	if err != nil {
		return err
	}
	if out, err := exec.Command("make", "-C", jobtest.Root(), "-o", "lib", "fortran", "OUT="+dir).CombinedOutput(); err != nil {
		return fmt.Errorf("make fortran: %w\n%s", err, out)
	}
	return nil
})

func installFortran(t *testing.T) installation {
	t.Helper()
	need(t, "gfortran")
	in := install(t)
	must(t, fortranLibrary())
	return in
}

// buildFortran builds a program from files of testdata/fortran, and flags, with a compiler's command.
func buildFortran(t *testing.T, compiler string, args ...string) string {
	t.Helper()
	dir := t.TempDir()
	argv := []string{compiler, "-ffree-line-length-none", "-J" + dir, "-o", filepath.Join(dir, "program")}
	for _, arg := range args {
		if !strings.HasPrefix(arg, "-") {
			arg = filepath.Join("testdata", "fortran", arg)
		}
		argv = append(argv, arg)
	}
	if result := (jobtest.Job{Argv: argv, Timeout: 2 * time.Minute}).Run(t); result.Status != 0 {
		t.Fatal(result)
	}
	return filepath.Join(dir, "program")
}

func TestFortran(t *testing.T) {
	t.Parallel()
	in := installFortran(t)
	for name, args := range map[string][]string{
		"mpif.h":              {"integers.F90"},
		"mpi":                 {"integers.F90", "-DMODULE"},
		"mpi_f08":             {"f08.F90", "f08.c"},
		"sections in mpi":     {"sections.F90", "-DMODULE"},
		"sections in mpi_f08": {"sections.F90", "-O1"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			expect(t, in.run(t, 3, buildFortran(t, in.path("bin/mcacc"), args...)), "ok\n")
		})
	}
}

func TestFortranBuiltForAPeer(t *testing.T) {
	need(t, "gfortran")
	libraries := map[peer][]string{mpichPeer: {"-lmpifort"}, openMPIPeer: {"-lmpi_usempif08", "-lmpi_usempi_ignore_tkr", "-lmpi_mpifh"}}
	// MPICH's module is for a newer gfortran than the system's.
	bindings := map[peer][]string{mpichPeer: {"-UMODULE"}, openMPIPeer: {"-UMODULE", "-DMODULE"}}
	eachPeer(t, func(t *testing.T, in installation, p peer) {
		lib := peerFile(t, p.dir, "lib")
		for _, binding := range bindings[p] {
			args := slices.Concat([]string{"integers.F90", binding, "-fallow-argument-mismatch", "-I" + peerFile(t, p.dir, "include"), "-L" + lib,
				"-Wl,--no-as-needed,--allow-shlib-undefined,--disable-new-dtags,-rpath," + lib}, libraries[p], []string{"-lmpi"})
			expect(t, in.run(t, 3, "--abi", p.Name, buildFortran(t, "gfortran", args...)), "ok\n")
		}

		// This names only the Fortran library, which the loader cannot find.
		flags := []string{"hello.f", "-fallow-argument-mismatch", "-I" + peerFile(t, p.dir, "include"), "-L" + lib, "-Wl,--as-needed,--allow-shlib-undefined"}
		program := buildFortran(t, "gfortran", append(flags, libraries[p]...)...)
		expect(t, in.run(t, 2, "--abi", p.Name, program), "2\n")
		in.run(t, 2, "--abi", p.other, program).Failed(t, "use --abi "+p.Name)
	})
}

func TestFortranAbortWritesOutFiles(t *testing.T) {
	t.Parallel()
	in, path := installFortran(t), filepath.Join(t.TempDir(), "log")
	result := in.run(t, 1, buildFortran(t, in.path("bin/mcacc"), "abort.f90"), path)
	text, err := os.ReadFile(path)
	must(t, err)
	if result.Status != 7 || string(text) != "last words\n" {
		t.Errorf("the file has %q after %v", text, result)
	}
}

func TestFortranSectionThatLosesItsResultFailsTheJob(t *testing.T) {
	t.Parallel()
	in := installFortran(t)
	program := buildFortran(t, in.path("bin/mcacc"), "completed_in_c.f90", "completed_in_c.c")
	in.run(t, 2, program).Failed(t, "never got its result", "complete it in Fortran")
}

func TestFortranInstalled(t *testing.T) {
	t.Parallel()
	need(t, "pkg-config", "cmake", "meson")
	built, in, dir := installFortran(t), installed(t), t.TempDir()
	jobtest.Run(t, "make", "-s", "-C", jobtest.Root(), "-o", "fortran", "-o", "install-lib", "install-fortran",
		"HAS_CGO=1", "OUT="+string(built), "PREFIX="+string(in)).Succeeded(t)
	env := []string{"PATH=" + in.path("lib/gomca/bin") + ":" + os.Getenv("PATH"), "PKG_CONFIG_PATH=" + in.path("lib/pkgconfig"),
		"D=" + dir, "S=testdata/fortran"}
	for name, script := range map[string]string{
		"mpif77":     `mpif77 -w -c $S/hello.f -o $D/a.o; mpif90 $D/a.o -o $D/a; mpiexec -n 2 $D/a`,
		"mpifort":    `mpifort -std=f2008 -Wall $S/hello.f90 -o $D/b; mpirun -n 2 $D/b`,
		"pkg-config": `eval "gfortran $S/hello.f90 -o $D/c $(pkg-config --cflags --libs gomca-fort)"; mpirun -n 2 $D/c`,
		"CMake":      `cmake -S $S -B $D/d >$D/d.log || cat $D/d.log; cmake --build $D/d >$D/d.log; mpirun -n 2 $D/d/hello`,
		"Meson":      `meson setup $D/e $S >$D/e.log || cat $D/e.log; ninja -C $D/e >$D/e.log; mpirun -n 2 $D/e/hello`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			expect(t, jobtest.Job{Argv: []string{"sh", "-ec", script}, Env: env, Timeout: 3 * time.Minute}.Run(t), "2\n")
		})
	}
}

func TestWithoutFortranCompiler(t *testing.T) {
	t.Parallel()
	need(t, "make")
	out := jobtest.Run(t, "make", "-s", "-C", jobtest.Root(), "-o", "lib", "fortran", "GFORTRAN=no-such-compiler", "OUT="+t.TempDir())
	if !strings.Contains(out.Succeeded(t), "left out Fortran") {
		t.Error(out)
	}
	jobtest.Run(t, jobtest.Build(t, "cmd/mcacc"), "a.f90").Failed(t, "has no libgomca_fortran.so", "gfortran")
}
