package mpi

import (
	"math"

	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/mca"
)

// The classes of error of a job that outlives its ranks, as under mcarun --with-ft ulfm.
var (
	// ErrProcFailed is the error of a call that needs a rank which has failed.
	ErrProcFailed = mca.ErrPeerLost
	// ErrProcFailedPending is the ErrProcFailed of a wait for a receive from [AnySource].
	// The request has not been used up, and can be waited for again after [Comm.AckFailed].
	ErrProcFailedPending = core.ErrPending
	// ErrRevoked is the error of a call on a communicator that some rank has revoked.
	ErrRevoked = core.ErrRevoked
)

// Survives reports whether the job outlives a dead rank.
func (c *Comm) Survives() bool { return c.inner() != nil && c.comm.Process().Survives() }

// Revoke ends c's messages and collectives on every rank, now and later, with
// [ErrRevoked]. It waits for nobody. A rank that meets a failure calls it, so that
// the others do not wait for that rank, and all come to [Comm.Shrink].
func (c *Comm) Revoke() error { return c.inner().Revoke() }

// IsRevoked reports whether this rank has heard that c is revoked.
func (c *Comm) IsRevoked() bool {
	revoked, _ := c.inner().Revoked() // a nil or freed one is not
	return revoked
}

// Shrink returns a communicator of the ranks that have not failed, in their order. Each
// of them calls it, and all get the same one, whoever fails meanwhile. It works on a
// revoked communicator.
func (c *Comm) Shrink() (*Comm, error) { return made(c.inner().Shrink()) }

// Ishrink begins a [Comm.Shrink]. Leave the result alone until the request has been waited for.
func (c *Comm) Ishrink() (*Comm, Request) {
	shrunk := new(Comm)
	return shrunk, Request(c.inner().Ishrink(shrunk.become))
}

// Agree reports whether every rank that has not failed gave true. If a rank has failed
// that not all have acknowledged, it also returns [ErrProcFailed]. Both results are the
// same on every rank, whoever fails meanwhile. It works on a revoked communicator. In an
// intercommunicator each side gets the other's answer.
func (c *Comm) Agree(ok bool) (all bool, err error) {
	flag, err := c.inner().Agree(flagOf(ok))
	return flag != 0, err
}

// Iagree begins a [Comm.Agree], whose answer replaces *ok. Leave that alone until the
// request has been waited for.
func (c *Comm) Iagree(ok *bool) Request {
	return Request(c.inner().Iagree(flagOf(*ok), func(flag int32) { *ok = flag != 0 }))
}

func flagOf(ok bool) int32 {
	if ok {
		return 1
	}
	return 0
}

// Failed returns the ranks of c that this one knows to have failed, in the order in
// which it learnt of them. It is nil if c is nil or freed.
func (c *Comm) Failed() *Group {
	failed, _ := c.inner().Failed() // nil says as much
	return newGroup(failed)
}

// AckFailed acknowledges the failures known so far, and returns how many of
// [Comm.Failed] that makes. They no longer interrupt a receive from [AnySource].
func (c *Comm) AckFailed() (int, error) { return c.inner().Acknowledge(math.MaxInt) }
