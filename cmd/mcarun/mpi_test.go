package main

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/gomca/gomca/internal/testing/jobtest"
)

func TestFaultOfAnMPIRank(t *testing.T) {
	t.Parallel()
	for _, btl := range []string{"self,sm", "self,tcp --mca btl_tcp_if_include lo"} {
		for steps, want := range map[string]struct {
			status int
			text   string
		}{
			"Init Barrier 1:exit=3":   {3, "exited with status 3"},
			"Init Barrier 1:panic=oh": {2, "panic: oh"},
			"Init Barrier 1:exit=0":   {1, "without calling finalize"},
			"1:exit=0 Init":           {1, "before calling init"},
		} {
			r := probes(t, "-n 3 --mca btl "+btl, append(strings.Fields(steps), "Barrier", forever)...).Run(t)
			wantFault(t, r, want.status, "mcarun: rank 1 (", want.text)
			if r.Elapsed > prompt {
				t.Errorf("%s over %s took %v", steps, btl, r.Elapsed)
			}
		}
	}
}

func TestContainer(t *testing.T) {
	t.Parallel()
	c := laptop(t)
	h := c.Hosts[0]
	h.Shell("mount -n -t tmpfs -o size=1m shm /dev/shm; mkdir /run/frozen; mount -n -t tmpfs -o ro frozen /run/frozen")
	placements(t, func(t *testing.T, _ string, placed func(jobtest.Job) jobtest.Job) {
		t.Run("small /dev/shm", func(t *testing.T) {
			placed(on(c, probes(t, "-n 16", "Init", "Alltoall=100000", "Finalize"))).Run(t).Succeeded(t)
		})
		t.Run("odd TMPDIR", func(t *testing.T) {
			base := t.TempDir()
			long, spaced := filepath.Join(base, strings.Repeat("x", 200)), filepath.Join(base, "a b")
			jobtest.Run(t, "mkdir", long, spaced).Succeeded(t)
			for _, dir := range []string{long, spaced, base + "/missing", "/run/frozen"} {
				placed(with(on(c, probes(t, "-n 2", talk...)), "TMPDIR="+dir)).Run(t).Succeeded(t)
				if left, _ := os.ReadDir(dir); len(left) > 0 {
					t.Errorf("%s holds %v", dir, left)
				}
			}
		})
		// Wait looks for processes, plugins among them, and for temporary files.
		t.Run("interrupted", func(t *testing.T) {
			for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGKILL} {
				for _, steps := range []string{"say=ready Init", "1:sleep=150 say=ready 0:Init", "Init Alltoall=100000 say=ready 0:Barrier"} {
					running := placed(on(c, probes(t, "-n 2 --mca btl_tcp_priority 90", append(strings.Fields(steps), forever)...))).Start(t)
					running.Await("ready", 2)
					running.Signal(signal)
					if r := running.Wait(); r.Status != 128+int(signal) {
						t.Errorf("%s, %v: %v", steps, signal, r)
					}
				}
			}
		})
	})
	if left := h.Shell("ls -A /dev/shm"); left != "" {
		t.Errorf("/dev/shm holds %s", left)
	}
}

func TestSandboxThatDeniesRemoteMemory(t *testing.T) {
	probes(t, "-n 2", "sandbox", "Init", "0:sleep=20", "Barrier", "Alltoall=2000000", "Finalize").Run(t).Succeeded(t)
}
