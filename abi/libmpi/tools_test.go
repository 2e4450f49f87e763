package main

import "testing"

func TestToolInterface(t *testing.T) {
	t.Parallel()
	in := install(t, "plugins/mca_pml_ob1")
	program := in.compile(t, "testdata/tools.c")
	for _, placement := range []string{"linked", "plugin"} {
		expect(t, in.run(t, 2, "--mca", "mpi_spin_time", "2ms", "--mca", "pml_ob1_placement", placement, program), "ok\n")
	}
}

func TestLayerHasTheToolInterface(t *testing.T) {
	eachPeer(t, func(t *testing.T, in installation, p peer) {
		expect(t, in.run(t, 2, "--abi", p.Name, "--mca", "mpi_spin_time", "2ms", p.compile(t, "testdata/tools.c")), "ok\n")
	})
}
