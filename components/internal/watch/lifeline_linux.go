package watch

import (
	"context"
	"errors"
	"io"
	"net"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/fdpass"
)

// ErrDied is what a lifeline reports of a peer that ended without closing it.
var ErrDied = errors.New("its process has ended")

// Lifeline lets the ranks of a host learn of each other's death, of which
// shared memory says nothing.
//
// It is a listener that accepts nobody until it is closed. So its watchers see
// an end of file if it is closed, and a reset from the kernel if it is not.
type Lifeline struct {
	listener *net.UnixListener
	life     context.Context
	end      context.CancelFunc
}

// NewLifeline returns this rank's lifeline.
func NewLifeline() (*Lifeline, error) {
	listener, err := fdpass.Listen()
	if err != nil {
		return nil, err
	}
	l := &Lifeline{listener: listener}
	l.life, l.end = context.WithCancel(context.Background())
	return l, nil
}

// Publish returns an address that holds the lifeline's and a device's.
func (l *Lifeline) Publish(device string) string { return l.listener.Addr().String() + " " + device }

// Unwrap returns the peer with the address that its device had.
func Unwrap(p mca.Peer) mca.Peer {
	_, p.Addr, _ = strings.Cut(p.Addr, " ")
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

// Watch calls ended, from another goroutine, when p closes its lifeline, with
// nil, or dies, with [ErrDied]. It fails if p is gone already, and does nothing
// for a peer on another host.
func (l *Lifeline) Watch(p mca.Peer, ended func(error)) error {
	addr, _, _ := strings.Cut(p.Addr, " ")
	if !p.SameHost || addr == l.listener.Addr().String() {
		return nil
	}
	conn, err := fdpass.Dial(l.life, addr)
	if err != nil {
		return &mca.PeerLost{Rank: p.Rank, Cause: err}
	}
	context.AfterFunc(l.life, func() { conn.Close() })
	go func() {
		switch _, err := conn.Read(make([]byte, 1)); {
		case l.life.Err() != nil:
		case errors.Is(err, io.EOF):
			ended(nil)
		default:
			ended(ErrDied)
		}
	}()
	return nil
}

// Close tells the watchers that this rank leaves in good order, and stops watching.
func (l *Lifeline) Close() error {
	l.end()
	raw, err := l.listener.SyscallConn()
	if err != nil {
		return err
	}
	return errors.Join(raw.Control(dismiss), l.listener.Close())
}

func dismiss(listener uintptr) {
	_ = unix.Shutdown(int(listener), unix.SHUT_RD) // refuses latecomers, and cannot fail
	for {
		conn, _, err := unix.Accept4(int(listener), unix.SOCK_CLOEXEC)
		if err != nil {
			return
		}
		unix.Close(conn)
	}
}
