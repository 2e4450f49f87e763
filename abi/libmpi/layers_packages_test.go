package main

import (
	"os"
	"strings"
	"testing"
)

// These run Debian's binaries, which .ci/install unpacks without their own MPI.

func TestDebiansNetPIPEForMPICH(t *testing.T) {
	t.Parallel()
	program := peerFile(t, "debian/usr/bin/NPmpich2")
	result := installLayers(t).run(t, 2, "--abi", "mpich", program, "-i", "-a", "-n", "2", "-u", "300000", "-o", os.DevNull)
	if result.Status != 0 || strings.Count(result.Stderr, "Integrity check passed") < 30 {
		t.Error(result)
	}
}

func TestDebiansMpi4pyForOpenMPI(t *testing.T) {
	t.Parallel()
	need(t, "/usr/bin/python3")
	modules := peerFile(t, "debian/usr/lib/python3/dist-packages")
	expect(t, installLayers(t).run(t, 3, "--abi", "openmpi", "-x", "PYTHONPATH="+modules, "/usr/bin/python3", "-B", "testdata/ring.py"), "gomca [2, 0, 1] 6.0\n")
}
