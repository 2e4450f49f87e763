package main

import (
	"os"
	"strings"
	"testing"

	"github.com/gomca/gomca/internal/testing/jobtest"
)

func TestSemantics(t *testing.T) {
	t.Parallel()
	in := install(t)
	for _, name := range []string{"messages", "collectives", "objects", "partitioned"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			program := in.compile(t, "testdata/"+name+".c")
			expect(t, in.run(t, 4, program), "ok\n")
			bothWays(t, func(t *testing.T, setting ...string) {
				expect(t, in.run(t, 2, append(setting, program)...), "ok\n")
			})
			expect(t, in.run(t, 2, "--mca", "btl", "self,tcp", "--mca", "btl_tcp_if_include", "lo", program), "ok\n")
		})
	}
}

func TestBadInput(t *testing.T) {
	t.Parallel()
	in := install(t)
	program := in.compile(t, "testdata/errors.c")
	bothWays(t, func(t *testing.T, setting ...string) {
		expect(t, in.run(t, 2, append(setting, program, "return")...), "ok\n")
	})
	for mode, texts := range map[string][]string{
		"rank":       {"rank 1", "MPI_Send: invalid rank 7", "MPI_ERR_RANK"},
		"collective": {"rank 1", "MPI_Bcast_c: invalid count", "MPI_ERR_COUNT"},
		"replace":    {"MPI_Allreduce: invalid", "MPI_REPLACE", "MPI_ERR_OP"},
		"join":       {"rank 1", "MPI_Comm_join: invalid argument", "no connected socket", "MPI_ERR_ARG"},
		"early":      {"MPI_Barrier: MPI_Init has not been called"},
		"late":       {"MPI_Comm_rank: MPI has been finalized"},
		"abort":      {"rank 1", "MPI_Abort was called with the error code 42"},
		"wild":       {"rank 1", "SIGSEGV"},
	} {
		result := in.run(t, 2, program, mode)
		result.Failed(t, texts...)
		if strings.Contains(result.Stderr, "goroutine") {
			t.Errorf("%s shows Go's stack: %v", mode, result)
		}
		if mode == "abort" && (result.Status != 42 || result.Stdout != "last words\n") {
			t.Errorf("abort: %v", result)
		}
	}
}

func TestErrorHandlerThrows(t *testing.T) {
	t.Parallel()
	need(t, "c++")
	in := install(t)
	expect(t, in.run(t, 1, in.compile(t, "testdata/throw.cpp")), "4\n")
}

func TestGuest(t *testing.T) {
	t.Parallel()
	in := install(t, "plugins/mca_btl_sm", "plugins/mca_btl_tcp")
	program := in.compile(t, "testdata/guest.c")
	for _, mode := range []string{"fork-first", "children", "handlers", "masks", "threads", "sessions", "ignore-children", "reap-children", "limits", "thread-handler", "main-exits"} {
		t.Run(mode, func(t *testing.T) { expect(t, in.run(t, 2, program, mode), "ok\n") })
	}
	for mode, want := range map[string]struct {
		status int
		text   string
	}{
		"failing-session":   {3, "exited with status 3"},
		"interrupt-exit":    {3, "exited with status 3"},
		"interrupt-success": {1, "exited without calling finalize"},
		"interrupt-abort":   {14, "MPI_Abort was called in a signal handler"},
		"interrupt-call":    {1, "a signal handler interrupted the library"},
	} {
		t.Run(mode, func(t *testing.T) {
			result := in.run(t, 2, program, mode)
			result.Failed(t, want.text)
			if result.Status != want.status || !strings.Contains(result.Stdout, "last words") {
				t.Fatal(result)
			}
		})
	}
	t.Run("wait-for-all", func(t *testing.T) {
		if _, err := os.Stat("/proc/thread-self/children"); err != nil {
			jobtest.Skip(t, "the kernel does not list children: %v", err)
		}
		expect(t, in.run(t, 2, "--mca", "btl", "self,tcp", "--mca", "btl_tcp_if_include", "lo", program, "wait-for-all"), "ok\n")
	})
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
