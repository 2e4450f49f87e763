package mpi

import (
	"context"
	"io"

	"github.com/gomca/gomca/internal/objects/comm"
	"github.com/gomca/gomca/internal/runtime/port"
)

// Port is where the ranks of another job can reach this one.
type Port struct{ port *port.Port }

// OpenPort returns a port for [Comm.Accept].
func OpenPort() (*Port, error) {
	p, err := joined()
	if err != nil {
		return nil, err
	}
	opened, err := comm.OpenPort(p)
	if err != nil {
		return nil, err
	}
	return &Port{opened}, nil
}

// Name is what [Comm.Connect] needs. Whoever has it can connect, and nobody else.
func (p *Port) Name() string { return p.port.Name() }

// Close fails the calls that wait at the port, at both ends. Communicators stay.
func (p *Port) Close() error { return p.port.Close() }

// Accept waits for the ranks of another communicator to connect, and returns the
// intercommunicator to them. It is collective, and only the root's ctx and port count.
func (c *Comm) Accept(ctx context.Context, root int, at *Port) (*Comm, error) {
	if at == nil {
		at = new(Port)
	}
	return made(c.inner().Accept(ctx, root, at.port))
}

// Connect is the other side of [Comm.Accept]. If ctx has no deadline, it waits as long
// as the parameter mpi_connect_timeout says. Only the root's ctx and name count.
func (c *Comm) Connect(ctx context.Context, root int, name string) (*Comm, error) {
	return made(c.inner().Connect(ctx, root, name))
}

// Join returns an intercommunicator to the process that calls it at the other end of
// conn, which both can go on using.
func Join(conn io.ReadWriter) (*Comm, error) {
	p, err := joined()
	if err != nil {
		return nil, err
	}
	return made(comm.Join(p, conn))
}

// PublishName lets [LookupName] find the name of a port: in this job, in those that
// are spawned with it, and in the user's other jobs that were started on the same host.
func PublishName(service, portName string) error {
	p, err := joined()
	if err != nil {
		return err
	}
	return comm.Publish(p, service, portName)
}

// UnpublishName undoes [PublishName], as the end of the job does.
func UnpublishName(service string) error {
	p, err := joined()
	if err != nil {
		return err
	}
	return comm.Unpublish(p, service)
}

// LookupName returns the name of a service's port, or [ErrName]. It does not wait for one.
func LookupName(service string) (portName string, err error) {
	p, err := joined()
	if err != nil {
		return "", err
	}
	return comm.Lookup(p, service)
}
