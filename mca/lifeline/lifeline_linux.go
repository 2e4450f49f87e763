// Package lifeline tells a component of the end of a peer, where its device would
// not: the death of a rank on this host, and the silence of another host that a
// library reaches by TCP. Packages tagpml and mux use it by themselves.
//
// A module makes one [Lifeline], publishes its address through it, watches the
// peers that it depends on, and closes it when it is closed itself.
package lifeline

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/fdpass"
)

// ErrDied is what a lifeline reports of a peer that ended without closing it.
var ErrDied = errors.New("its process has ended")

// goodbye is all that a lifeline ever sends. A connection that ends without it
// was closed by the kernel, at a death.
var goodbye = []byte{1}

// Lifeline is one rank's end. Its methods may be called from any goroutine.
type Lifeline struct {
	listener *net.UnixListener
	watchers chan []*net.UnixConn // yields them once accepting has stopped
	sockets  *sockets
	life     context.Context
	end      context.CancelCauseFunc
}

// New returns this rank's lifeline. With the zero TCP it watches this host only.
func New(tcp TCP) (*Lifeline, error) {
	listener, err := fdpass.Listen()
	if err != nil {
		return nil, err
	}
	l := &Lifeline{listener: listener, watchers: make(chan []*net.UnixConn, 1), sockets: newSockets(tcp)}
	l.life, l.end = context.WithCancelCause(context.Background())
	go l.accept()
	return l, nil
}

// accept keeps the kernel's backlog empty, since it may be shorter than the
// host has ranks.
func (l *Lifeline) accept() {
	defer close(l.watchers)
	var watchers []*net.UnixConn
	for {
		conn, err := fdpass.Accept(l.listener)
		if err != nil {
			l.end(fmt.Errorf("it cannot be watched (see ulimit -n): %w", err))
			l.watchers <- watchers
			return
		}
		watchers = append(watchers, conn)
	}
}

// Publish returns what a module's Addr should: the device's address, which may
// hold any bytes, together with the lifeline's.
func (l *Lifeline) Publish(device string) string {
	return l.listener.Addr().String() + " " + l.sockets.publish() + " " + device
}

func split(published string) (lifeline, listeners, device string) {
	lifeline, rest, _ := strings.Cut(published, " ")
	listeners, device, _ = strings.Cut(rest, " ")
	return lifeline, listeners, device
}

// Unwrap returns the peer with the address that it gave to Publish.
func Unwrap(p mca.Peer) mca.Peer {
	_, _, p.Addr = split(p.Addr)
	return p
}

// UnwrapAll is [Unwrap] for each peer of a job.
func UnwrapAll(job mca.Job) mca.Job {
	unwrapped := mca.Job{Secret: job.Secret, Peers: make([]mca.Peer, len(job.Peers))}
	for i, p := range job.Peers {
		unwrapped.Peers[i] = Unwrap(p)
	}
	return unwrapped
}

// Watch calls ended at most once, from another goroutine. The peer is as the
// module was given it, and may be this rank.
//
// For a peer on this host the cause is nil when it closes its lifeline, and
// [ErrDied] when it dies; Watch fails if it is gone already. For a peer on
// another host, the one cause is the silence of a [TCP] connection.
func (l *Lifeline) Watch(p mca.Peer, ended func(cause error)) error {
	addr, listeners, _ := split(p.Addr)
	if !p.SameHost {
		l.sockets.watch(l.life, listeners, ended)
		return nil
	}
	if addr == l.listener.Addr().String() {
		return nil
	}
	conn, err := fdpass.Dial(l.life, addr)
	if err != nil {
		return &mca.PeerLost{Rank: p.Rank, Cause: err}
	}
	context.AfterFunc(l.life, func() { conn.Close() })
	go func() {
		n, _ := conn.Read(make([]byte, len(goodbye)))
		switch cause := context.Cause(l.life); {
		case errors.Is(cause, mca.ErrClosed):
		case cause != nil:
			ended(cause)
		case n > 0:
			ended(nil)
		default:
			ended(ErrDied)
		}
	}()
	return nil
}

// Sending reports that the kernel holds bytes which a watched peer's host has
// not acknowledged. Closing the library now could lose them.
func (l *Lifeline) Sending() bool { return l.sockets.sending() }

// Close tells the watchers that this rank leaves in good order, and stops watching.
func (l *Lifeline) Close() error {
	l.end(mca.ErrClosed)
	_ = l.listener.SetDeadline(time.Now()) // fails only once closed
	for _, conn := range <-l.watchers {
		_, _ = conn.Write(goodbye) // the watcher may have left first
		conn.Close()
	}
	raw, err := l.listener.SyscallConn()
	if err != nil {
		return err
	}
	return errors.Join(raw.Control(dismissBacklog), l.listener.Close())
}

// dismissBacklog says goodbye to the watchers that have not been accepted.
func dismissBacklog(listener uintptr) {
	_ = unix.Shutdown(int(listener), unix.SHUT_RD) // refuses latecomers, and cannot fail
	for {
		fd, _, err := unix.Accept4(int(listener), unix.SOCK_CLOEXEC)
		if err != nil {
			return
		}
		_ = unix.Send(fd, goodbye, unix.MSG_NOSIGNAL) // the watcher may have left first
		unix.Close(fd)
	}
}
