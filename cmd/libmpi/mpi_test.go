package main

import (
	"strings"
	"testing"
)

func TestSemantics(t *testing.T) {
	t.Parallel()
	in := install(t)
	for _, name := range []string{"messages", "collectives", "objects"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			program := in.compile(t, "testdata/"+name+".c")
			expect(t, in.run(t, 4, program), "ok\n")
			expect(t, in.run(t, 2, "--mca", "btl", "self,tcp", "--mca", "btl_tcp_if_include", "lo", program), "ok\n")
		})
	}
}

func TestBadInput(t *testing.T) {
	t.Parallel()
	in := install(t)
	program := in.compile(t, "testdata/errors.c")
	expect(t, in.run(t, 2, program, "return"), "ok\n")
	for mode, texts := range map[string][]string{
		"rank":        {"rank 1", "MPI_Send: invalid rank 7", "MPI_ERR_RANK"},
		"collective":  {"rank 1", "MPI_Bcast_c: invalid count", "MPI_ERR_COUNT"},
		"unsupported": {"rank 1", "MPI_Win_fence: not supported", "MPI_ERR_UNSUPPORTED_OPERATION"},
		"early":       {"MPI_Barrier: MPI_Init has not been called"},
		"late":        {"MPI_Comm_rank: MPI has been finalized"},
		"abort":       {"rank 1", "MPI_Abort was called with the error code 42"},
		"wild":        {"rank 1", "SIGSEGV"},
	} {
		result := in.run(t, 2, program, mode)
		if result.Failed(t, texts...); strings.Contains(result.Stderr, "goroutine") {
			t.Errorf("%s shows Go's stack: %v", mode, result)
		}
		if mode == "abort" && (result.Status != 42 || result.Stdout != "last words\n") {
			t.Errorf("abort: %v", result)
		}
	}
}

func TestGuest(t *testing.T) {
	t.Parallel()
	in := install(t, "plugins/mca_btl_sm")
	program := in.compile(t, "testdata/guest.c")
	for _, mode := range []string{"fork-first", "children", "handlers", "masks", "threads", "sessions", "ignore-children", "reap-children", "limits"} {
		t.Run(mode, func(t *testing.T) { expect(t, in.run(t, 2, program, mode), "ok\n") })
	}
	t.Run("setenv", func(t *testing.T) { in.run(t, 2, program, "setenv").Failed(t, "no_such_btl") })
	t.Run("call-in-child", func(t *testing.T) {
		if result := in.run(t, 1, program, "call-in-child"); result.Stdout != "ok\n" || !strings.Contains(result.Stderr, "forked child cannot communicate") {
			t.Fatal(result)
		}
	})
	t.Run("dlopen", func(t *testing.T) {
		expect(t, in.run(t, 2, in.compile(t, "testdata/dlopen.c", "-Wl,--as-needed"), in.path("lib/libmpi_abi.so.1")), "ok\nok\n")
	})
}
