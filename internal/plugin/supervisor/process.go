package supervisor

import (
	"context"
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

	"github.com/gomca/gomca/internal/child"
	"github.com/gomca/gomca/internal/plugin"
	"github.com/gomca/gomca/internal/plugin/wire"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/errkey"
)

// Process is a running plugin.
type Process struct {
	Path  string
	Conn  *grpc.ClientConn // for the clients of a framework's own services
	Files *plugin.Descriptors
	// Life ends, with the cause, when the plugin is of no more use.
	Life context.Context

	end       context.CancelCauseFunc
	timeout   time.Duration
	group     *child.Group
	output    *output
	client    *goplugin.Client
	component wire.ComponentClient
	exited    chan struct{}
}

// start starts a plugin and connects to it.
func (s *Supervisor) start(path string) (*Process, error) {
	p := &Process{Path: path, timeout: s.timeout, output: newOutput(), exited: make(chan struct{})}
	p.Life, p.end = context.WithCancelCause(context.Background())
	if err := p.spawn(s.environ); err != nil {
		return nil, errkey.PluginStart.Errorf("plugin %s cannot be run: %w", path, err)
	}
	if err := p.connect(); err != nil {
		p.stop()
		return nil, err
	}
	return p, nil
}

// connect waits for the handshake, and has go-plugin's client dispense the connection.
func (p *Process) connect() error {
	defer p.Limit("its handshake", TimeoutSetup)()
	var h handshake
	select {
	case h = <-p.output.handshake:
	case <-p.Life.Done():
		return context.Cause(p.Life)
	}
	if filepath.Dir(h.socket) == socketDir() {
		defer os.Remove(h.socket) // the file would outlive a plugin that is killed
	}
	if err := h.check(); err != nil {
		return p.abandon(err)
	}
	p.client = goplugin.NewClient(p.clientConfig(h.socket))
	protocol, err := p.client.Client()
	if err != nil {
		return p.Broke(err)
	}
	dispensed, err := protocol.Dispense(plugin.Name)
	if err != nil {
		return p.Broke(err)
	}
	p.Conn = dispensed.(*grpc.ClientConn)
	p.component = wire.NewComponentClient(p.Conn)
	return nil
}

func (p *Process) clientConfig(socket string) *goplugin.ClientConfig {
	return &goplugin.ClientConfig{
		HandshakeConfig: plugin.Handshake,
		Plugins:         plugin.Set(nil),
		Reattach: &goplugin.ReattachConfig{
			Protocol:     goplugin.ProtocolGRPC,
			Addr:         &net.UnixAddr{Net: "unix", Name: socket},
			ReattachFunc: func() (runner.AttachedRunner, error) { return attached{p}, nil },
		},
		Logger:     hclog.NewNullLogger(),
		SyncStdout: p.output,
		SyncStderr: p.output,
		GRPCDialOptions: []grpc.DialOption{
			grpc.WithUnaryInterceptor(p.intercept), grpc.WithMaxHeaderListSize(1 << 20),
			grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return dialSocket(ctx, socket) }),
		},
	}
}

// drainTime is how long the output of a dead plugin may stay open.
const drainTime = 200 * time.Millisecond

// await ends the plugin's life when its process ends.
func (p *Process) await(out *os.File) {
	defer close(p.exited)
	state, err := p.group.Wait()
	p.group.Kill()
	_ = out.SetReadDeadline(time.Now().Add(drainTime)) // fails only if the output has ended
	<-p.output.ended
	var how string
	switch {
	case err != nil: // a C program that reaps every child has taken the status
		how = "exited"
	case state.Signaled():
		how = fmt.Sprintf("was killed by signal %d (%s)", int(state.Signal()), unix.SignalName(state.Signal()))
	default:
		how = fmt.Sprintf("exited with status %d", state.ExitStatus())
	}
	p.end(errkey.PluginDied.Errorf("plugin %s %s%s", p.Path, how, p.output.last()))
}

// abandon kills a plugin that has misbehaved, and returns the cause of its end.
func (p *Process) abandon(why error) error {
	p.end(errkey.PluginStart.Errorf("plugin %s %w%s", p.Path, why, p.output.last()))
	p.group.Signal(syscall.SIGKILL)
	return context.Cause(p.Life)
}

// stop ends the plugin and whatever it has started, and waits for that.
func (p *Process) stop() {
	p.end(mca.ErrClosed)
	p.group.Kill()
	<-p.exited
	p.Files.Close()
	if p.client != nil {
		go p.client.Kill() // frees what go-plugin holds
	}
}

// attached is a process as go-plugin's client sees it.
type attached struct{ *Process }

func (a attached) ID() string { return strconv.Itoa(a.group.Pid()) }

func (a attached) Wait(context.Context) error {
	<-a.exited
	return nil
}

func (a attached) Kill(context.Context) error {
	a.group.Kill()
	return nil
}

func (attached) HostToPlugin(network, addr string) (string, string, error) { return network, addr, nil }
func (attached) PluginToHost(network, addr string) (string, string, error) { return network, addr, nil }
