// Package tlslink encrypts and authenticates a stream between two ranks, with the
// TLS 1.3 of crypto/tls and keys that derive from the job's secret. The framework
// does so for every btl, which therefore has no need of this package.
package tlslink

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/gomca/gomca/internal/silence"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/errkey"
)

// Conn is an encrypted stream. Its Read and Write block, until [Conn.Detach].
// Bytes that were altered on the way are never returned: the error is then an
// [errkey.Altered].
type Conn struct {
	tls      *tls.Conn
	records  *records
	buffered bool // Recv may have more without reading the socket
}

// Handshake is [Dial] or [Accept].
type Handshake func(ctx context.Context, socket *os.File, job mca.Job, peer int, lane uint8) (*Conn, error)

// Dial shakes hands over a socket that this rank has dialled, and takes ownership of it.
// It sets no time limit, since the peer may be stopped.
func Dial(ctx context.Context, socket *os.File, job mca.Job, peer int, lane uint8) (*Conn, error) {
	return shakeHands(ctx, socket, tls.Client, Client(job.Secret, label(job.Rank, peer, lane)))
}

// Accept is the counterpart of [Dial].
func Accept(ctx context.Context, socket *os.File, job mca.Job, peer int, lane uint8) (*Conn, error) {
	return shakeHands(ctx, socket, tls.Server, Server(job.Secret, label(peer, job.Rank, lane)))
}

// label ties the keys to one link, so that its bytes cannot be led to another rank or lane.
func label(dialler, acceptor int, lane uint8) string {
	return fmt.Sprintf("link from %d to %d on lane %d", dialler, acceptor, lane)
}

func shakeHands(ctx context.Context, socket *os.File, end func(net.Conn, *tls.Config) *tls.Conn, config *tls.Config) (*Conn, error) {
	socket, err := pollable(socket)
	if err != nil {
		return nil, err
	}
	c := &Conn{records: &records{File: socket}}
	c.tls = end(c.records, config)
	// Keep-alive probes wait while bytes are unacknowledged, so they would not see a cut now.
	c.control(func(fd int) { limitUnacknowledged(fd, silence.Limit(fd)) })
	if err := c.tls.HandshakeContext(ctx); err != nil {
		socket.Close()
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		return nil, fmt.Errorf("TLS handshake: %w", explain(err))
	}
	c.control(func(fd int) { limitUnacknowledged(fd, 0) })
	return c, nil
}

// pollable replaces a socket by one that Go's poller serves, so that Close ends its waits.
func pollable(socket *os.File) (*os.File, error) {
	defer socket.Close()
	fd, err := unix.FcntlInt(socket.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, fmt.Errorf("copy a descriptor (see ulimit -n): %w", err)
	}
	if err := unix.SetNonblock(fd, true); err != nil {
		unix.Close(fd)
		return nil, err
	}
	return os.NewFile(uintptr(fd), "link"), nil
}

// control calls f with the socket, unless that is closed.
func (c *Conn) control(f func(fd int)) {
	if raw, err := c.records.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { f(int(fd)) })
	}
}

func limitUnacknowledged(fd, seconds int) {
	_ = unix.SetsockoptInt(fd, unix.SOL_TCP, unix.TCP_USER_TIMEOUT, 1000*seconds) // fails unless the socket is TCP's
}

// explain returns the socket's error as it was. Any other is TLS's refusal of what arrived,
// or its report of the other end's.
func explain(err error) error {
	if failure, ok := errors.AsType[socketError](err); ok {
		return failure.error
	}
	if err == nil {
		return nil
	}
	return errkey.Altered.Errorf("its bytes were altered on the way, and none of those were used: check the network between the hosts (%w)", err)
}

// HungUp reports that err only says that the other end has closed its socket.
func HungUp(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE)
}

// Read may be called while Write is.
func (c *Conn) Read(p []byte) (int, error) {
	n, err := c.tls.Read(p)
	return n, explain(err)
}

func (c *Conn) Write(p []byte) (int, error) {
	n, err := c.tls.Write(p)
	return n, explain(err)
}

// Close sends nothing: each user of a stream has a goodbye of its own, inside it.
func (c *Conn) Close() error { return c.records.Close() }
