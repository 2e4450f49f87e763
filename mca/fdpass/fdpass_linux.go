// Package fdpass passes open files between the processes of one user on one
// host, over Unix sockets that keep message boundaries and leave no file behind.
package fdpass

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"runtime"
	"time"

	"golang.org/x/sys/unix"
)

// perMessage is the kernel's SCM_MAX_FD.
const perMessage = 253

// Pair returns the two ends of a new connection.
func Pair() (a, b *os.File, err error) {
	fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, fmt.Errorf("make a socket pair (see ulimit -n): %w", err)
	}
	return os.NewFile(uintptr(fds[0]), "socket"), os.NewFile(uintptr(fds[1]), "socket"), nil
}

// Listen listens on a fresh name in the abstract namespace.
func Listen() (*net.UnixListener, error) {
	return net.ListenUnix("unixpacket", &net.UnixAddr{Name: "@gomca-" + rand.Text()[:12]})
}

// Accept returns the next connection from a process of this user.
func Accept(ln *net.UnixListener) (*net.UnixConn, error) {
	for {
		conn, err := ln.AcceptUnix()
		if err != nil || checkUser(conn) == nil {
			return conn, err
		}
		conn.Close()
	}
}

// Dial connects to a listener of this user. It waits while the listener's backlog is full.
func Dial(ctx context.Context, addr string) (*net.UnixConn, error) {
	c, err := connect(ctx, addr)
	if err != nil {
		return nil, err
	}
	conn := c.(*net.UnixConn)
	if err := checkUser(conn); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

// connect tries again, since the kernel has no event for room in a backlog. A
// listener that has gone is refused at the next try.
func connect(ctx context.Context, addr string) (net.Conn, error) {
	const longestPause = 50 * time.Millisecond
	for pause := time.Millisecond; ; pause = min(2*pause, longestPause) {
		conn, err := new(net.Dialer).DialContext(ctx, "unixpacket", addr)
		if !errors.Is(err, unix.EAGAIN) {
			return conn, err
		}
		time.Sleep(pause)
	}
}

func checkUser(conn *net.UnixConn) error {
	raw, err := conn.SyscallConn()
	if err != nil {
		return err
	}
	var cred *unix.Ucred
	controlErr := raw.Control(func(fd uintptr) {
		cred, err = unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED)
	})
	if err := errors.Join(controlErr, err); err != nil {
		return err
	}
	if int(cred.Uid) != os.Geteuid() {
		return fmt.Errorf("the socket's other end belongs to user %d", cred.Uid)
	}
	return nil
}

// Send passes copies of files, which remain the caller's.
func Send(conn *net.UnixConn, files ...*os.File) error {
	defer runtime.KeepAlive(files)
	for rest := files; len(rest) > 0; {
		fds := make([]int, min(len(rest), perMessage))
		for i := range fds {
			fds[i] = int(rest[i].Fd())
		}
		if _, _, err := conn.WriteMsgUnix([]byte{0}, unix.UnixRights(fds...), nil); err != nil {
			return err
		}
		rest = rest[len(fds):]
	}
	return nil
}

// MakeRoom grows the table of descriptors to take n more. The kernel takes
// milliseconds for each doubling, for which a sender would otherwise wait.
func MakeRoom(n int) {
	if fd, err := unix.FcntlInt(uintptr(unix.Stderr), unix.F_DUPFD_CLOEXEC, n+32); err == nil { // or Recv names the limit
		unix.Close(fd)
	}
}

// Recv takes the n files of one Send.
func Recv(conn *net.UnixConn, n int) ([]*os.File, error) {
	var files []*os.File
	control := make([]byte, unix.CmsgSpace(4*perMessage))
	for len(files) < n {
		_, size, flags, _, err := conn.ReadMsgUnix(make([]byte, 1), control)
		if err != nil {
			return nil, errors.Join(err, Close(files...))
		}
		got, err := Parse(control[:size], flags)
		files = append(files, got...)
		if err == nil && (len(got) == 0 || len(files) > n) {
			err = fmt.Errorf("got %d descriptors in place of %d: %w", len(files), n, io.ErrUnexpectedEOF)
		}
		if err != nil {
			return nil, errors.Join(err, Close(files...))
		}
	}
	return files, nil
}

// Parse returns the files in the control data and flags that recvmsg gave.
func Parse(control []byte, flags int) ([]*os.File, error) {
	messages, err := unix.ParseSocketControlMessage(control)
	if err != nil {
		return nil, err
	}
	var files []*os.File
	for i := range messages {
		fds, _ := unix.ParseUnixRights(&messages[i]) // other kinds of message hold none
		for _, fd := range fds {
			files = append(files, os.NewFile(uintptr(fd), "passed"))
		}
	}
	if flags&unix.MSG_CTRUNC != 0 {
		return nil, errors.Join(errors.New("too many open files to receive more: raise ulimit -n"), Close(files...))
	}
	return files, nil
}

// Close closes each file that is not nil.
func Close(files ...*os.File) (err error) {
	for _, f := range files {
		if f != nil {
			err = errors.Join(err, f.Close())
		}
	}
	return err
}
