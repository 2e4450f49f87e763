// Package child starts processes that cannot outlive their parent, and whose
// own children cannot either, even if the parent is killed with SIGKILL.
package child

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/gomca/gomca/internal/cpus"
)

// Group is a process and the process group that it leads.
type Group struct {
	cmd *exec.Cmd
	cut func()

	mu    sync.Mutex
	ended bool // the leader may be reaped, and its id then be another process's
}

// Options says how to start a group.
type Options struct {
	CPUs     cpus.Set       // to bind it to; empty for no binding
	Orphaned syscall.Signal // what it gets if the caller dies; 0 means SIGKILL

	// NoTerminal gives it a session of its own, so that it fails rather than stops
	// if it tries to ask a question. That is not for ranks: the scheduler may put
	// each session in a group of its own, and then yielding to a peer does nothing.
	NoTerminal bool
}

// Start starts cmd in a process group of its own, so that the terminal's
// signals reach only the caller. The caller must call both Wait and Kill.
func Start(cmd *exec.Cmd, options Options) (*Group, error) {
	orphaned := cmp.Or(options.Orphaned, syscall.SIGKILL)
	var tether [2]int
	if err := unix.Pipe2(tether[:], unix.O_CLOEXEC); err != nil {
		return nil, os.NewSyscallError("pipe2", err)
	}
	g := &Group{cmd: cmd, cut: sync.OnceFunc(func() {
		unix.Close(tether[0])
		unix.Close(tether[1])
	})}
	// The parent-death signal covers the moment before the tether is armed.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: options.NoTerminal, Setpgid: !options.NoTerminal, Pdeathsig: orphaned}
	started := make(chan error)
	spawner() <- func() { started <- startBound(cmd, options.CPUs) }
	if err := <-started; err != nil {
		g.cut()
		return nil, err
	}
	arm(tether, g.Pid(), orphaned)
	return g, nil
}

// SpawnerThread gets the id of the thread that is the parent of every group. It
// may be pointed elsewhere before the first Start.
var SpawnerThread = new(atomic.Int32)

// spawner runs functions on one thread that never ends, because the
// parent-death signal is sent when the thread that forked does.
var spawner = sync.OnceValue(func() chan<- func() {
	work := make(chan func())
	go func() {
		runtime.LockOSThread()
		SpawnerThread.Store(int32(unix.Gettid()))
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

// arm makes the kernel signal a process group as soon as either end of a pipe is
// closed. Only this process holds the ends, so its death closes them; the end
// that is still open then sends its I/O signal, which may be set to any. It
// costs no process, and cannot hit a later group that has the same id.
//
// A sandbox may refuse these calls. The parent-death signal is what remains.
func arm(tether [2]int, group int, signal syscall.Signal) {
	for _, fd := range tether {
		_, _ = unix.FcntlInt(uintptr(fd), unix.F_SETOWN, -group)
		if _, err := unix.FcntlInt(uintptr(fd), unix.F_SETSIG, int(signal)); err == nil {
			_, _ = unix.FcntlInt(uintptr(fd), unix.F_SETFL, unix.O_ASYNC)
		}
	}
}

// Pid returns the leader's process id.
func (g *Group) Pid() int { return g.cmd.Process.Pid }

// Wait waits for the leader to end. The rest of the group goes on.
func (g *Group) Wait() (syscall.WaitStatus, error) {
	// Until it is reaped, the leader keeps its id from being used again.
	for errors.Is(unix.Waitid(unix.P_PID, g.Pid(), new(unix.Siginfo), unix.WEXITED|unix.WNOWAIT, nil), unix.EINTR) {
	}
	g.mu.Lock()
	g.ended = true
	g.mu.Unlock()
	err := g.cmd.Wait()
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
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.ended {
		_ = syscall.Kill(-g.Pid(), signal) // fails only if all have gone
	}
}

// Inhabited reports whether a process is left in the group, or in a later one with its id.
func (g *Group) Inhabited() bool { return syscall.Kill(-g.Pid(), 0) == nil }

// Kill ends whatever is left of the group: by SIGKILL while it has its leader,
// and after that by the signal for orphans.
func (g *Group) Kill() {
	g.Signal(syscall.SIGKILL)
	g.cut()
}
