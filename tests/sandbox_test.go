package tests

import (
	"os"
	"os/exec"
	"testing"

	"github.com/gomca/gomca/internal/testing/jobtest"
	"github.com/gomca/gomca/internal/testing/seccomp"
	"github.com/gomca/gomca/mca/shm"
)

// runSandboxed runs two ranks that want every long message copied by the kernel.
func runSandboxed(t *testing.T, mode string, wrapper ...string) string {
	argv := append([]string{jobtest.Mcarun(t), "-n", "2", "--mca", "pml_ob1_single_copy", "always"}, wrapper...)
	return jobtest.Run(t, append(argv, jobtest.Build(t, "./testdata/sandboxed"), mode)...).Succeeded(t)
}

func TestLongMessagesUnderSeccomp(t *testing.T) {
	for action := range seccomp.Actions {
		t.Run(action, func(t *testing.T) {
			if out := runSandboxed(t, action); out != "filtered\n" {
				t.Errorf("got %q", out)
			}
		})
	}
}

// Each rank is process 1 of its namespace, so the other's number names itself.
func TestLongMessagesBetweenNamespaces(t *testing.T) {
	unshare := []string{"unshare", "--map-current-user", "--pid", "--fork", "--kill-child"}
	if err := exec.CommandContext(t.Context(), unshare[0], append(unshare[1:], "true")...).Run(); err != nil {
		jobtest.Skip(t, "cannot make namespaces: %v", err)
	}
	runSandboxed(t, "none", unshare...)
}

func TestABadBufferIsAnError(t *testing.T) {
	if _, err := shm.Attach(shm.Self()); err != nil {
		t.Skip(err)
	}
	if scope, _ := os.ReadFile("/proc/sys/kernel/yama/ptrace_scope"); len(scope) > 0 && scope[0] != '0' {
		t.Skip("Yama keeps the ranks apart")
	}
	runSandboxed(t, "fault")
}
