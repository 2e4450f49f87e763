// Package names keeps the names under which programs publish ports.
//
// A name is also offered to the user's other jobs on the keeper's host, on a socket
// in the abstract namespace. So it needs no server, and ends with its keeper.
package names

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"net"
	"os"
	"sync"
	"time"

	"github.com/gomca/gomca/mca/bootstrap"
	"github.com/gomca/gomca/mca/fdpass"
)

const (
	// MaxLength bounds a service's name, and a port's.
	MaxLength = 4096
	// lookupTimeout is how long another job has to answer. It may be stopped.
	lookupTimeout = 10 * time.Second
)

// Table is a [bootstrap.NameService]. Its zero value is empty.
type Table struct {
	mu      sync.Mutex
	entries map[string]entry
}

type entry struct {
	port     string
	listener *net.UnixListener // nil if another job offers the same name
}

func address(service string) string {
	return fmt.Sprintf("@gomca-name-%d-%.16x", os.Getuid(), sha256.Sum256([]byte(service)))
}

// Publish succeeds even if another job has the name, which then hides this one from third jobs.
func (t *Table) Publish(service, port string) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if _, taken := t.entries[service]; taken {
		return bootstrap.ErrNameTaken
	}
	if t.entries == nil {
		t.entries = map[string]entry{}
	}
	e := entry{port: port}
	if listener, err := net.ListenUnix("unixpacket", &net.UnixAddr{Name: address(service)}); err == nil {
		e.listener = listener
		go e.offer()
	}
	t.entries[service] = e
	return nil
}

func (e entry) offer() {
	for {
		conn, err := fdpass.Accept(e.listener)
		if err != nil {
			return
		}
		_, _ = io.WriteString(conn, e.port) // the caller reports a failure
		conn.Close()
	}
}

func (e entry) withdraw() {
	if e.listener != nil {
		e.listener.Close()
	}
}

// Unpublish takes back a name of this table's.
func (t *Table) Unpublish(service string) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	e, found := t.entries[service]
	if !found {
		return bootstrap.ErrNoName
	}
	e.withdraw()
	delete(t.entries, service)
	return nil
}

// Lookup prefers this table's names to those of other jobs.
func (t *Table) Lookup(service string) (string, error) {
	t.mu.Lock()
	e, found := t.entries[service]
	t.mu.Unlock()
	if found {
		return e.port, nil
	}
	return askOtherJobs(service)
}

func askOtherJobs(service string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), lookupTimeout)
	defer cancel()
	conn, err := fdpass.Dial(ctx, address(service))
	if err != nil {
		return "", bootstrap.ErrNoName
	}
	defer conn.Close()
	context.AfterFunc(ctx, func() { conn.Close() })
	port := make([]byte, MaxLength)
	n, err := conn.Read(port)
	if err != nil {
		return "", bootstrap.ErrNoName
	}
	return string(port[:n]), nil
}

// Close takes back every name.
func (t *Table) Close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, e := range t.entries {
		e.withdraw()
	}
	t.entries = nil
}
