package btl_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"net"

	"github.com/hashicorp/go-hclog"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/btl"
)

// unix is a whole btl. With func main() { btl.Serve(unix) }, it is a plugin.
var unix = btl.Component{Name: "unix", Priority: 30, Open: func(env btl.Env) (btl.Module, error) {
	ln, err := net.Listen("unix", "")
	if err != nil {
		return nil, mca.Unavailable(err)
	}
	return btl.OverStreams(env, ln, func(ctx context.Context, p btl.Peer) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", p.Addr)
	}), nil
}}

// link does for two ranks what the framework does in a job: it opens and starts
// their modules, and has rank 0 dial rank 1.
func link(open func(btl.Env) (btl.Module, error)) (dialled, accepted btl.Link) {
	ctx, job := context.Background(), mca.Job{Secret: []byte("random in a real job")}
	var modules []btl.Module
	for rank := range 2 {
		m, err := open(btl.Env{Rank: rank, Size: 2, Log: hclog.NewNullLogger()})
		check(err)
		defer m.Close()
		modules, job.Peers = append(modules, m), append(job.Peers, btl.Peer{Rank: rank, SameHost: true, Addr: m.Addr()})
	}
	for _, m := range modules {
		_, err := m.Start(ctx, job)
		check(err)
	}
	dialled, err := modules[0].Dial(ctx, job.Peers[1], btl.LanePML)
	check(err)
	_, _, accepted, err = modules[1].Accept(ctx)
	check(err)
	return dialled, accepted
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// A handover btl connects sockets, and has no part in what they carry.
func Example() {
	dialled, accepted := link(unix.Open)
	defer accepted.Close()
	fmt.Fprint(dialled.Stream, "the modules are closed, and the link works")
	dialled.Close()
	text, err := io.ReadAll(accepted.Stream)
	check(err)
	fmt.Printf("%s\n", text)
	// Output: the modules are closed, and the link works
}

// tracer prints each frame that its port takes.
type tracer struct {
	btl.Port
	peer btl.Peer
}

func (t tracer) Send(frames []btl.Frame) (int, error) {
	n, err := t.Port.Send(frames)
	for _, f := range frames[:n] {
		fmt.Printf("%d bytes to rank %d\n", len(f.Body), t.peer.Rank)
	}
	return n, err
}

// A relayed btl sees each frame.
func ExampleIntercept() {
	dialled, accepted := link(func(env btl.Env) (btl.Module, error) {
		m, err := unix.Open(env)
		return btl.Intercept(m, func(p btl.Peer, inner btl.Port) btl.Port { return tracer{inner, p} }), err
	})
	defer accepted.Close()
	_, err := dialled.Port.Send([]btl.Frame{{Body: []byte("hello")}})
	check(err)
	dialled.Close()
	for err == nil {
		_, err = accepted.Port.Poll(func(f btl.Frame) bool {
			fmt.Printf("received %s\n", f.Body)
			return true
		})
	}
	fmt.Println(err)
	// Output:
	// 5 bytes to rank 1
	// received hello
	// EOF
}
