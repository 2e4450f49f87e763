package main

import "testing"

func TestAHangIsExplained(t *testing.T) {
	t.Parallel()
	in := install(t)
	in.run(t, 2, "--timeout", "3", in.compile(t, "testdata/hang.c")).Failed(t,
		"rank 0: in MPI_Recv\n      waits to receive from rank 1 with tag 5 on world\n", "rank 1: in MPI_Comm_dup\n", "rank 0 -> 1 -> 0")
}
