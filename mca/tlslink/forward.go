package tlslink

import (
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gomca/gomca/internal/silence"
)

// Forwarder encrypts and decrypts for another process, since TLS's state cannot move there.
type Forwarder struct {
	conn  *Conn
	near  *os.File // our end of the user's socket
	ended chan struct{}
}

// Forward takes ownership of c, and returns a local socket that carries its bytes in the
// clear. If the link is cut or altered, failed is told before that socket closes, which
// would look like the peer's death.
func Forward(c *Conn, failed func(error)) (*Forwarder, *os.File, error) {
	fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, 0)
	if err != nil {
		return nil, nil, errors.Join(fmt.Errorf("make a socket pair (see ulimit -n): %w", err), c.Close())
	}
	f := &Forwarder{c, os.NewFile(uintptr(fds[0]), "link"), make(chan struct{})}
	go func() {
		if err := f.run(); !HungUp(err) && !errors.Is(err, os.ErrClosed) {
			failed(err)
		}
		f.near.Close()
		f.conn.Close()
		close(f.ended)
	}()
	return f, os.NewFile(uintptr(fds[1]), "link"), nil
}

// Close follows the user's closing. It waits until the peer has closed too, and so has
// all that was sent, or until the deadline.
func (f *Forwarder) Close(deadline time.Time) {
	select {
	case <-f.ended:
	case <-time.After(time.Until(deadline)):
		f.conn.Close()
	}
}

// run returns why the link has ended.
func (f *Forwarder) run() (err error) {
	ended := make(chan error, 2)
	go func() { ended <- f.receive() }()
	go func() {
		if err := f.send(); err != nil && !HungUp(err) {
			ended <- err
		}
	}()
	var watch silence.Watch
	f.conn.control(func(fd int) { watch.Limit = silence.Limit(fd) })
	seconds := time.NewTicker(time.Second)
	defer seconds.Stop()
	for err == nil {
		select {
		case err = <-ended:
		case <-seconds.C:
			f.conn.control(func(fd int) { err = watch.Check(fd) })
		}
	}
	return err
}

func (f *Forwarder) send() error {
	_, err := io.Copy(f.conn, f.near)
	f.conn.control(func(fd int) { _ = unix.Shutdown(fd, unix.SHUT_WR) }) // a failure shows in the read
	return err
}

// receive always returns an error. It reads on when the user has left, because to close
// with input unread would reset the link, and lose what the user sent last.
func (f *Forwarder) receive() error {
	piece := make([]byte, 16<<10)
	for {
		n, err := f.conn.Read(piece)
		if err != nil {
			return err
		}
		_, _ = f.near.Write(piece[:n])
	}
}
