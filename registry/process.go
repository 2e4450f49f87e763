package registry

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"github.com/hashicorp/go-hclog"
	goplugin "github.com/hashicorp/go-plugin"
	"github.com/hashicorp/go-plugin/runner"
	"golang.org/x/sys/unix"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/gomca/gomca/internal/child"
	"github.com/gomca/gomca/internal/plugin"
	"github.com/gomca/gomca/internal/plugin/wire"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/errkey"
)

// process is a running plugin.
type process struct {
	path    string
	timeout time.Duration
	group   *child.Group
	output  *output
	files   *plugin.Descriptors
	client  *goplugin.Client
	conn    *grpc.ClientConn
	rpc     wire.ComponentClient

	life   context.Context // ends, with the cause, when the plugin is of no more use
	end    context.CancelCauseFunc
	exited chan struct{}
}

// start starts a plugin and connects to it.
func (h *host) start(path string) (*process, error) {
	p := &process{path: path, timeout: h.timeout, output: newOutput(), exited: make(chan struct{})}
	p.life, p.end = context.WithCancelCause(context.Background())
	if err := p.spawn(h.environ); err != nil {
		return nil, errkey.PluginStart.Errorf("plugin %s cannot be run: %w", path, err)
	}
	done := p.limit("its handshake", 1)
	err := p.connect()
	if done(); err != nil {
		p.stop()
		return nil, err
	}
	return p, nil
}

// connect waits for the handshake, and attaches go-plugin's client.
func (p *process) connect() error {
	var g greeting
	select {
	case g = <-p.output.greeted:
	case <-p.life.Done():
		return context.Cause(p.life)
	}
	if filepath.Dir(g.socket) == socketDir() {
		defer os.Remove(g.socket) // it would outlive a plugin that is killed
	}
	if err := g.check(); err != nil {
		return p.abandon(err)
	}
	p.client = goplugin.NewClient(&goplugin.ClientConfig{
		Reattach: &goplugin.ReattachConfig{
			Protocol: goplugin.ProtocolGRPC, Addr: &net.UnixAddr{Net: "unix", Name: g.socket},
			ReattachFunc: func() (runner.AttachedRunner, error) { return attached{p}, nil },
		},
		Logger: hclog.NewNullLogger(), SyncStdout: p.output, SyncStderr: p.output,
		GRPCDialOptions: []grpc.DialOption{grpc.WithUnaryInterceptor(p.intercept), grpc.WithMaxHeaderListSize(1 << 20)},
	})
	protocol, err := p.client.Client()
	if err != nil {
		return p.broke(err)
	}
	p.conn = protocol.(*goplugin.GRPCClient).Conn
	p.rpc = wire.NewComponentClient(p.conn)
	return nil
}

// drainTime is how long the output of a dead plugin may stay open.
const drainTime = 200 * time.Millisecond

// await ends the plugin's life when its process does.
func (p *process) await(out *os.File) {
	defer close(p.exited)
	state, err := p.group.Wait()
	p.group.Kill()
	_ = out.SetReadDeadline(time.Now().Add(drainTime)) // fails only if it has ended
	<-p.output.ended
	how := fmt.Sprintf("exited with status %d", state.ExitStatus())
	if err != nil { // a C program that reaps every child has taken the status
		how = "exited"
	} else if state.Signaled() {
		how = fmt.Sprintf("was killed by signal %d (%s)", int(state.Signal()), unix.SignalName(state.Signal()))
	}
	p.end(errkey.PluginDied.Errorf("plugin %s %s%s", p.path, how, p.output.last()))
}

// abandon kills a plugin that has misbehaved, and returns the cause of its end.
func (p *process) abandon(why error) error {
	p.end(errkey.PluginStart.Errorf("plugin %s %w%s", p.path, why, p.output.last()))
	p.group.Signal(syscall.SIGKILL)
	return context.Cause(p.life)
}

// broke returns why the connection to the plugin has failed with err: most often
// because it has died.
func (p *process) broke(err error) error {
	if status.Code(err) == codes.Unavailable || errors.Is(err, mca.ErrClosed) || errors.Is(err, syscall.EPIPE) || errors.Is(err, syscall.ECONNRESET) {
		select {
		case <-p.life.Done():
		case <-time.After(2 * drainTime):
		}
	}
	return p.abandon(fmt.Errorf("does not follow the protocol: %w", err))
}

// intercept turns the outcome of every call into the error that the user needs.
func (p *process) intercept(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
	err := invoke(ctx, method, request, reply, conn, options...)
	switch s := status.Convert(err); {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case s.Code() == codes.Unknown && s.Message() != "":
		return mca.DecodeError([]byte(s.Message()))
	case s.Code() == codes.FailedPrecondition:
		return mca.Unavailable(errors.New(s.Message()))
	}
	return p.broke(fmt.Errorf("%s: %w", method, err))
}

// stop ends the plugin and whatever it has started, and waits for that.
func (p *process) stop() {
	p.end(mca.ErrClosed)
	p.group.Kill()
	<-p.exited
	p.files.Close()
	if p.client != nil {
		go p.client.Kill() // frees what go-plugin holds
	}
}

// attached is a process as go-plugin's client sees it.
type attached struct{ *process }

func (a attached) ID() string                 { return strconv.Itoa(a.group.Pid()) }
func (a attached) Wait(context.Context) error { <-a.exited; return nil }
func (a attached) Kill(context.Context) error { a.group.Kill(); return nil }

func (attached) HostToPlugin(network, addr string) (string, string, error) { return network, addr, nil }
func (attached) PluginToHost(network, addr string) (string, string, error) { return network, addr, nil }
