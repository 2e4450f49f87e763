// Package plugin is the inside of a plugin process, whatever its framework: the
// handshake, the lifeline, and the life cycle of its one module. Frameworks
// build their Serve on it, and components have no need of it.
package plugin

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/signal"

	goplugin "github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/gomca/gomca/internal/plugin/wire"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/fdpass"
)

// Framework is what a framework makes of a component in order to serve it.
type Framework interface {
	// Register adds the framework's own services.
	Register(grpc.ServiceRegistrar)
	// Open is called at most once. If it fails, nothing else is called.
	Open(ctx context.Context, s *Session, request *wire.OpenRequest) (Module, error)
	Start(ctx context.Context, job mca.Job) (*wire.Started, error)
	Close() error
}

// Module is an open component of any framework.
type Module = mca.Module

// Serve is the whole life of a plugin process. It does not return.
func Serve(d *wire.Description, f Framework) {
	if os.Getenv(Handshake.MagicCookieKey) != Handshake.MagicCookieValue {
		fmt.Fprintf(os.Stderr, "This is the gomca plugin %s/%s, which jobs start by themselves. Put it in a directory of mca_base_component_path as mca_%[1]s_%[2]s; mcainfo then lists it.\n",
			d.Framework, d.Name)
		os.Exit(2)
	}
	if err := serve(d, f); !errors.Is(err, mca.ErrClosed) {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	// The module is not closed: if its rank has died, peers must not see an orderly end.
	os.Exit(0)
}

// serve does what go-plugin's Serve does, on a socket that has no file: that one
// needs a short, writable TMPDIR, and leaves its file behind when it is killed.
func serve(d *wire.Description, f Framework) error {
	signal.Ignore(os.Interrupt) // what an interrupt means is for the rank to say
	files, err := NewDescriptors(os.NewFile(wire.Lifeline, "lifeline"))
	if err != nil {
		return fmt.Errorf("descriptor %d: %w", wire.Lifeline, err)
	}
	ln, err := net.ListenUnix("unix", &net.UnixAddr{Name: "@gomca-plugin-" + rand.Text()})
	if err != nil {
		return err
	}
	silence, _ := io.Pipe() // the rank reads the real output, which C libraries write too
	server := &goplugin.GRPCServer{
		Plugins: Set(newComponent(d, f, files).register),
		Server:  newServer,
		Stdout:  silence,
		Stderr:  silence,
		DoneCh:  make(chan struct{}),
	}
	if err := server.Init(); err != nil {
		return err
	}
	go server.Serve(ownUser{ln})
	fmt.Printf("%d|%d|unix|%s|%s\n", goplugin.CoreProtocolVersion, Handshake.ProtocolVersion, ln.Addr(), goplugin.ProtocolGRPC)
	return files.Err()
}

// ownUser refuses other users, whom nothing else keeps from a socket without a file.
type ownUser struct{ *net.UnixListener }

func (ln ownUser) Accept() (net.Conn, error) { return fdpass.Accept(ln.UnixListener) }

func newServer(options []grpc.ServerOption) *grpc.Server {
	return grpc.NewServer(append(options, grpc.UnaryInterceptor(encodeErrors), grpc.MaxRecvMsgSize(1<<30))...)
}

func encodeErrors(ctx context.Context, request any, _ *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
	reply, err := handle(ctx, request)
	if err != nil {
		return nil, status.Error(codes.Unknown, string(mca.EncodeError(err)))
	}
	return reply, nil
}
