package comm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/gomca/gomca/internal/objects/errclass"
	"github.com/gomca/gomca/internal/runtime/builtin/mpiparams"
	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/internal/runtime/names"
	"github.com/gomca/gomca/internal/runtime/port"
	"github.com/gomca/gomca/mca/bootstrap"
)

// OpenPort returns a port for [Comm.Accept], which any host can reach.
func OpenPort(p *core.Process) (*port.Port, error) {
	opened, err := port.Open(p.Settings, true)
	if err != nil {
		return nil, errclass.Port.Errorf("cannot open a port: %w", err)
	}
	return opened, nil
}

// Accept waits for a group to connect to the root's port, or for the root's ctx to end.
func (c *Comm) Accept(ctx context.Context, root int, at *port.Port) (*Comm, error) {
	inter, _, err := c.meetOver("Accept", root, nil, errclass.Port, func() (*port.Conn, bool, error) {
		if at == nil {
			return nil, false, errors.New("cannot accept: the root has no such port open")
		}
		conn, err := at.Accept(ctx)
		return conn, true, describe("cannot accept at the port", err)
	})
	return inter, err
}

// Connect joins the group that accepts at the port which the root names. Unless the
// root's ctx has a deadline, it waits as long as mpi_connect_timeout says.
func (c *Comm) Connect(ctx context.Context, root int, name string) (*Comm, error) {
	inter, _, err := c.meetOver("Connect", root, nil, errclass.Port, func() (*port.Conn, bool, error) {
		ctx, cancel := withConnectTimeout(ctx, c.process)
		defer cancel()
		conn, err := port.Dial(ctx, c.process.Settings, name)
		return conn, false, describe("cannot connect to the port", err)
	})
	return inter, err
}

func describe(what string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", what, err)
}

func withConnectTimeout(ctx context.Context, p *core.Process) (context.Context, context.CancelFunc) {
	if _, limited := ctx.Deadline(); limited {
		return context.WithCancel(ctx)
	}
	return WithTimeout(ctx, mpiparams.ConnectTimeout(p.Settings), "mpi_connect_timeout")
}

// WithTimeout limits a wait for the other group. Its error names the setting.
func WithTimeout(ctx context.Context, limit time.Duration, setting string) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, limit, fmt.Errorf("the other side has not come within %v, which %s sets: %w", limit, setting, context.DeadlineExceeded))
}

// meetOver is meet with a connection for its bridge, whose errors get that class.
func (c *Comm) meetOver(name string, root int, note []byte, class errclass.Code, open func() (conn *port.Conn, first bool, err error)) (*Comm, []byte, error) {
	var conn *port.Conn
	defer func() {
		if conn != nil {
			conn.Close()
		}
	}()
	swap := func(mine []byte) ([]byte, error) {
		theirs, err := conn.Swap(mine)
		if err != nil {
			return nil, class.Errorf("the root of the other group has gone: %w", err)
		}
		return theirs, nil
	}
	inter, note, err := c.meet(name, root, note, func() (b *bridge, err error) {
		b = &bridge{swap: swap}
		conn, b.first, err = open()
		if err != nil {
			return nil, class.Errorf("%w", err)
		}
		return b, nil
	})
	if errclass.Of(err) == errclass.Other {
		err = class.Errorf("%w", err)
	}
	return inter, note, err
}

// Join makes an intercommunicator with the process that calls it at the other end of
// a stream. It reads all that the other writes, and nothing more.
func Join(p *core.Process, stream io.ReadWriter) (*Comm, error) {
	own, err := OpenPort(p)
	name := ""
	if err == nil {
		defer own.Close()
		name = own.Name()
	}
	// Even without a port, so that the other end does not wait.
	theirs, swapErr := swapNames(stream, name)
	switch {
	case err != nil:
		return nil, err
	case swapErr != nil:
		return nil, errclass.Port.Errorf("cannot join over the socket: %w", swapErr)
	case name < theirs:
		ctx, cancel := withConnectTimeout(context.Background(), p)
		defer cancel()
		return Self.Of(p).Accept(ctx, 0, own)
	}
	return Self.Of(p).Connect(context.Background(), 0, theirs)
}

func swapNames(stream io.ReadWriter, mine string) (string, error) {
	sent := make(chan error, 1)
	go func() {
		_, err := fmt.Fprintf(stream, "%-*s", port.MaxName, mine)
		sent <- err
	}()
	theirs := make([]byte, port.MaxName)
	_, err := io.ReadFull(stream, theirs)
	return strings.TrimRight(string(theirs), " "), errors.Join(err, <-sent)
}

// Publish makes a port's name known under that of a service.
func Publish(p *core.Process, service, name string) error {
	if err := checkService(service); err != nil {
		return err
	}
	if name == "" || len(name) > names.MaxLength {
		return errclass.Port.Errorf("a port's name has 1 to %d bytes, not %d", names.MaxLength, len(name))
	}
	return nameError(errclass.Service, "publish", service, p.Names().Publish(service, name))
}

// Unpublish undoes Publish.
func Unpublish(p *core.Process, service string) error {
	if err := checkService(service); err != nil {
		return err
	}
	return nameError(errclass.Service, "unpublish", service, p.Names().Unpublish(service))
}

// Lookup returns the name of a service's port.
func Lookup(p *core.Process, service string) (string, error) {
	if err := checkService(service); err != nil {
		return "", err
	}
	name, err := p.Names().Lookup(service)
	return name, nameError(errclass.Name, "look up", service, err)
}

func checkService(service string) error {
	if service == "" || len(service) > names.MaxLength {
		return fmt.Errorf("%w: a service's name has 1 to %d bytes, not %d", core.ErrArg, names.MaxLength, len(service))
	}
	return nil
}

func nameError(class errclass.Code, verb, service string, err error) error {
	if err == nil {
		return nil
	}
	if !errors.Is(err, bootstrap.ErrNoName) && !errors.Is(err, bootstrap.ErrNameTaken) {
		class = errclass.Other
	}
	return class.Errorf("cannot %s the service %.80q: %w", verb, service, err)
}
