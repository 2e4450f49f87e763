package launch

import (
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// signalGrace is how long ranks have to exit when the job is interrupted,
	// and faultGrace how long when one of them has failed.
	signalGrace = time.Second
	faultGrace  = 300 * time.Millisecond

	// drainTimeout is how long an interrupted job then waits for its output.
	drainTimeout = 2 * time.Second
)

var (
	endingSignals    = []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT}
	forwardedSignals = []syscall.Signal{syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGABRT, syscall.SIGALRM, syscall.SIGCONT, syscall.SIGTSTP}
)

// NotifySignals catches the signals that a launcher acts on, for [Job.Signals].
// It leaves alone those that the process was told to ignore, as by nohup.
func NotifySignals() <-chan os.Signal {
	caught := make(chan os.Signal, 16)
	for _, s := range slices.Concat(endingSignals, forwardedSignals) {
		if !signal.Ignored(s) {
			signal.Notify(caught, s)
		}
	}
	return caught
}

func (h *head) handleSignal(caught os.Signal) {
	s, _ := caught.(syscall.Signal)
	switch {
	case s == syscall.SIGTSTP:
		h.suspend()
	case s == syscall.SIGCONT:
		h.stopping = 0 // a suspension that is under way is called off
		fallthrough
	case !slices.Contains(endingSignals, s):
		h.broadcast(message{Kind: kindSignal, Signal: s})
	case h.signalled && s == syscall.SIGINT:
		// Only a second Ctrl-C is impatience: timeout(1) sends its SIGTERM twice.
		h.stop(syscall.SIGKILL, 0)
		h.giveUpAt = time.After(faultGrace)
	case !h.signalled:
		h.signalled = true
		status, why := 128+int(s), fmt.Sprintf("the job was ended by %s.", unix.SignalName(s))
		switch s {
		case syscall.SIGQUIT:
			h.inquire(status, why, s) // which makes every Go rank print its stacks
		case syscall.SIGTERM:
			h.verdict.fail(status, why)
			h.afterReports(func() { h.endWithin(h.job.Grace, s) })
		default:
			h.interrupt(status, why, syscall.SIGTERM)
		}
	}
}

// suspend stops the ranks, and then this process, once the agents know not to
// take its silence for a cut link.
func (h *head) suspend() {
	h.stopping = 1
	for _, n := range h.nodes {
		if n.ready && !n.done {
			h.stopping++
			n.send(message{Kind: kindSuspend})
		}
	}
	h.confirmSuspension()
}

func (h *head) confirmSuspension() {
	h.stopping--
	switch {
	case h.stopping != 0:
	case h.origin != nil:
		h.origin.report(message{Kind: kindSuspended})
	default:
		_ = syscall.Kill(os.Getpid(), syscall.SIGSTOP) // cannot fail
	}
}
