package main

import (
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
