package jobview

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gomca/gomca/internal/launch"
	"github.com/gomca/gomca/internal/runtime/inquiry"
)

// A job's socket is abstract, so it ends with mcarun and leaves no file. Anybody may
// connect to such a socket, or take its name. So each end asks the kernel who the other is.
const nameFormat = "@gomca/job/%d/%d/%s" // the user, mcarun's pid, and a random word

// timeout is many times what mcarun gives its ranks to answer.
const timeout = 10 * time.Second

// Serve answers this user's looks at a job, until stop is called. If the host
// allows no socket then the job runs all the same, and cannot be looked at.
func Serve(job *launch.Job) (stop func()) {
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: fmt.Sprintf(nameFormat, os.Geteuid(), os.Getpid(), rand.Text()[:8])})
	if err != nil {
		return func() {}
	}
	looks := make(chan launch.Look)
	job.Looks = looks
	s := server{looks: looks, command: job.Command(), began: time.Now(), stopped: make(chan struct{})}
	go func() {
		for {
			conn, err := listener.AcceptUnix()
			if errors.Is(err, net.ErrClosed) {
				return
			}
			if err != nil { // for want of descriptors, which may pass
				time.Sleep(time.Second)
				continue
			}
			if !isOwn(conn) {
				conn.Close()
				continue
			}
			go s.answer(conn)
		}
	}()
	return func() {
		close(s.stopped)
		listener.Close()
	}
}

type server struct {
	looks   chan<- launch.Look
	command string
	began   time.Time
	stopped chan struct{}
}

func (s server) answer(conn *net.UnixConn) {
	defer conn.Close()
	reply := make(chan []inquiry.Rank, 1)
	select {
	case s.looks <- reply:
	case <-s.stopped:
		return
	}
	select {
	case ranks := <-reply:
		_ = conn.SetDeadline(time.Now().Add(timeout))
		_ = json.NewEncoder(conn).Encode(newView(os.Getpid(), s.command, time.Since(s.began), ranks)) // a viewer may go away
	case <-s.stopped:
	}
}

// isOwn reports whether the other end is this user's.
func isOwn(conn *net.UnixConn) (own bool) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return false
	}
	err = raw.Control(func(fd uintptr) {
		peer, err := unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED)
		own = err == nil && int(peer.Uid) == os.Geteuid()
	})
	return own && err == nil
}

// Job is a running mcarun of this host's.
type Job struct {
	PID    int
	user   int
	socket string
}

// running lists the jobs of all users, by pid.
func running() ([]Job, error) {
	table, err := os.ReadFile("/proc/net/unix")
	var jobs []Job
	for word := range strings.FieldsSeq(string(table)) {
		job, random := Job{socket: word}, ""
		if _, err := fmt.Sscanf(word, nameFormat, &job.user, &job.PID, &random); err == nil {
			jobs = append(jobs, job)
		}
	}
	slices.SortFunc(jobs, func(a, b Job) int { return a.PID - b.PID })
	return slices.Compact(jobs), err // each connection has a line too
}

// ErrEnded is the error of a look at a job that is no more.
var ErrEnded = errors.New("the job has ended")

func errNotOwn(pid int) error {
	return fmt.Errorf("process %d belongs to another user's job, which only that user can look at", pid)
}

// Look fetches a view of the job.
func (j Job) Look() (*View, error) {
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: j.socket})
	if errors.Is(err, unix.ECONNREFUSED) {
		return nil, ErrEnded
	}
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	if !isOwn(conn) {
		return nil, errNotOwn(j.PID)
	}
	if err := conn.SetDeadline(time.Now().Add(timeout)); err != nil {
		return nil, err
	}
	v := new(View)
	switch err := json.NewDecoder(conn).Decode(v); {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, fmt.Errorf("mcarun (pid %d) has not answered within %v: it may be stopped", j.PID, timeout)
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, unix.ECONNRESET):
		return nil, ErrEnded
	case err != nil || v.Version != Version:
		return nil, fmt.Errorf("mcarun (pid %d) is of another release. Use the mcainfo that is beside it", j.PID)
	}
	return v, nil
}
