package conform

import (
	"encoding/gob"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/gomca/gomca/internal/child"
)

// socketVariable tells a rank that another program has started where to find the checker.
// That socket then stands in for both of its descriptors.
const socketVariable = "GOMCA_CONFORM_SOCKET"

// launch has a launcher start the ranks, and numbers them as they call. It returns what
// waits for the launcher's end.
func (j *job) launch(launcher, args []string, a assignment) (ended <-chan error, err error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	scratch := filepath.Dir(j.output.Name())
	ln, err := net.ListenUnix("unix", &net.UnixAddr{Name: filepath.Join(scratch, "checker")})
	if err != nil {
		return nil, fmt.Errorf("listen for the ranks (is TMPDIR too long?): %w", err)
	}
	defer ln.Close()
	rank := slices.Concat([]string{"env", socketVariable + "=" + ln.Addr().String()}, rankVariables(scratch), []string{program}, args)
	cmd := exec.Command(launcher[0], slices.Concat(launcher[1:], []string{strconv.Itoa(a.Size)}, rank)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = startDir, j.output, j.output
	group, err := child.Start(cmd, child.Options{Orphaned: syscall.SIGTERM})
	if err != nil {
		return nil, fmt.Errorf("start the launcher: %w", err)
	}
	outcome, gone := make(chan error, 1), make(chan struct{})
	j.listening.Go(func() {
		defer close(gone)
		defer ln.Close()
		_, _ = group.Wait() // the state says it all
		if cmd.ProcessState.Success() {
			outcome <- nil
		} else {
			outcome <- errors.New(cmd.ProcessState.String())
		}
	})
	j.stopLauncher = func() {
		defer group.Kill()
		group.Signal(syscall.SIGTERM) // killed outright, it might leave ranks behind
		select {
		case <-gone:
		case <-time.After(a.Subject.StallLimit):
		}
	}
	_ = ln.SetDeadline(time.Now().Add(6 * a.Subject.StallLimit)) // fails only once closed
	for a.Rank = range a.Size {
		conn, err := ln.Accept()
		if err != nil {
			return nil, j.breach(event{a.Rank, note{Breach: Breach{Evidence: fmt.Sprintf("%q has started %d of %d ranks", launcher, a.Rank, a.Size)}}})
		}
		j.admit(conn, a)
	}
	return outcome, nil
}

func (j *job) admit(conn net.Conn, a assignment) {
	j.orders = append(j.orders, gob.NewEncoder(conn))
	j.listening.Go(func() {
		<-j.over
		conn.Close()
	})
	j.listening.Go(func() {
		j.listen(a.Rank, gob.NewDecoder(conn))
		last := note{Kind: noteBroken, Breach: Breach{Evidence: "its process ended"}}
		if j.rule.Outcome != nil {
			last = note{Kind: noteDone}
		}
		j.post(a.Rank, last)
	})
	j.tell(a.Rank, a)
}

// checkLaunched is [Suite.Check] for ranks that a launcher starts.
func (j *job) checkLaunched(launcher, args []string, a assignment) error {
	ended, err := j.launch(launcher, args, a)
	if err != nil {
		return err
	}
	deadline := time.After(12 * a.Subject.StallLimit)
	if err := j.follow(deadline); err != nil || j.rule.Outcome == nil {
		return err
	}
	select {
	case failure := <-ended:
		printed, _ := os.ReadFile(j.output.Name()) // or the rule finds nothing
		err = j.rule.Outcome(failure, string(printed))
	case <-deadline:
		err = errors.New("the ranks have ended, and the launcher has not")
	}
	if err != nil {
		return j.breach(event{note: note{Breach: Breach{Evidence: err.Error()}}})
	}
	return nil
}
