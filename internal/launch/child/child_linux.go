// Package child starts processes that cannot outlive their parent, and whose
// own children cannot either, even if the parent is killed with SIGKILL.
package child

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/gomca/gomca/internal/cpus"
)

// Group is a process and the process group that it leads.
type Group struct {
	cmd    *exec.Cmd
	reaped atomic.Bool // its id may now be another process's
	cut    func()
}

// Start starts cmd in a session of its own, so that the terminal's signals
// reach only the caller, and bound to the CPUs of set unless that is empty.
// The caller must call both Wait and Kill.
func Start(cmd *exec.Cmd, set cpus.Set) (*Group, error) {
	var tether [2]int
	if err := unix.Pipe2(tether[:], unix.O_CLOEXEC); err != nil {
		return nil, os.NewSyscallError("pipe2", err)
	}
	g := &Group{cmd: cmd, cut: sync.OnceFunc(func() {
		unix.Close(tether[0])
		unix.Close(tether[1])
	})}
	// The parent-death signal covers the moment before the tether is armed.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
	started := make(chan error)
	spawner() <- func() { started <- startBound(cmd, set) }
	if err := <-started; err != nil {
		g.cut()
		return nil, err
	}
	arm(tether, g.Pid())
	return g, nil
}

// spawner runs functions on one thread that never ends, because the
// parent-death signal is sent when the thread that forked does.
var spawner = sync.OnceValue(func() chan<- func() {
	work := make(chan func())
	go func() {
		runtime.LockOSThread()
		for f := range work {
			f()
		}
	}()
	return work
})

func startBound(cmd *exec.Cmd, set cpus.Set) error {
	if len(set) > 0 {
		defer cpus.BindThread(cpus.Allowed()) //nolint:errcheck // the mask that it had a moment ago
		if err := cpus.BindThread(set); err != nil {
			return fmt.Errorf("cannot bind to CPUs %v: %w", set, err)
		}
	}
	return cmd.Start()
}

// arm makes the kernel kill a process group as soon as either end of a pipe is
// closed. Only this process holds the ends, so its death closes them; the end
// that is still open then sends its I/O signal, which is set to SIGKILL. It
// costs no process, and cannot hit a later group that has the same id.
//
// A sandbox may refuse these calls. The parent-death signal is what remains.
func arm(tether [2]int, group int) {
	for _, fd := range tether {
		_, _ = unix.FcntlInt(uintptr(fd), unix.F_SETOWN, -group)
		if _, err := unix.FcntlInt(uintptr(fd), unix.F_SETSIG, int(unix.SIGKILL)); err == nil {
			_, _ = unix.FcntlInt(uintptr(fd), unix.F_SETFL, unix.O_ASYNC)
		}
	}
}

// Pid returns the leader's process id.
func (g *Group) Pid() int { return g.cmd.Process.Pid }

// Wait waits for the leader to end. The rest of the group goes on.
func (g *Group) Wait() (syscall.WaitStatus, error) {
	err := g.cmd.Wait()
	g.reaped.Store(true)
	if g.cmd.ProcessState == nil {
		return 0, err
	}
	status, ok := g.cmd.ProcessState.Sys().(syscall.WaitStatus)
	if !ok {
		return 0, errors.ErrUnsupported
	}
	return status, nil
}

// Signal sends a signal to the whole group, if its leader is still there.
func (g *Group) Signal(signal syscall.Signal) {
	if !g.reaped.Load() {
		_ = syscall.Kill(-g.Pid(), signal) // fails only if all have gone
	}
}

// Kill ends whatever is left of the group.
func (g *Group) Kill() {
	g.Signal(syscall.SIGKILL)
	g.cut()
}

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
