package child

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// Mark is an environment variable by which descendants are known, even after
// they have left their group. Its value is random, so no other process has it.
// The zero Mark is on no process.
type Mark struct{ entry string }

// NewMark returns a new mark in the variable of that name.
func NewMark(name string) Mark { return Mark{name + "=" + rand.Text()} }

// Entry is the NAME=value to put in a child's environment.
func (m Mark) Entry() string { return m.entry }

// Scratch starts the paths of the files that Guard removes.
func (m Mark) Scratch() string {
	return fmt.Sprintf("/dev/shm/mcarun-%.12x", sha256.Sum256([]byte(m.entry)))
}

// Processes returns the processes that were started with the mark.
func (m Mark) Processes() []int {
	entries, _ := os.ReadDir("/proc")
	var pids []int
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil && m.isOn(pid) {
			pids = append(pids, pid)
		}
	}
	return pids
}

func (m Mark) isOn(pid int) bool {
	if m.entry == "" || !procIsOurs() {
		return false
	}
	return bytes.Contains(append([]byte{0}, environOf(pid)...), []byte("\x00"+m.entry+"\x00"))
}

// environOf waits for a process that is in the middle of an exec, when its
// environment reads as empty.
func environOf(pid int) []byte {
	dir := "/proc/" + strconv.Itoa(pid)
	for deadline := time.Now().Add(time.Second); ; time.Sleep(100 * time.Microsecond) {
		env, err := os.ReadFile(dir + "/environ")
		if len(env) > 0 || err != nil || hasNoEnviron(dir) || time.Now().After(deadline) {
			return env
		}
	}
}

func hasNoEnviron(dir string) bool {
	const first, size, codeStart, envStart, envEnd = 3, 23, 26, 50, 51 // as proc_pid_stat(5) numbers them
	stat, _ := os.ReadFile(dir + "/stat")
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	field := func(n int) string { return fields[n-first] }
	// An exec sets the start of the code last.
	return len(fields) <= envEnd-first || field(size) == "0" || field(codeStart) != "0" && field(envStart) == field(envEnd)
}

// procIsOurs is false in a process namespace that has kept its parent's /proc,
// whose numbers would name other processes here.
func procIsOurs() bool {
	self, _ := os.Readlink("/proc/self")
	return self == strconv.Itoa(os.Getpid())
}

// Signal signals a process if it has the mark, and reports whether it did. The
// handle is taken before the look, so a later owner of the id is safe.
func (m Mark) Signal(pid int, signal syscall.Signal) bool {
	process, err := os.FindProcess(pid)
	if err != nil {
		return false
	}
	defer process.Release() //nolint:errcheck // never fails on Unix
	return m.isOn(pid) && process.Signal(signal) == nil
}

// Kill kills every process that has the mark, and those that they start meanwhile.
func (m Mark) Kill() {
	for killed, before := map[int]bool{}, -1; len(killed) > before; {
		before = len(killed)
		for _, pid := range m.Processes() {
			killed[pid] = true
			m.Signal(pid, syscall.SIGKILL)
		}
	}
}

// sweep waits for its input to end, and then does what Kill does. A shell has
// no handles, so it looks again just before each kill. It cannot tell that a
// process is in the middle of an exec, so it goes on until three passes are vain.
const sweep = `read line; vain=0; for pass in 1 2 3 4 5 6 7 8 9; do
	vain=$((vain + 1))
	for file in $(grep -lsxzF -e "$1" /proc/[0-9]*/environ); do
		dir=${file%/environ}; grep -qsxzF -e "$1" "$file" && kill -9 "${dir#/proc/}" && vain=0
	done
	rm -rf "$2"*; [ $vain = 3 ] && break; sleep 0.1
done`

// Guard sees to it that marked processes are killed if this process dies before
// it calls release, and that their scratch files go either way. That takes a
// process which survives it: a shell, as the smallest and quickest to start. A
// host without one goes unguarded.
func (m Mark) Guard() (release func()) {
	if m.entry == "" || !procIsOurs() {
		return m.removeScratch
	}
	cmd := exec.Command("/bin/sh", "-c", sweep, "gomca-guard", m.entry, m.Scratch())
	cmd.Dir, cmd.SysProcAttr = "/", &syscall.SysProcAttr{Setsid: true}
	if _, err := cmd.StdinPipe(); err != nil || cmd.Start() != nil {
		return m.removeScratch
	}
	return func() {
		m.removeScratch()
		_ = cmd.Process.Kill() // fails only if it has gone
		_ = cmd.Wait()
	}
}

func (m Mark) removeScratch() {
	paths, _ := filepath.Glob(m.Scratch() + "*")
	for _, path := range paths {
		os.RemoveAll(path)
	}
}
