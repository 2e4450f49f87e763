// Package btl is the contract of the byte transfer layer: a btl makes links
// to peers. Framing, flow control, waiting and large transfers belong to the
// framework.
//
// A module is opened, publishes Addr, is asked which peers it Reaches, and is
// started. Then it either links all of its peers at once, by a ring, or is
// asked to Dial each on first use.
package btl

import (
	"cmp"
	"context"
	"errors"
	"os"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/ring"
	"github.com/gomca/gomca/mca/tlslink"
	"github.com/gomca/gomca/params"
)

type (
	// Env is what a btl is opened with.
	Env = mca.Env
	// Peer is a rank as a btl sees it.
	Peer = mca.Peer
	// Ring is one member's share of a group of shared-memory rings.
	Ring = ring.Handle
)

// ErrUnreachable is a plain answer for Reaches: the next btl gets the peer.
var ErrUnreachable = errors.New("unreachable")

// DefaultEagerLimit applies to a component that sets no EagerLimit.
const DefaultEagerLimit = 16 << 10

// Component describes a btl.
type Component struct {
	Name     string
	Version  string
	Aliases  []string
	Priority int // from 0 to 100; the default of btl_NAME_priority
	Scope    Scope
	// Relays must be set if the module's links are ports.
	Relays bool
	// EagerLimit is the default of btl_NAME_eager_limit: the largest message
	// that is sent before its receive is posted. At most MaxBody.
	EagerLimit int
	Needs      mca.Needs
	Params     []params.Decl
	// Open declines by returning an error from [mca.Unavailable].
	Open func(Env) (Module, error)
}

// Info describes the component.
func (c Component) Info() mca.Info {
	return mca.Info{
		Framework: "btl", Name: c.Name, Version: cmp.Or(c.Version, mca.Version), Aliases: c.Aliases,
		Priority: c.Priority, Relays: c.Relays, Needs: c.Needs, Params: params.Specs(c.Params...),
	}
}

// Scope is a promise about whom an open module reaches, which lets selection
// leave lower components unopened.
type Scope uint8

const (
	// ScopeUnknown promises nothing.
	ScopeUnknown Scope = iota
	// ScopeSelf reaches its own rank and no other.
	ScopeSelf
	// ScopeHost reaches every rank of its host that opened it, and no other.
	ScopeHost
)

// Lane tells apart the independent links between two ranks.
type Lane uint8

// The users of links.
const (
	LanePML Lane = iota
	LaneSPML
)

// Module is an open btl. It is the control plane: none of its methods is
// called per message. They may be called from several goroutines at once.
type Module interface {
	// Addr is what peers need to reach this rank. It may hold any bytes.
	Addr() string
	// Reaches does no I/O and gives the same answer at both ends. Its error is
	// the reason that users see.
	Reaches(p Peer) error
	// Start is called once, with the peers that the module reaches, if there are
	// any. It returns nil to have them dialled one by one. Or it returns a ring
	// with a slot for each of those peers and for this rank, in rank order; the
	// ring serves LanePML, and the module is then closed without a Dial.
	Start(ctx context.Context, job mca.Job) (*Ring, error)
	// Dial makes a link, whose other end the peer gets from Accept. Two ranks
	// may dial each other at once, and then keep both links.
	Dial(ctx context.Context, p Peer, l Lane) (Link, error)
	// Accept waits for a peer to dial, until ctx ends or the module is closed.
	Accept(ctx context.Context) (Peer, Lane, Link, error)
	// Close leaves the rings and streams already returned usable.
	Close() error
}

// Link is a reliable, ordered, two-way connection. Exactly one of Ring, Stream and
// Port is set, and whoever receives the link owns it.
type Link struct {
	Ring   *Ring    // handed over: a group of two
	Stream *os.File // handed over: a connected stream socket
	Port   Port     // relayed: the component sees each frame
	// Relayed marks a Ring that leads to the process that has the port, and not to
	// the peer. Only the framework sets it.
	Relayed bool
	// TLS encrypts what crosses Stream. Only the framework sets it.
	TLS *tlslink.Conn
}

// Close releases a link that will not be used.
func (l Link) Close() error {
	switch {
	case l.Ring != nil:
		return l.Ring.Close()
	case l.Stream != nil:
		return l.Stream.Close()
	case l.Port != nil:
		return l.Port.Close()
	}
	return nil
}

// NoDial supplies Dial and Accept to a module whose Start returns a ring.
type NoDial struct{}

// Dial always fails.
func (NoDial) Dial(context.Context, Peer, Lane) (Link, error) {
	return Link{}, errors.ErrUnsupported
}

// Accept always fails.
func (NoDial) Accept(context.Context) (Peer, Lane, Link, error) {
	return Peer{}, 0, Link{}, errors.ErrUnsupported
}
