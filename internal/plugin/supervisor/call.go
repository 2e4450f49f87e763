package supervisor

import (
	"context"
	"errors"
	"fmt"
	"syscall"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/gomca/gomca/internal/plugin/wire"
	"github.com/gomca/gomca/mca"
)

// Call calls a method of a client on p.Conn, within [TimeoutCall]. The error is
// the component's own, or else an [mca.ErrPlugin] that says how the plugin ended.
func Call[Request, Reply any](p *Process, name string, method func(context.Context, Request, ...grpc.CallOption) (Reply, error), request Request) (Reply, error) {
	defer p.Limit(name, TimeoutCall)()
	return method(p.Life, request)
}

// Take receives the descriptors that a message of the plugin's names.
func Take[Name, T any](ctx context.Context, p *Process, name Name, receive func(context.Context, Name) (T, error)) (T, error) {
	defer p.Limit("passing descriptors", TimeoutCall)()
	taken, err := receive(ctx, name)
	return taken, p.Blame(ctx, err)
}

// Blame explains a failure to pass descriptors. It returns nil for nil.
func (p *Process) Blame(ctx context.Context, err error) error {
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	}
	return p.Broke(err)
}

// Broke kills a plugin that has broken the protocol, and returns the error for the
// user. If err is a lost connection, the plugin has most often died, and the error
// then says how.
func (p *Process) Broke(err error) error {
	if isDisconnection(err) {
		select {
		case <-p.Life.Done():
		case <-time.After(2 * drainTime):
		}
	}
	return p.abandon(fmt.Errorf("does not follow the protocol: %w", err))
}

func isDisconnection(err error) bool {
	return status.Code(err) == codes.Unavailable || errors.Is(err, mca.ErrClosed) ||
		errors.Is(err, syscall.EPIPE) || errors.Is(err, syscall.ECONNRESET)
}

// intercept turns the outcome of every call into the error that the user needs.
func (p *Process) intercept(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
	err := invoke(ctx, method, request, reply, conn, options...)
	outcome := status.Convert(err)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case outcome.Code() == codes.Unknown && outcome.Message() != "":
		return mca.DecodeError([]byte(outcome.Message()))
	case outcome.Code() == codes.Unimplemented && method == wire.Stats_Read_FullMethodName:
		return err // the service is optional
	case outcome.Code() == codes.FailedPrecondition:
		return mca.Unavailable(errors.New(outcome.Message()))
	}
	return p.Broke(fmt.Errorf("%s: %w", method, err))
}
