package bml

import (
	"errors"
	"fmt"
	"net/netip"
	"os"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gomca/gomca/internal/silence"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/shm"
	"github.com/gomca/gomca/mca/tlslink"
)

// socket is a descriptor that Go's poller does not know, so that traffic wakes
// no idle thread.
type socket struct {
	fd      int           // -1 once closed
	ends    string        // their addresses, for messages
	tls     *tlslink.Conn // nil if the bytes cross in the clear
	silence silence.Watch
}

// takeSocket closes file.
func takeSocket(file *os.File, tls *tlslink.Conn) (socket, error) {
	defer file.Close()
	if kind, err := unix.GetsockoptInt(int(file.Fd()), unix.SOL_SOCKET, unix.SO_TYPE); err != nil || kind != unix.SOCK_STREAM {
		return socket{}, errors.New("its link is not a stream socket")
	}
	fd, err := unix.FcntlInt(file.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return socket{}, fmt.Errorf("copy a descriptor (see ulimit -n): %w", err)
	}
	s := socket{fd: fd, tls: tls, silence: silence.Watch{Limit: silence.Limit(fd)}}
	if here, there := inetAddr(unix.Getsockname(fd)), inetAddr(unix.Getpeername(fd)); here.IsValid() && there.IsValid() {
		s.ends = fmt.Sprintf(" (%v to %v)", here, there)
	}
	return s, nil
}

func inetAddr(addr unix.Sockaddr, _ error) netip.AddrPort {
	switch a := addr.(type) {
	case *unix.SockaddrInet4:
		return netip.AddrPortFrom(netip.AddrFrom4(a.Addr), uint16(a.Port))
	case *unix.SockaddrInet6:
		return netip.AddrPortFrom(netip.AddrFrom16(a.Addr), uint16(a.Port))
	}
	return netip.AddrPort{}
}

func (s *socket) recv(p []byte) (int, error) {
	if s.tls != nil {
		return s.tls.Recv(s.fd, p)
	}
	return shm.Recv(s.fd, p)
}

// send also returns how many encrypted bytes it has kept for the next call.
func (s *socket) send(head, tail []byte) (n, unsent int, err error) {
	if s.tls == nil {
		n, err = shm.Send(s.fd, head, tail)
		return n, 0, err
	}
	n, err = s.tls.Send(s.fd, head, tail)
	return n, s.tls.Unsent(), err
}

func (s *socket) close() {
	unix.Close(s.fd)
	s.fd = -1
}

// linger is how long closing waits for peers that take nothing.
const linger = 5 * time.Second

// close ends every stream: with a goodbye, unless the engine has failed.
func (set *streams) close() (err error) {
	if errors.Is(set.net.engine.Err(), mca.ErrClosed) {
		err = set.sayGoodbye()
	}
	for len(set.open) > 0 {
		set.open[0].release()
	}
	set.watchdog.close()
	return err
}

// sayGoodbye waits until each peer's kernel has all that was sent. To close
// sooner would lose that, if unread input made the close a reset.
func (set *streams) sayGoodbye() error {
	for _, s := range set.open {
		s.out = appendHeader(s.out, kindGoodbye, 0, 0)
	}
	var waiting []unix.PollFd
	scrap := make([]byte, maxInput)
	for deadline, before := time.Now().Add(linger), 0; ; {
		waiting = waiting[:0]
		total := 0
		for _, s := range slices.Clone(set.open) {
			left := s.drain(scrap)
			total += left
			if left == 0 {
				s.release()
			} else {
				waiting = append(waiting, unix.PollFd{Fd: int32(s.fd), Events: unix.POLLIN})
			}
		}
		switch {
		case total == 0:
			return nil
		case total != before:
			deadline, before = time.Now().Add(linger), total
		case time.Now().After(deadline):
			r := set.open[0].receiver
			return fmt.Errorf("btl/%s: rank %d has not taken the last bytes sent to it in %v", r.route.Name, r.from.rank, linger)
		}
		_, _ = unix.Poll(waiting, 1) // acknowledgements raise no event
	}
}

// drain writes what it can, discards input, and returns how many bytes the peer
// has yet to get: none if it has closed.
func (s *stream) drain(scrap []byte) (left int) {
	if _, err := s.write(); err != nil || s.deaf {
		return 0
	}
	if !s.pending() {
		_ = unix.Shutdown(s.fd, unix.SHUT_WR) // a failure shows in the read
	}
	if n, err := shm.Recv(s.fd, scrap); n == 0 && !errors.Is(err, unix.EAGAIN) {
		return 0
	}
	if s.ends != "" { // only a network can lose what has been written
		left, _ = unix.IoctlGetInt(s.fd, unix.SIOCOUTQ)
	}
	return left + s.unsent + len(s.out) + len(s.loan)
}
