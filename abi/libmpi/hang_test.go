package main

import (
	"testing"

	"github.com/gomca/gomca/internal/testing/jobtest"
)

func TestAHangIsExplained(t *testing.T) {
	t.Parallel()
	in := install(t)
	in.run(t, 2, "--timeout", "3", in.compile(t, "testdata/hang.c")).Failed(t,
		"rank 0: in MPI_Recv\n      waits to receive from rank 1 with tag 5 on world\n", "rank 1: in MPI_Comm_dup\n", "rank 0 -> 1 -> 0")
}

func TestAWaitForARankInFinalizeEnds(t *testing.T) {
	t.Parallel()
	in := install(t)
	program := in.compile(t, "testdata/desert.c")
	cases := map[string]string{
		"recv":    "MPI_Recv: rank 1 has called Finalize",
		"waitall": "every other rank has called Finalize",
		"barrier": "waits in Barrier on world for rank 1, which has called Finalize",
		"word":    "every other PE has called Finalize",
	}
	jobs := map[string]*jobtest.Running{}
	for how := range cases {
		jobs[how] = jobtest.Job{Argv: []string{in.path("bin/mcarun"), "-n", "2", "--timeout", "30", program, how}}.Start(t)
	}
	for how, want := range cases {
		jobs[how].Wait().Failed(t, want)
	}
}
