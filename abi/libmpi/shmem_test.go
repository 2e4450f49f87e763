package main

import (
	"debug/elf"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/gomca/gomca/internal/testing/jobtest"
)

func TestShmem(t *testing.T) {
	t.Parallel()
	in := install(t)
	must(t, os.Link(jobtest.Build(t, "examples/plugins/late"), in.path("bin/mca_spml_late")))
	program := in.compile(t, "testdata/shmem.c", "-fpie", "-pie")

	for name, options := range map[string]string{
		"mapped": "--mca spml direct",
		"tcp":    "--mca spml direct --mca btl self,tcp --mca btl_tcp_if_include lo",
		"late":   "--mca spml late",
	} {
		t.Run(name, func(t *testing.T) { expect(t, in.run(t, 3, append(strings.Fields(options), program, "suite")...), "") })
	}
	t.Run("fixed addresses and large data", func(t *testing.T) {
		flags := []string{"-fno-pie", "-no-pie", "-Wl,-z,now"}
		if runtime.GOARCH == "amd64" {
			flags = append(flags, "-mcmodel=medium")
		}
		expect(t, in.run(t, 2, in.compile(t, "testdata/shmem.c", flags...), "suite"), "")
	})
	for _, scene := range []string{"mpi_first", "shmem_first", "implicit", "pending_receives", "busy_window"} {
		t.Run(scene, func(t *testing.T) { expect(t, in.run(t, 2, program, scene), "") })
	}
	t.Run("full heap", func(t *testing.T) {
		if result := in.run(t, 2, program, "full"); result.Status != 0 || strings.Count(result.Stderr, "raise SHMEM_SYMMETRIC_SIZE") != 1 {
			t.Fatal(result)
		}
	})
	for scene, status := range map[string]int{"exit": 3, "global_exit": 7, "global_success": 0, "interrupt_exit": 14, "interrupt_global_exit": 14} {
		t.Run(scene, func(t *testing.T) {
			if result := in.run(t, 2, program, scene); result.Status != status || strings.Count(result.Stdout, "got here") != 2 {
				t.Fatal(result)
			}
		})
	}
	t.Run("busy_thread", func(t *testing.T) { expect(t, in.run(t, 1, program, "busy_thread"), "") })
	t.Run("large_fork", func(t *testing.T) {
		if result := in.run(t, 1, program, "large_fork"); result.Status != 0 || strings.Count(result.Stderr, "too large to copy at the fork") != 1 {
			t.Fatal(result)
		}
	})
	t.Run("overflow under dlopen", func(t *testing.T) {
		expect(t, in.run(t, 1, in.compile(t, "testdata/overflow.c", "-Wl,--as-needed"), in.path("lib/libmpi_abi.so.1")), "caught\n")
	})
	t.Run("hang", func(t *testing.T) {
		job := jobtest.Job{Argv: []string{in.path("bin/mcarun"), "-n", "2", program, "hang"}}.Start(t)
		job.Await("waiting", 1)
		job.Signal(syscall.SIGQUIT)
		job.Wait().Failed(t, "in OpenSHMEM's ")
	})
	for scene, texts := range map[string][]string{
		"early":      {"shmem_long_p: shmem_init has not been called"},
		"late":       {"shmem_long_p on PE", "finalized"},
		"stack":      {"shmem_long_p on PE 1: dest", "not symmetric"},
		"freed":      {"shmem_long_p on PE 1: dest", "not symmetric"},
		"overrun":    {"shmem_long_put on PE 1", "16 bytes at offset 8, in an object of 16"},
		"broadcast":  {"shmem_long_broadcast on PE", "dest needs 16 bytes, and its object has 8"},
		"collect":    {"shmem_collect64 on PE 1", "the destination has 8 bytes, and needs 16"},
		"freed_dest": {"shmem_fcollect64 on PE 1", "it has been freed"},
		"wild":       {"rank 1", "SIGSEGV"},
		"read_only":  {"rank 1", "SIGSEGV"},
		"alltoalls":  {"shmem_long_alltoalls on PE 1: outside the allocation"},
		"pe":         {"shmem_long_atomic_inc on PE 1: invalid PE -1"},
		"null":       {"shmem_getmem on PE 1", "dest is NULL"},
		"count":      {"shmem_long_get on PE 1", "the count is -1"},
		"misaligned": {"shmem_int_atomic_inc on PE 1: misaligned"},
		"comparison": {"shmem_long_wait_until on PE 1", "comparison"},
		"context":    {"shmem_ctx_long_p on PE 1: invalid context"},
		"team":       {"shmem_team_sync on PE 1", "SHMEM_TEAM_INVALID"},
		"sizes":      {"malloc on PE", "8 on one and 64 on another"},
	} {
		t.Run(scene, func(t *testing.T) {
			result := in.run(t, 2, program, scene)
			result.Failed(t, texts...)
			if strings.Contains(result.Stderr, "goroutine") {
				t.Fatalf("Go's stack shows: %v", result)
			}
		})
	}
}

func TestShmemHeaders(t *testing.T) {
	t.Parallel()
	need(t, "c++")
	in := install(t)
	must(t, os.Symlink("mcacc", in.path("bin/oshc++")))
	must(t, os.Symlink("mcarun", in.path("bin/oshrun")))
	program := filepath.Join(t.TempDir(), "old")
	for compiler, standard := range map[string]string{"mcacc": "-std=c89", "oshc++": "-std=c++98"} {
		jobtest.Run(t, in.path("bin/"+compiler), standard, "-pedantic", "-Wall", "-o", program, "testdata/shmem_old.c").Succeeded(t)
		expect(t, jobtest.Run(t, in.path("bin/oshrun"), "-np", "2", program), "1.5: 2 PEs\n")
	}

	library, err := elf.Open(in.path("lib/libmpi_abi.so.1"))
	must(t, err)
	defer library.Close()
	symbols, err := library.DynamicSymbols()
	must(t, err)
	exported := map[string]bool{}
	for _, symbol := range symbols {
		exported[symbol.Name] = symbol.Section != elf.SHN_UNDEF
	}
	header, err := os.ReadFile(in.path("include/pshmem.h"))
	must(t, err)
	declared := regexp.MustCompile(`\bp(\w+)\(.*\);`).FindAllStringSubmatch(string(header), -1)
	if len(declared) < 1600 {
		t.Errorf("only %d routines are declared", len(declared))
	}
	for _, match := range declared {
		if name := match[1]; !exported[name] || !exported["p"+name] {
			t.Errorf("%s or its profiling name is not exported", name)
		}
	}
}
