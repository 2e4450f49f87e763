// Package pml is the contract of the point-to-point messaging layer, which
// matches sends with receives by MPI's rules. A job has one pml.
//
// A pml sees ranks of the whole job and numbered contexts. Communicators,
// element types and the checking of arguments are above it.
package pml

import (
	"cmp"
	"context"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/bml"
	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/params"
)

// Component describes a pml.
type Component struct {
	Name     string
	Version  string
	Aliases  []string
	Priority int // from 0 to 100; the default of pml_NAME_priority
	// UsesBTL asks for Env.Net. Without it no btl is opened for the pml.
	UsesBTL bool
	Needs   mca.Needs
	Params  []params.Decl
	// Open declines by returning an error from [mca.Unavailable].
	Open func(Env) (Module, error)
}

// Info describes the component.
func (c Component) Info() mca.Info {
	return mca.Info{
		Framework: "pml", Name: c.Name, Version: cmp.Or(c.Version, mca.Version), Aliases: c.Aliases,
		Priority: c.Priority, Relays: true, Needs: c.Needs, Params: params.Specs(c.Params...),
	}
}

// Env is what a pml is opened with.
type Env struct {
	mca.Env
	// Engine completes requests. A module that has a device to poll adds a source
	// to it; one that cannot go on calls its Fail.
	Engine *progress.Engine
	// Net holds the links that the btls make. It is usable from Start on.
	Net *bml.Net
}

// Module is an open pml.
//
// TrySend, Post and Cancel are called with the engine locked, so a module needs
// no lock of its own, and they never block. The other methods are called
// unlocked. Messages from one rank are matched in the order of their sends, and
// receives in the order of their posting. That holds across contexts too, since a
// rank's last message tells its peer that no other is on its way.
type Module interface {
	// Addr is what peers need to reach this rank. It may hold any bytes.
	Addr() string
	// Start is called once, with every rank of the job, before any message.
	Start(ctx context.Context, job mca.Job) error
	// TrySend is a standard send that either finishes at once, leaving data free
	// for reuse, or does nothing and returns false. It may always return false.
	TrySend(to Envelope, data []byte) bool
	// Post begins r. The module owns r and its buffer until it passes
	// r.Completion to the engine's Complete, which it may do before returning,
	// or to its Abandon, if r alone has failed.
	Post(r *Request)
	// Cancel withdraws a posted, unfinished request, if nothing has matched it.
	// The request completes either way, and Status.Cancelled tells which.
	Cancel(r *Request)
	// Close is called when no rank will send again, or when the job has failed.
	Close() error
}

// Direct is a module that a C program can call without cgo, under the rules in package
// progress. The library's test must see its code, so it is for the linked components.
type Direct interface {
	// TrySendDirect is a TrySend.
	TrySendDirect(to Envelope, data []byte) bool
	// PostDirect is Post for a TryProbe, or a Recv into contiguous bytes, whose
	// completion has no listener. It returns false if it has not begun r.
	PostDirect(r *Request) bool
	// WithdrawDirect takes back the last receive to be posted, which nothing has
	// matched, and leaves it incomplete.
	WithdrawDirect(r *Request)
}

// SendCanceller is a module whose Cancel ends a send that nothing has matched, whatever
// the receiver's program does.
type SendCanceller interface{ CancelsSends() }

// Resumer is a Direct module whose library takes no operation back. After WithdrawDirect,
// or a TrySendDirect that has returned false in a direct call, the operation may be under way.
// The caller must go on to Post it, with the same envelope and the same bytes.
type Resumer interface {
	Direct
	Resumes()
}

// Resilient is a module that can go on when a peer has failed. It reports such a
// failure to the engine's FailPeer, and not to its Fail.
type Resilient interface {
	// PeerFailed is called once for the peer, from inside a poll. The module abandons
	// every request, now and later, that cannot end without that peer. A message that
	// has arrived whole can still be received, and a receive from any source waits on.
	PeerFailed(peer int, cause error)
}

// Notifier is a module that carries notices: the library's own short messages, which
// no receive matches. Revoking a communicator, and agreeing despite failures, need them.
type Notifier interface {
	// Notify is called with the engine locked, and keeps the body, of at most btl.MaxBody
	// bytes. The notice arrives in order with the messages to that peer.
	Notify(peer int32, body []byte)
	// OnNotice names the function that takes each notice, from inside a poll. It may
	// notify, post and cancel. The body is valid during the call only.
	OnNotice(take func(from int32, body []byte))
}

// Growable is a module that can reach processes beyond its job.
type Growable interface {
	// AddPeers is called with the engine locked. The new peers' ranks follow on from
	// the highest so far. They are this process's own numbers, and mean nothing to another.
	AddPeers(peers []mca.Peer) error
}
