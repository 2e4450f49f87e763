package child

import (
	"os/exec"
	"slices"
	"syscall"
	"testing"
	"time"
)

func sleeper(t *testing.T, env ...string) *Group {
	cmd := exec.Command("sleep", "600")
	cmd.Env = env
	g, err := Start(cmd, Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(g.Kill)
	return g
}

func wantEnd(t *testing.T, g *Group, signal syscall.Signal) {
	t.Helper()
	if status, err := g.Wait(); err != nil || status.Signal() != signal {
		t.Errorf("ended by %v (%v), want %v", status.Signal(), err, signal)
	}
}

func TestMarkReachesOnlyItsOwn(t *testing.T) {
	mark := NewMark("MARK")
	marked := sleeper(t, mark.Entry())
	other := sleeper(t, "X"+mark.Entry(), mark.Entry()+"X", "Y="+mark.Entry())
	for limit := time.Now().Add(10 * time.Second); !slices.Equal(mark.Processes(), []int{marked.Pid()}); time.Sleep(time.Millisecond) {
		if time.Now().After(limit) {
			t.Fatalf("found %v, want %d", mark.Processes(), marked.Pid())
		}
	}
	if mark.Signal(other.Pid(), syscall.SIGKILL) {
		t.Error("an unmarked process was signalled")
	}
	mark.Kill()
	wantEnd(t, marked, syscall.SIGKILL)
	other.Signal(syscall.SIGTERM)
	wantEnd(t, other, syscall.SIGTERM)
}

// A server that retitles itself has such empty entries in its environment.
func TestZeroMarkIsOnNobody(t *testing.T) {
	pid, err := syscall.ForkExec("/bin/sleep", []string{"sleep", "0.1"}, &syscall.ProcAttr{Env: []string{"A=a", "", ""}})
	if err != nil {
		t.Fatal(err)
	}
	time.Sleep(20 * time.Millisecond)
	if (Mark{}).isOn(pid) {
		t.Error("the zero mark matches an empty entry")
	}
	if _, err := syscall.Wait4(pid, nil, 0, nil); err != nil {
		t.Error(err)
	}
}

func TestAMarkIsSeenDuringAnExec(t *testing.T) {
	mark := NewMark("TEST_MARK")
	cmd := exec.Command("/bin/sh", "-c", `eval "$AGAIN"`)
	cmd.Env = []string{mark.Entry(), `AGAIN=exec /bin/sh -c 'eval "$AGAIN"'`}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = cmd.Process.Kill(), cmd.Wait() }()
	for look := range 5000 {
		if !mark.isOn(cmd.Process.Pid) {
			t.Fatalf("look %d missed it", look)
		}
	}
}
