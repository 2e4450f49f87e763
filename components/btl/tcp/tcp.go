// Package tcp is the btl that joins ranks by TCP. It chooses interfaces, dials
// on first use, and hands the connected socket to the rank.
package tcp

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/params"
)

var (
	include = params.List("if_include", nil,
		"Interfaces by which other hosts reach this one, best first: names (eth0, ib*) or subnets (10.0.0.0/8). Empty means all.",
		params.Level(1))
	exclude = params.List("if_exclude", nil,
		"Interfaces not to use, written as for btl_tcp_if_include. Ranks of one host use loopback all the same.",
		params.Level(1))
	disableFamily = params.Enum("disable_family", "0", []string{"0", "4", "6"},
		"The version of IP not to use, or 0 to use both.", params.Level(2))

	portsV4 = declarePorts("v4", "First port to listen on. Unless this or the range is set, the kernel picks one.")
	portsV6 = declarePorts("v6", "First port to listen on for IPv6. Unless this or the range is set, the ports are those for IPv4.")

	connectTimeout = params.Duration("connect_timeout", 20*time.Second,
		"How long one address of a peer may take to answer a connection.",
		params.Range(10*time.Millisecond, time.Hour), params.Level(3))
	linkTimeout = params.Duration("link_timeout", 30*time.Second,
		"How long a peer's host may be silent before the link counts as cut. A rank that is slow or stopped does not count as silent.",
		params.Range(3*time.Second, 24*time.Hour), params.Level(3))

	sendBuffer = params.Size("sndbuf", 0, "Size of a socket's send buffer, or 0 to let the kernel adapt it.", params.Range(0, 1<<30))
	recvBuffer = params.Size("rcvbuf", 0, "Size of a socket's receive buffer, or 0 to let the kernel adapt it.", params.Range(0, 1<<30))
)

// Component is btl/tcp.
var Component = btl.Component{
	Name: "tcp", Priority: 20, EagerLimit: btl.MaxBody,
	Params: []params.Decl{
		include, exclude, disableFamily, portsV4.first, portsV4.count, portsV6.first, portsV6.count,
		connectTimeout, linkTimeout, sendBuffer, recvBuffer,
	},
	Open: open,
}

type module struct {
	btl.Module
	sockets   sockets
	addresses []address      // this rank's, best first
	listeners []net.Listener // one for each
}

func open(env btl.Env) (btl.Module, error) {
	env.Params = env.Params.Inherit("btl_tcp") // under a wrapper, the prefix is the wrapper's
	found, err := hostAddresses()
	if err != nil {
		return nil, mca.Unavailable(err)
	}
	chosen, err := choose(found, env.Params)
	if err != nil {
		return nil, err
	}
	m := &module{sockets: newSockets(env.Params)}
	if err := m.listen(env, chosen); err != nil {
		for _, ln := range m.listeners {
			ln.Close()
		}
		return nil, err
	}
	m.Module = btl.Streams{Listeners: m.listeners, Addr: publish(m.addresses), Reaches: m.reaches, Ways: m.ways}.Module(env)
	return m, nil
}

// listen listens on each address that can be used, and on one of loopback's.
func (m *module) listen(env btl.Env, chosen []address) error {
	skipped := errors.New("no interface is up")
	for _, a := range chosen {
		if a.class == loopback && slices.ContainsFunc(m.addresses, address.isLoopback) {
			continue
		}
		ln, err := m.sockets.listen(a.ip(), portsFor(a.ip(), env.Params), env.Rank)
		if errors.As(err, new(portsError)) {
			return err
		}
		if err != nil { // such as an IPv6 address that is still being checked
			skipped = err
			continue
		}
		a.port = ln.Addr().(*net.TCPAddr).AddrPort().Port()
		m.addresses, m.listeners = append(m.addresses, a), append(m.listeners, ln)
	}
	if len(m.listeners) == 0 {
		return mca.Unavailable(skipped)
	}
	return nil
}

// Start leaves only loopback's port open if no peer is on another host.
func (m *module) Start(ctx context.Context, job mca.Job) (*btl.Ring, error) {
	if !slices.ContainsFunc(job.Peers, func(p btl.Peer) bool { return !p.SameHost }) && slices.ContainsFunc(m.addresses, address.isLoopback) {
		for i, a := range m.addresses {
			if !a.isLoopback() {
				m.listeners[i].Close()
			}
		}
	}
	return m.Module.Start(ctx, job)
}

func (m *module) reaches(p btl.Peer) error {
	theirs, err := parseAddresses(p.Addr)
	if err != nil {
		return err
	}
	if len(plan(m.addresses, theirs, p.SameHost)) == 0 {
		return fmt.Errorf("no network in common between %v and %v (see btl_tcp_if_include and btl_tcp_if_exclude)", prefixes(m.addresses), prefixes(theirs))
	}
	return nil
}

func (m *module) ways(p btl.Peer) (ways []btl.Way) {
	theirs, _ := parseAddresses(p.Addr) // reaches has checked them
	for _, a := range plan(m.addresses, theirs, p.SameHost) {
		ways = append(ways, func(ctx context.Context) (net.Conn, error) {
			return m.sockets.dial(ctx, a.endpoint())
		})
	}
	return ways
}

// Dial adds the way out to a failure.
func (m *module) Dial(ctx context.Context, p btl.Peer, lane btl.Lane) (btl.Link, error) {
	link, err := m.Module.Dial(ctx, p, lane)
	if err == nil {
		limitUnacknowledged(link.Stream, 0) // from here on, a peer that is stopped may leave bytes waiting
	} else if ctx.Err() == nil && !p.SameHost {
		err = fmt.Errorf("%w. Name a network that joins the hosts with btl_tcp_if_include, or ports that the firewall allows with btl_tcp_port_min_v4", err)
	}
	return link, err
}

// String lists the interfaces, for the report.
func (m *module) String() string {
	var names []string
	for _, a := range m.addresses {
		names = append(names, a.device+" "+a.ip().String())
	}
	return strings.Join(names, ", ")
}
