package child

import (
	"bytes"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// Marked returns the processes whose environment held mark, a NAME=value entry,
// when they started. It finds descendants that have left their group.
func Marked(mark string) []int {
	entries, _ := os.ReadDir("/proc")
	var pids []int
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		env, _ := os.ReadFile("/proc/" + entry.Name() + "/environ")
		if bytes.Contains(append([]byte{0}, env...), []byte("\x00"+mark+"\x00")) {
			pids = append(pids, pid)
		}
	}
	return pids
}

// KillMarked kills the processes that Marked finds.
func KillMarked(mark string) {
	for _, pid := range Marked(mark) {
		_ = syscall.Kill(pid, syscall.SIGKILL) // fails only if it has gone
	}
}

// sweep waits for its input to end, and then does what KillMarked does.
const sweep = `read line; for file in $(grep -lsxzF -e "$1" /proc/[0-9]*/environ); do
	dir=${file%/environ}; kill -9 "${dir#/proc/}"
done`

// Guard sees to it that marked processes are killed if this process dies before
// it calls release. That takes a process which survives it: a shell, as the
// smallest and quickest to start. A host without one goes unguarded.
func Guard(mark string) (release func()) {
	cmd := exec.Command("/bin/sh", "-c", sweep, "gomca-guard", mark)
	cmd.Dir, cmd.SysProcAttr = "/", &syscall.SysProcAttr{Setsid: true}
	if _, err := cmd.StdinPipe(); err != nil || cmd.Start() != nil {
		return func() {}
	}
	return func() {
		_ = cmd.Process.Kill() // fails only if it has gone
		_ = cmd.Wait()
	}
}
