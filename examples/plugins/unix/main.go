// Command mca_btl_unix joins the ranks of a host by Unix sockets. It is a
// handover btl: it connects a socket and gives it to the rank, so no message
// passes through this process.
//
//	go build
//	mcarun -n 4 --mca mca_base_component_path "$PWD" --mca btl unix PROGRAM
package main

import (
	"context"
	"net"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/btl"
)

func main() { btl.Serve(btl.Component{Name: "unix", Priority: 30, Open: open}) }

func open(env btl.Env) (btl.Module, error) {
	ln, err := net.Listen("unix", "") // an abstract name, which leaves no file
	if err != nil {
		return nil, mca.Unavailable(err)
	}
	return btl.OverStreams(env, ln, dial), nil
}

func dial(ctx context.Context, p btl.Peer) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "unix", p.Addr)
}
