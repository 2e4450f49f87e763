package registry

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"github.com/hashicorp/go-hclog"
	goplugin "github.com/hashicorp/go-plugin"
	"golang.org/x/sys/unix"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/gomca/gomca/internal/launch/child"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/errkey"
	"github.com/gomca/gomca/mca/plugin"
	"github.com/gomca/gomca/mca/wire"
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
	cmd := exec.Command(path)
	cmd.Env = h.environ
	r := &spawner{process: p, cmd: cmd, unlimit: func() {}}
	p.client = goplugin.NewClient(&goplugin.ClientConfig{
		HandshakeConfig:  goplugin.HandshakeConfig{MagicCookieKey: wire.CookieKey, MagicCookieValue: wire.CookieValue},
		VersionedPlugins: map[int]goplugin.PluginSet{wire.Version: {}},
		AllowedProtocols: []goplugin.Protocol{goplugin.ProtocolGRPC},
		RunnerFunc:       r.prepare,
		UnixSocketConfig: &goplugin.UnixSocketConfig{TempDir: socketDir()},
		SkipHostEnv:      true,
		StartTimeout:     1000 * time.Hour, // the process keeps its own time
		Logger:           hclog.NewNullLogger(),
		SyncStdout:       p.output,
		SyncStderr:       p.output,
		GRPCDialOptions:  []grpc.DialOption{grpc.WithUnaryInterceptor(p.intercept), grpc.WithMaxHeaderListSize(1 << 20)},
	})
	protocol, err := p.client.Client()
	r.unlimit()
	if socket := p.output.greeted().socket; filepath.Dir(socket) == socketDir() {
		os.Remove(socket) // it would outlive a plugin that is killed
	}
	if p.group == nil {
		return nil, errkey.PluginStart.Errorf("plugin %s cannot be run: %w", path, err)
	}
	if err != nil {
		err = p.broke(err)
		p.stop()
		return nil, err
	}
	p.conn = protocol.(*goplugin.GRPCClient).Conn
	p.rpc = wire.NewComponentClient(p.conn)
	return p, nil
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

// abandon kills a plugin that has misbehaved.
func (p *process) abandon(why error) {
	p.end(errkey.PluginStart.Errorf("plugin %s %w%s", p.path, why, p.output.last()))
	p.group.Signal(syscall.SIGKILL)
}

// broke returns why the connection to the plugin has failed with err: most often
// because it has died.
func (p *process) broke(err error) error {
	switch version := p.output.greeted().version; {
	case version != "" && version != strconv.Itoa(wire.Version):
		p.abandon(fmt.Errorf("speaks version %s of the protocol, and gomca %s speaks version %d: rebuild it with this release", version, mca.Version, wire.Version))
	case version == "" || status.Code(err) == codes.Unavailable || errors.Is(err, mca.ErrClosed) || errors.Is(err, syscall.EPIPE):
		select {
		case <-p.life.Done():
		case <-time.After(2 * drainTime):
		}
		fallthrough
	default:
		p.abandon(fmt.Errorf("does not follow the protocol: %w", err))
	}
	return context.Cause(p.life)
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
	go p.client.Kill() // frees what go-plugin holds
}
