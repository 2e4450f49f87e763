package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"syscall"
	"time"

	"github.com/gomca/gomca/mpi"
)

var always = context.Background()

func init() {
	parts["ports"] = ports
	parts["names"] = names
	parts["server"] = server
	parts["client"] = client
	parts["deserter"] = deserter
}

func briefly() context.Context {
	ctx, cancel := context.WithTimeout(always, 20*time.Millisecond)
	context.AfterFunc(ctx, cancel)
	return ctx
}

// ports connects rank 0 to the rest of its job, after the ways in which that fails.
func ports(w *mpi.Comm, _ []string) {
	side := must(w.Split(min(w.Rank(), 1), 0))
	var port *mpi.Port
	name := ""
	if w.Rank() == 0 {
		port = must(mpi.OpenPort())
		name = port.Name()
	}
	name = must(mpi.BcastValue(w, name, 0))
	if w.Rank() == 0 {
		refused(side.Accept(always, 0, nil))(mpi.ErrPort, "no such port")
		refused(side.Accept(briefly(), 0, port))(context.DeadlineExceeded, "accept")
	}
	check(w.Barrier())
	if w.Rank() > 0 {
		refused(side.Connect(always, 0, "myhost:27"))(mpi.ErrPort, "is no name")
		forged := []byte(name)
		forged[10] = map[bool]byte{true: 'B', false: 'A'}[forged[10] == 'A'] // in the secret
		refused(side.Connect(always, 0, string(forged)))(mpi.ErrPort, "another job")
		refused(side.Connect(briefly(), 0, name))(mpi.ErrPort, "deadline")
	}
	check(w.Barrier())
	for range 2 {
		var inter *mpi.Comm
		if w.Rank() == 0 {
			inter = must(side.Accept(always, 0, port))
		} else {
			inter = must(side.Connect(always, 0, name+"\r\n"))
		}
		exercise(inter, w.Rank() > 0)
		check(inter.Disconnect())
	}
	if w.Rank() == 0 {
		check(port.Close())
		refused(side.Accept(always, 0, port))(mpi.ErrPort, "closed")
	}
	check(w.Barrier())
	refused(w.Connect(always, 0, name))(mpi.ErrPort, "has been closed")
	join(w)
	names(w, nil)
}

// join has the first two ranks meet over a socket, which they go on using.
func join(w *mpi.Comm) {
	var conn net.Conn
	switch w.Rank() {
	case 0:
		listener := must(net.Listen("tcp", "127.0.0.1:0"))
		check(mpi.SendValue(w, listener.Addr().String(), 1, 0))
		conn = must(listener.Accept())
	case 1:
		address, _, err := mpi.RecvValue[string](w, 0, 0)
		check(err)
		conn = must(net.Dial("tcp", address))
	default:
		return
	}
	inter := must(mpi.Join(conn))
	exercise(inter, w.Rank() == 1)
	must(io.WriteString(conn, "x"))
	word := make([]byte, 2)
	want("what follows on the socket", string(word[:must(conn.Read(word))]), "x")
	check(inter.Disconnect(), conn.Close())
	refused(mpi.Join(conn))(mpi.ErrPort, "cannot join")
}

func names(w *mpi.Comm, _ []string) {
	service := must(mpi.BcastValue(w, fmt.Sprint("a service of ", os.Getpid(), time.Now()), 0))
	refused(mpi.LookupName(service))(mpi.ErrName, "not published")
	refused(0, mpi.UnpublishName(service))(mpi.ErrService, "not published")
	check(w.Barrier())
	if w.Rank() == 0 {
		check(mpi.PublishName(service, "any text=1"))
	}
	check(w.Barrier())
	want("the published name", must(mpi.LookupName(service)), "any text=1")
	refused(0, mpi.PublishName(service, "other"))(mpi.ErrService, "published already")
	check(w.Barrier())
	if w.Rank() == 0 {
		check(mpi.UnpublishName(service))
	}
	check(w.Barrier())
	refused(mpi.LookupName(service))(mpi.ErrName, "not published")
	say(w, "done")
}

// server serves two clients, one after the other.
func server(w *mpi.Comm, args []string) {
	var port *mpi.Port
	if w.Rank() == 0 {
		port = must(mpi.OpenPort())
		check(mpi.PublishName(args[0], port.Name()))
		fmt.Println(port.Name(), "ready")
	}
	for range 2 {
		inter := must(w.Accept(always, 0, port))
		exercise(inter, false)
		check(inter.Disconnect())
	}
}

// client takes a service's name or a port's. It may die once it has disconnected.
func client(w *mpi.Comm, args []string) {
	name, err := mpi.LookupName(args[0])
	if errors.Is(err, mpi.ErrName) {
		name = args[0]
	}
	inter := must(w.Connect(always, 0, name))
	exercise(inter, true)
	check(inter.Disconnect())
	if len(args) > 1 {
		check(w.Barrier(), syscall.Kill(os.Getpid(), syscall.SIGKILL))
	}
}

// deserter dies once it has heard from every rank of the server.
func deserter(w *mpi.Comm, args []string) {
	sum(must(w.Connect(always, 0, must(mpi.LookupName(args[0])))), 1)
	check(syscall.Kill(os.Getpid(), syscall.SIGKILL))
}
