package tests

import (
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/gomca/gomca/internal/testing/jobtest"
)

func saysOnce(t *testing.T, result jobtest.Result, texts ...string) {
	t.Helper()
	result.Failed(t, texts...)
	if n := strings.Count(result.Stderr, "mcarun:"); n != 1 {
		t.Errorf("want one message: %v", result)
	}
}

func TestBadSettingsEndTheJob(t *testing.T) {
	for name, c := range map[string]struct{ param, value, says string }{
		"unknown component": {"btl", "self,smm", "smm"},
		"bad value":         {"btl_sm_eager_limit", "12x", "12x"},
		"no route":          {"btl", "self", "cannot reach rank"},
	} {
		t.Run(name, func(t *testing.T) {
			saysOnce(t, scenario(t, 3, "--mca", c.param, c.value, "--", "exchange").Run(t), c.says, c.param)
		})
	}
}

func TestAFailingRankEndsTheJob(t *testing.T) {
	for how, says := range map[string]string{"error": "the mesh is empty", "panic": "the mesh is empty", "exit": "3"} {
		t.Run(how, func(t *testing.T) {
			saysOnce(t, scenario(t, 3, "--", "fail", how).Run(t), "rank 1", says)
		})
	}
}

func TestDeferredCallsDoNotHoldUpAPanic(t *testing.T) {
	for _, where := range []string{"mpi", "shmem", "reduction", "nested", "nested shmem"} {
		t.Run(where, func(t *testing.T) {
			saysOnce(t, scenario(t, 2, "--", "unwind", where).Run(t), "rank 1", "the mesh is empty", "main.unwind.func")
		})
	}
}

func TestAKilledRankEndsTheJob(t *testing.T) {
	for name, args := range map[string][]string{
		"barrier":         {"--", "stall"},
		"stream":          {"--", "stream"},
		"window":          {"--", "target"},
		"window over tcp": {"--mca", "btl", "self,tcp", "--", "target"},
		"file":            {"--", "writer", filepath.Join(t.TempDir(), "out")},
	} {
		t.Run(name, func(t *testing.T) {
			job := scenario(t, 4, args...).Start(t)
			pid, err := strconv.Atoi(regexp.MustCompile(`rank 1 pid (\d+)`).FindStringSubmatch(job.Await("pid", 4))[1])
			if err != nil {
				t.Fatal(err)
			}
			job.SignalProcess(pid, syscall.SIGKILL)
			result := job.Wait()
			saysOnce(t, result, "rank 1")
			if result.Status != 128+int(syscall.SIGKILL) {
				t.Errorf("the death is not given as the cause: %v", result)
			}
		})
	}
}

func TestNothingOutlivesAKilledLauncher(t *testing.T) {
	for _, placement := range []string{"auto", "plugin"} {
		t.Run(placement, func(t *testing.T) {
			job := scenario(t, 3, "--mca", "mca_base_placement", placement, "--", "stall").Start(t)
			job.Await("pid", 3)
			job.Signal(syscall.SIGKILL)
			job.Wait().Failed(t) // Wait fails the test if a process or a file remains
		})
	}
}
