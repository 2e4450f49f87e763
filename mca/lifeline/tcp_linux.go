package lifeline

import (
	"context"
	"fmt"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gomca/gomca/internal/silence"
	"github.com/gomca/gomca/params"
)

// LinkTimeout is a parameter of each component that calls [FindTCP].
var LinkTimeout = params.Duration("link_timeout", 30*time.Second,
	"How long a peer's host may be silent on the library's TCP connections before the link counts as cut. A rank that is slow or stopped does not count as silent.",
	params.Range(3*time.Second, 24*time.Hour), params.Level(3))

// TCP says which of the process's sockets are a library's: those between its
// listeners and a peer's host, and those to a peer's listeners. When such a link
// is cut, the kernel retries for a quarter of an hour, or on an idle link never
// notices. A lifeline turns keep-alive probes on for them, and looks at the
// kernel's counts each second. It reads and writes nothing.
type TCP struct {
	Listeners []netip.AddrPort
	Timeout   time.Duration // of silence
	Parameter string        // that sets Timeout, for the message
}

// FindTCP is for a library that does not show its sockets. Call it before the
// library opens its endpoint, and the result afterwards.
func FindTCP(v params.Values) (opened func() TCP) {
	before := listeners()
	return func() TCP {
		fresh := slices.DeleteFunc(listeners(), func(a netip.AddrPort) bool { return slices.Contains(before, a) })
		return TCP{Listeners: fresh, Timeout: LinkTimeout.Get(v), Parameter: v.Name(LinkTimeout)}
	}
}

func listeners() (found []netip.AddrPort) {
	for _, fd := range descriptors() {
		listens, _ := unix.GetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_ACCEPTCONN) // 0 unless it is a socket
		if listens == 0 {
			continue
		}
		if local := addrPort(unix.Getsockname(fd)); local.IsValid() {
			found = append(found, local)
		}
	}
	return found
}

func descriptors() (fds []int) {
	entries, _ := os.ReadDir("/proc/self/fd") // the next look may do better
	for _, entry := range entries {
		if fd, err := strconv.Atoi(entry.Name()); err == nil {
			fds = append(fds, fd)
		}
	}
	return fds
}

// addrPort is not valid after an error, or for an address that is not IP's.
func addrPort(address unix.Sockaddr, _ error) netip.AddrPort {
	switch a := address.(type) {
	case *unix.SockaddrInet4:
		return netip.AddrPortFrom(netip.AddrFrom4(a.Addr), uint16(a.Port))
	case *unix.SockaddrInet6:
		return netip.AddrPortFrom(netip.AddrFrom16(a.Addr).Unmap(), uint16(a.Port))
	}
	return netip.AddrPort{}
}

const checkInterval = time.Second

// sockets watches a library's connections to other hosts.
type sockets struct {
	TCP
	start sync.Once

	mu         sync.Mutex
	byListener map[netip.AddrPort]*remote
	byHost     map[netip.Addr]*remote // an accepted connection shows only its host, for which one rank stands
}

// remote is a watched peer on another host.
type remote struct {
	ended func(error)
	once  sync.Once
}

// connection is one of the library's sockets.
type connection struct {
	fd          int
	local, peer netip.AddrPort
	to          *remote
}

func newSockets(tcp TCP) *sockets {
	return &sockets{TCP: tcp, byListener: map[netip.AddrPort]*remote{}, byHost: map[netip.Addr]*remote{}}
}

func (s *sockets) publish() string {
	var texts []string
	for _, listener := range s.Listeners {
		if !listener.Addr().IsLoopback() {
			texts = append(texts, listener.String())
		}
	}
	return strings.Join(texts, ",")
}

// watch adds the peer that has published those listeners.
func (s *sockets) watch(life context.Context, published string, ended func(error)) {
	if published == "" || s.Timeout == 0 {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	peer := &remote{ended: ended}
	for text := range strings.SplitSeq(published, ",") {
		listener, _ := netip.ParseAddrPort(text) // publish wrote it
		s.byListener[listener] = peer
		if s.byHost[listener.Addr()] == nil {
			s.byHost[listener.Addr()] = peer
		}
	}
	s.start.Do(func() { go s.run(life) })
}

func (s *sockets) run(life context.Context) {
	ticker := time.NewTicker(checkInterval)
	defer ticker.Stop()
	var meters map[connection]silence.Meter
	var dials map[dial]time.Duration
	for {
		select {
		case <-life.Done():
			return
		case <-ticker.C:
		}
		meters = s.checkConnections(meters)
		dials = s.checkDials(dials)
	}
}

func (s *sockets) connections() (found []connection) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.byListener) == 0 {
		return nil
	}
	for _, fd := range descriptors() {
		c := connection{fd: fd, peer: addrPort(unix.Getpeername(fd))}
		if s.byHost[c.peer.Addr()] == nil {
			continue
		}
		c.local = addrPort(unix.Getsockname(fd))
		c.to = s.byListener[c.peer]
		if slices.Contains(s.Listeners, c.local) {
			c.to = s.byHost[c.peer.Addr()]
		}
		if c.to != nil {
			found = append(found, c)
		}
	}
	return found
}

// checkConnections takes and returns the meter of each connection.
func (s *sockets) checkConnections(before map[connection]silence.Meter) map[connection]silence.Meter {
	meters := map[connection]silence.Meter{}
	for _, c := range s.connections() {
		s.keepAlive(c.fd)
		meter := before[c]
		info, err := unix.GetsockoptTCPInfo(c.fd, unix.SOL_TCP, unix.TCP_INFO)
		if err == nil && meter.Cut(info, s.Timeout) {
			s.report(c)
		}
		meters[c] = meter
	}
	return meters
}

// report does not wait for the watcher, whose lock the library may be holding.
func (s *sockets) report(c connection) {
	c.to.once.Do(func() {
		go c.to.ended(fmt.Errorf("the link from %v to %v had no answer for %v (see %s): %w", c.local, c.peer, s.Timeout, s.Parameter, unix.ETIMEDOUT))
	})
}

// keepAlive has the kernel probe often, and go on for longer than Timeout: a
// library may say nothing of a connection that the kernel has given up.
func (s *sockets) keepAlive(fd int) {
	const probes = 100
	if set, _ := unix.GetsockoptInt(fd, unix.SOL_TCP, unix.TCP_KEEPCNT); set == probes {
		return
	}
	seconds := max(int(s.Timeout.Seconds())/6, 1)
	// These fail only for a socket that the library has just closed.
	_ = unix.SetsockoptInt(fd, unix.SOL_TCP, unix.TCP_KEEPCNT, probes)
	_ = unix.SetsockoptInt(fd, unix.SOL_TCP, unix.TCP_KEEPINTVL, seconds)
	_ = unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_KEEPALIVE, 1)
	_ = unix.SetsockoptInt(fd, unix.SOL_TCP, unix.TCP_KEEPIDLE, seconds)
}

func (s *sockets) sending() bool {
	return slices.ContainsFunc(s.connections(), func(c connection) bool {
		queued, _ := unix.IoctlGetInt(c.fd, unix.SIOCOUTQ) // 0 once it is closed
		return queued > 0
	})
}
