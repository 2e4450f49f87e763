package main

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gomca/gomca/internal/testing/jobtest"
	"github.com/gomca/gomca/internal/testing/jobtest/cluster"
)

var scale = flag.Bool("scale", false, "measure start-up time and memory at 2 to 256 ranks")

func TestLargeJob(t *testing.T) {
	wantLines(t, probes(t, "-n 256", "Init", "Allreduce", "0:Where", "Finalize"), places(256)[0])
}

// TestScale prints the table of docs/clusters.md.
func TestScale(t *testing.T) {
	if !*scale {
		t.Skip("needs -scale")
	}
	placements(t, func(t *testing.T, _ string, placed func(jobtest.Job) jobtest.Job) {
		for _, n := range []int{2, 16, 64, 256} {
			flags := fmt.Sprint("-n ", n)
			bare, whole := threeTimes(t, probes(t, flags)), threeTimes(t, placed(probes(t, flags, "Init", "Allreduce", "Finalize")))
			running := placed(probes(t, flags, "Init", "Allreduce", "say=ready", forever)).Start(t)
			running.Await("ready", n)
			total := 0
			for _, pid := range running.Processes() {
				total += ownKiB(pid)
			}
			running.Signal(syscall.SIGTERM)
			running.Wait()
			t.Logf("%3d ranks: %v, and %v without MPI; %d KiB a rank", n, whole, bare, total/n)
		}
	})
	t.Run("imagined", func(t *testing.T) {
		c := cluster.New(t, 1)
		for _, n := range []int{1000, 10_000} {
			t.Logf("one of %d ranks: %s", n, on(c, under(t, "", fmt.Sprint("imagine=", n))).Run(t).Succeeded(t))
		}
	})
}

func threeTimes(t *testing.T, job jobtest.Job) (times []time.Duration) {
	for range 3 {
		r := job.Run(t)
		r.Succeeded(t)
		times = append(times, r.Elapsed.Round(time.Millisecond))
	}
	slices.Sort(times)
	return times
}

// ownKiB is a process's memory, with each shared page divided among its users.
func ownKiB(pid int) (size int) {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", pid))
	_, rest, _ := strings.Cut(string(text), "\nPss:")
	_, _ = fmt.Sscan(rest, &size) // 0 if it has gone
	return size
}
