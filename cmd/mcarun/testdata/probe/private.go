package main

import (
	"context"
	"io"
	"net"
	"os"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/gomca/gomca/components/btl/tcp"
	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/internal/runtime/procs"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/btl"
)

// PROBE_BTL=1 links two btls of a third party's kind.
func init() {
	if os.Getenv("PROBE_BTL") != "" {
		mca.Link(btl.Component{Name: "faulty", Open: openFaulty})
		mca.Link(btl.Component{Name: "wrapped", Relays: true, Open: openWrapped})
	}
}

// keepSecret writes the job's secret, and then the identity of this rank's host, to a file.
func keepSecret(path string) error {
	p, err := core.Join(nil)
	if err != nil {
		return err
	}
	host, err := procs.ThisHost()
	if err != nil {
		return err
	}
	if p.Rank() == 0 {
		if err := os.WriteFile(path, slices.Concat(p.Stack.Secret, host), 0o600); err != nil {
			return err
		}
	}
	return p.Leave()
}

// openWrapped is btl/tcp behind a wrapper, so that the rank never sees its sockets.
func openWrapped(env btl.Env) (btl.Module, error) {
	m, err := tcp.Component.Open(env)
	if err != nil {
		return nil, err
	}
	return btl.Intercept(m, func(_ btl.Peer, inner btl.Port) btl.Port { return inner }), nil
}

// openFaulty joins ranks by Unix sockets that change byte number $PROBE_FLIP of what a dialler sends.
func openFaulty(env btl.Env) (btl.Module, error) {
	at, _ := strconv.ParseInt(os.Getenv("PROBE_FLIP"), 10, 64)
	ln, err := net.Listen("unix", "")
	if err != nil {
		return nil, err
	}
	return btl.OverStreams(env, ln, func(_ context.Context, p btl.Peer) (net.Conn, error) {
		far, err := net.Dial("unix", p.Addr)
		if err != nil {
			return nil, err
		}
		fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
		if err != nil {
			return nil, err
		}
		near, dialled := os.NewFile(uintptr(fds[0]), "near"), os.NewFile(uintptr(fds[1]), "dialled")
		defer dialled.Close()
		go func() {
			io.CopyN(far, near, at)
			var b [1]byte
			n, _ := near.Read(b[:])
			b[0] ^= 1
			far.Write(b[:n])
			io.Copy(far, near)
		}()
		go io.Copy(near, far)
		return net.FileConn(dialled)
	}), nil
}
