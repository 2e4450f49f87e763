package supervisor

import (
	"context"
	"errors"
	"net"
	"os"
	"syscall"
)

// socket is a connection to a plugin that raises no SIGPIPE. gRPC writes its goodbye to a
// plugin that has ended, and a debugger would stop at the signal although Go ignores it.
type socket struct {
	net.Conn
	raw syscall.RawConn
}

func dialSocket(ctx context.Context, path string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "unix", path)
	if err != nil {
		return nil, err
	}
	raw, err := conn.(*net.UnixConn).SyscallConn()
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return socket{conn, raw}, nil
}

func (s socket) Write(data []byte) (written int, err error) {
	waitErr := s.raw.Write(func(fd uintptr) (done bool) {
		for written < len(data) {
			n, sendErr := syscall.SendmsgN(int(fd), data[written:], nil, nil, syscall.MSG_NOSIGNAL)
			switch {
			case sendErr == nil:
				written += n
			case errors.Is(sendErr, syscall.EAGAIN):
				return false
			case !errors.Is(sendErr, syscall.EINTR):
				err = os.NewSyscallError("sendmsg", sendErr)
				return true
			}
		}
		return true
	})
	return written, errors.Join(err, waitErr)
}
