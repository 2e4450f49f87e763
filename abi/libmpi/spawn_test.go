package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/gomca/gomca/internal/testing/jobtest"
)

func TestDynamicProcesses(t *testing.T) {
	t.Parallel()
	in := install(t)
	program := in.compile(t, "testdata/spawn.c")
	expect(t, in.run(t, 2, program), "ok\n")
	expect(t, jobtest.Job{Argv: []string{program}, Env: []string{"PATH=" + in.path("bin")}}.Run(t), "ok\n")
}

func TestSingletonFindsTheLauncherBesideItsLibrary(t *testing.T) {
	t.Parallel()
	in := install(t)
	program := in.compile(t, "testdata/spawn.c")
	built, err := os.ReadFile(in.path("lib/libmpi_abi.so.1"))
	must(t, err)
	for layout, dir := range map[string]string{"source tree": "lib", "installation": "lib/gomca"} {
		t.Run(layout, func(t *testing.T) {
			prefix := t.TempDir()
			must(t, os.Symlink(in.path("bin"), filepath.Join(prefix, "bin")))
			// The library is copied, since a process sees where a link leads.
			lib := filepath.Join(prefix, dir)
			must(t, os.MkdirAll(lib, 0o755))
			copied := filepath.Join(lib, "libmpi_abi.so.1")
			must(t, os.WriteFile(copied, built, 0o755))
			job := jobtest.Job{Argv: []string{program}, Env: []string{"PATH=" + t.TempDir(), "LD_PRELOAD=" + copied}}
			expect(t, job.Run(t), "ok\n")
		})
	}
}

func TestLayerSpawns(t *testing.T) {
	eachPeer(t, func(t *testing.T, in installation, p peer) {
		expect(t, in.run(t, 2, "--abi", p.Name, p.compile(t, "testdata/spawn.c")), "ok\n")
	})
}

func TestFortranSpawns(t *testing.T) {
	t.Parallel()
	in := installFortran(t)
	expect(t, in.run(t, 2, buildFortran(t, in.path("bin/mcacc"), "spawn.f90", "-fallow-argument-mismatch")), "ok\n")
}

func TestFortranBuiltForAPeerSpawns(t *testing.T) {
	need(t, "gfortran")
	libraries := map[peer]string{mpichPeer: "-lmpifort", openMPIPeer: "-lmpi_mpifh"}
	eachPeer(t, func(t *testing.T, in installation, p peer) {
		lib := peerFile(t, p.dir, "lib")
		args := []string{"spawn.f90", "-fallow-argument-mismatch", "-I" + peerFile(t, p.dir, "include"), "-L" + lib,
			"-Wl,--no-as-needed,--allow-shlib-undefined,--disable-new-dtags,-rpath," + lib, libraries[p], "-lmpi"}
		expect(t, in.run(t, 2, "--abi", p.Name, buildFortran(t, "gfortran", args...)), "ok\n")
	})
}
