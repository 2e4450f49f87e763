package tcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"net/netip"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gomca/gomca/params"
)

// sockets makes sockets as the parameters say.
type sockets struct {
	dialer   net.Dialer
	listener net.ListenConfig
	silence  time.Duration
}

func newSockets(v params.Values) sockets {
	probes := keepAlive(linkTimeout.Get(v))
	sizes := map[int]int{unix.SO_SNDBUF: sendBuffer.Get(v), unix.SO_RCVBUF: recvBuffer.Get(v)}
	control := func(_, address string, raw syscall.RawConn) (err error) {
		controlErr := raw.Control(func(fd uintptr) {
			for option, size := range sizes {
				if size > 0 {
					err = errors.Join(err, unix.SetsockoptInt(int(fd), unix.SOL_SOCKET, option, size))
				}
			}
			if endpoint, _ := netip.ParseAddrPort(address); endpoint.Addr().IsLoopback() {
				// Loopback has no congestion, so a default that paces, as BBR does, only delays.
				_ = unix.SetsockoptString(int(fd), unix.SOL_TCP, unix.TCP_CONGESTION, "reno") // a sandbox may refuse
			}
		})
		return errors.Join(controlErr, err)
	}
	s := sockets{
		dialer:   net.Dialer{Timeout: connectTimeout.Get(v), KeepAliveConfig: probes, Control: control},
		listener: net.ListenConfig{KeepAliveConfig: probes, Control: control},
		silence:  linkTimeout.Get(v),
	}
	s.listener.SetMultipathTCP(false)
	return s
}

// dial makes a connection that fails if the link is cut during the handshake.
// Keep-alive probes wait while bytes are unacknowledged, so they would not see it.
func (s *sockets) dial(ctx context.Context, to netip.AddrPort) (net.Conn, error) {
	conn, err := s.dialer.DialTCP(ctx, "tcp", netip.AddrPort{}, to)
	if err != nil {
		return nil, err
	}
	limitUnacknowledged(conn, s.silence)
	return conn, nil
}

// limitUnacknowledged sets how long sent bytes may wait, or with 0 lifts the limit.
func limitUnacknowledged(socket syscall.Conn, limit time.Duration) {
	if raw, err := socket.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { // fails only once closed
			_ = unix.SetsockoptInt(int(fd), unix.SOL_TCP, unix.TCP_USER_TIMEOUT, int(limit.Milliseconds()))
		})
	}
}

// keepAlive spreads probes, in whole seconds, so that they give up after limit.
// The stream driver holds a busy link to the same limit.
func keepAlive(limit time.Duration) net.KeepAliveConfig {
	limit = limit.Round(time.Second)
	interval := max(limit/6, time.Second).Truncate(time.Second)
	count := limit/interval - 1
	return net.KeepAliveConfig{Enable: true, Idle: limit - count*interval, Interval: interval, Count: int(count)}
}

// portParams are the parameters of one address family's ports.
type portParams struct{ first, count *params.Param[int] }

func declarePorts(family, help string) portParams {
	return portParams{
		params.Int("port_min_"+family, 1024, help, params.Range(1, math.MaxUint16), params.Level(2)),
		params.Int("port_range_"+family, math.MaxUint16-1024, "How many ports may be listened on, from the first. Each rank of a host needs one.",
			params.Range(1, math.MaxUint16), params.Level(2)),
	}
}

// ports is a range of ports. Port 0 lets the kernel pick.
type ports struct {
	first, count int
	parameter    string // the one that widens it
}

func portsFor(ip netip.Addr, v params.Values) ports {
	families := []portParams{portsV4}
	if ip.Is6() {
		families = []portParams{portsV6, portsV4}
	}
	for _, p := range families {
		if p.first.IsSet(v) || p.count.IsSet(v) {
			first := p.first.Get(v)
			return ports{first, min(p.count.Get(v), math.MaxUint16+1-first), v.Name(p.count)}
		}
	}
	return ports{count: 1}
}

// portsError means that an address is good, but has no port to give.
type portsError struct{ error }

// listen begins at a port that depends on the rank, so that ranks seldom collide.
func (s *sockets) listen(ip netip.Addr, p ports, rank int) (ln net.Listener, err error) {
	for i := range p.count {
		endpoint := netip.AddrPortFrom(ip, uint16(p.first+(rank+i)%p.count))
		ln, err = s.listener.Listen(context.Background(), "tcp", endpoint.String())
		if !errors.Is(err, syscall.EADDRINUSE) && (p.first == 0 || !errors.Is(err, syscall.EACCES)) {
			return ln, err
		}
	}
	return nil, portsError{fmt.Errorf("no port from %d to %d is free, and each rank of a host needs one: widen %s: %w",
		p.first, p.first+p.count-1, cmp.Or(p.parameter, "net.ipv4.ip_local_port_range"), err)}
}
