package lifeline

import (
	"encoding/binary"
	"net/netip"
	"time"

	"golang.org/x/sys/unix"
)

// dial is a socket that waits for the answer to its SYN.
type dial struct {
	fd    int
	local netip.AddrPort
}

// checkDials gives up the dials to peers that have waited for Timeout. It takes
// and returns how long each has waited.
func (s *sockets) checkDials(before map[dial]time.Duration) map[dial]time.Duration {
	waited := map[dial]time.Duration{}
	for _, fd := range descriptors() {
		info, err := unix.GetsockoptTCPInfo(fd, unix.SOL_TCP, unix.TCP_INFO)
		if err != nil || info.State != unix.BPF_TCP_SYN_SENT {
			continue
		}
		d := dial{fd, addrPort(unix.Getsockname(fd))}
		waited[d] = before[d] + checkInterval
		if waited[d] <= s.Timeout {
			continue
		}
		if listener, to := s.destination(fd); to != nil {
			s.report(connection{fd, d.local, listener, to})
			_ = unix.Shutdown(fd, unix.SHUT_RDWR) // wakes a library that is blocked in connect
		}
	}
	return waited
}

// destination finds the peer that fd dials. Unlike getpeername, SO_PEERNAME
// answers before the connection is made. Its first eight bytes are the family,
// the port and, for IPv4, the address.
func (s *sockets) destination(fd int) (netip.AddrPort, *remote) {
	word, _ := unix.GetsockoptUint64(fd, unix.SOL_SOCKET, unix.SO_PEERNAME) // nobody listens on port 0
	name := binary.NativeEndian.AppendUint64(nil, word)
	isIPv4 := binary.NativeEndian.Uint16(name) == unix.AF_INET
	port, ipv4 := binary.BigEndian.Uint16(name[2:]), netip.AddrFrom4([4]byte(name[4:]))
	s.mu.Lock()
	defer s.mu.Unlock()
	for listener, to := range s.byListener {
		if listener.Port() == port && (listener.Addr() == ipv4 || !isIPv4 && listener.Addr().Is6()) {
			return listener, to
		}
	}
	return netip.AddrPort{}, nil
}
