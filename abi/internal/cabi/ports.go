package cabi

import (
	"context"
	"errors"
	"io"
	"math"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gomca/gomca/internal/objects/comm"
	"github.com/gomca/gomca/internal/objects/errclass"
	"github.com/gomca/gomca/internal/runtime/port"
)

// ports holds each open *port.Port under its name.
var ports sync.Map

func openPort(out address) error {
	p, err := process()
	if err != nil {
		return err
	}
	opened, err := comm.OpenPort(p)
	if err != nil {
		return err
	}
	ports.Store(opened.Name(), opened)
	out.put(opened.Name(), mpiMaxPortName)
	return nil
}

func closePort(name string) error {
	opened, found := ports.LoadAndDelete(name)
	if !found {
		return errclass.Port.Errorf("this process has no such port open")
	}
	return opened.(*port.Port).Close()
}

// portArguments reads those that count only on the root. A fault in them is the cause of ctx.
func portArguments(name address, given handle, isRoot bool) (text string, ctx context.Context, cancel context.CancelFunc) {
	ctx, refuse := context.WithCancelCause(context.Background())
	cancel = func() { refuse(nil) }
	if !isRoot || name.null() {
		return "", ctx, cancel
	}
	hints, err := hintsOf(given)
	if err != nil {
		refuse(err)
	}
	timeout, limited := hints.Get("timeout")
	if !limited {
		return name.string(), ctx, cancel
	}
	seconds, err := strconv.ParseFloat(strings.TrimSpace(timeout), 64)
	if err != nil || !(seconds > 0) {
		refuse(errclass.InfoValue.Errorf("invalid value of the key timeout: %.40q is no number of seconds above 0", timeout))
		return name.string(), ctx, cancel
	}
	ctx, cancel = comm.WithTimeout(ctx, time.Duration(min(seconds, math.MaxInt32)*float64(time.Second)), "the key timeout")
	return name.string(), ctx, cancel
}

func commAccept(name address, hints handle, root int, c *communicator, out *handle) error {
	text, ctx, cancel := portArguments(name, hints, c.Rank() == root)
	defer cancel()
	stored, _ := ports.Load(text)
	opened, _ := stored.(*port.Port)
	return c.yields(out)(c.Accept(ctx, root, opened))
}

func commConnect(name address, hints handle, root int, c *communicator, out *handle) error {
	text, ctx, cancel := portArguments(name, hints, c.Rank() == root)
	defer cancel()
	return c.yields(out)(c.Connect(ctx, root, text))
}

func commJoin(fd int, out *handle) error {
	*out = mpiCommNull
	p, err := process()
	if err != nil {
		return err
	}
	if _, err := unix.Getpeername(fd); err != nil {
		return badArgument("the descriptor %d is no connected socket: %v", fd, err)
	}
	return origin{}.yields(out)(comm.Join(p, socket(fd)))
}

// socket is the program's, which may or may not block, and stays so.
type socket int

func (s socket) Read(p []byte) (int, error) {
	n, err := s.when(unix.POLLIN, func() (int, error) { return unix.Read(int(s), p) })
	if n == 0 && err == nil {
		err = io.EOF
	}
	return n, err
}

func (s socket) Write(p []byte) (written int, err error) {
	for written < len(p) && err == nil {
		var n int
		n, err = s.when(unix.POLLOUT, func() (int, error) { return unix.SendmsgN(int(s), p[written:], nil, nil, unix.MSG_NOSIGNAL) })
		written += n
	}
	return written, err
}

// when makes a system call, again and again while that is interrupted or would block.
func (s socket) when(ready int16, call func() (int, error)) (int, error) {
	for {
		n, err := call()
		if !errors.Is(err, unix.EINTR) && !errors.Is(err, unix.EAGAIN) {
			return max(n, 0), err
		}
		_, _ = unix.Poll([]unix.PollFd{{Fd: int32(s), Events: ready}}, -1) // the call reports what went wrong
	}
}

func publishName(service, name string) error {
	p, err := process()
	if err != nil {
		return err
	}
	if len(name) >= mpiMaxPortName {
		return errclass.Port.Errorf("a port's name has at most %d bytes, not %d", mpiMaxPortName-1, len(name))
	}
	return comm.Publish(p, service, name)
}

func unpublishName(service string) error {
	p, err := process()
	if err != nil {
		return err
	}
	return comm.Unpublish(p, service)
}

func lookupName(service string, out address) error {
	p, err := process()
	if err != nil {
		return err
	}
	name, err := comm.Lookup(p, service)
	if err == nil {
		out.put(name, mpiMaxPortName)
	}
	return err
}
