package mpi

import (
	"fmt"

	"github.com/gomca/gomca/internal/objects/comm"
	"github.com/gomca/gomca/internal/runtime/core"
)

// Undefined is the rank of a process in a group that lacks it, and the color
// with which a rank stays out of a split.
const Undefined = comm.Undefined

// Comm is a communicator: a group of ranks, and a space of messages among them.
// A nil one is MPI_COMM_NULL: it has no ranks, and its calls give [ErrComm].
//
// The methods that make a communicator are collective. An argument that is bad
// on one rank fails the call on all of them. A rank that is left out gets nil.
type Comm struct {
	p2p  *core.Comm // that of comm, one load nearer
	comm *comm.Comm
}

func newComm(c *comm.Comm) *Comm {
	c.SetChecked()
	return &Comm{p2p: c.P2P(), comm: c}
}

func made(c *comm.Comm, err error) (*Comm, error) {
	if c == nil {
		return nil, err
	}
	return newComm(c), nil
}

func (c *Comm) core() *core.Comm {
	if c == nil {
		return nil
	}
	return c.p2p
}

func (c *Comm) inner() *comm.Comm {
	if c == nil {
		return nil
	}
	return c.comm
}

// Rank is this process's rank in the communicator.
func (c *Comm) Rank() int {
	if c.inner() == nil {
		return Undefined
	}
	return c.comm.Rank()
}

// Size is the number of ranks in the communicator, or in this process's side of
// an intercommunicator.
func (c *Comm) Size() int {
	if c.inner() == nil {
		return 0
	}
	return c.comm.Group().Size()
}

// Self is MPI_COMM_SELF, the communicator of this process alone.
func (c *Comm) Self() *Comm {
	if c.inner() == nil {
		return nil
	}
	return newComm(comm.Self.Of(c.comm.Process()))
}

// Dup returns a communicator of the same ranks and topology, whose messages are
// separate. A library should work on a Dup of the communicator that it is given.
func (c *Comm) Dup() (*Comm, error) { return made(c.inner().Dup()) }

// Idup begins a [Comm.Dup]. Leave the result alone until the request has been
// waited for.
func (c *Comm) Idup() (*Comm, Request) {
	dup := new(Comm)
	return dup, Request(c.inner().Idup(dup.become))
}

func (c *Comm) become(inner *comm.Comm) { *c = *newComm(inner) }

// Split returns a communicator of the ranks that give the same color, in the
// order of their keys and then of their ranks. A color is at least 0, or [Undefined].
func (c *Comm) Split(color, key int) (*Comm, error) { return made(c.inner().Split(color, key)) }

// TypeShared has [Comm.SplitType] group the ranks that can share memory: those of a host.
const TypeShared = 1

// SplitType is a [Comm.Split] by [TypeShared]. A rank stays out with [Undefined].
func (c *Comm) SplitType(splitType, key int) (*Comm, error) {
	if splitType == TypeShared || splitType == Undefined {
		return made(c.inner().SplitByHost(splitType == TypeShared, key))
	}
	return nil, c.inner().RefuseSplit(fmt.Errorf("%w: the split type is %d, and must be TypeShared or Undefined", ErrArg, splitType))
}

// Create returns a communicator of a part of c's group. Every rank of c calls
// it; the members of a part give the same group, and parts do not overlap.
func (c *Comm) Create(part *Group) (*Comm, error) { return made(c.inner().Create(part.inner())) }

// CreateGroup is a [Comm.Create] that only the members of part call. The tag
// tells apart calls that run at once, and has no bearing on messages.
func (c *Comm) CreateGroup(part *Group, tag int) (*Comm, error) {
	return made(c.inner().CreateGroup(part.inner(), tag))
}

// IntercommCreate joins c's ranks to those of another communicator, which make
// the same call. In the result, the ranks of a message are those of the other
// side. Only the leaders, which know each other through peer, need the last
// three arguments; if a leader cannot use them, the other side is left waiting.
func (c *Comm) IntercommCreate(leader int, peer *Comm, remoteLeader, tag int) (*Comm, error) {
	return made(c.inner().CreateInter(leader, peer.inner(), remoteLeader, tag))
}

// Merge returns an ordinary communicator of both sides of an intercommunicator.
// If they differ in high, the side that sets it comes second.
func (c *Comm) Merge(high bool) (*Comm, error) { return made(c.inner().Merge(high)) }

// IsInter reports whether c is an intercommunicator.
func (c *Comm) IsInter() bool { return c.RemoteSize() > 0 }

// RemoteSize is the size of the other side of an intercommunicator, or else 0.
func (c *Comm) RemoteSize() int {
	if c.inner() == nil || c.comm.Remote() == nil {
		return 0
	}
	return c.comm.Remote().Size()
}

// Group returns c's ranks, or nil if c is nil or freed.
func (c *Comm) Group() *Group {
	if c.inner().Check() != nil {
		return nil
	}
	return newGroup(c.comm.Group())
}

// RemoteGroup returns the other side of an intercommunicator, or else nil.
func (c *Comm) RemoteGroup() *Group {
	if c.inner().Check() != nil {
		return nil
	}
	return newGroup(c.comm.Remote())
}

// Compare tells how alike two communicators are.
func (c *Comm) Compare(other *Comm) (Likeness, error) {
	likeness, err := c.inner().Compare(other.inner())
	return Likeness(likeness), err
}

// Free makes later calls fail, and waits for no other rank. Operations that have
// begun go on. A process can have about 16,000 communicators at once.
func (c *Comm) Free() error { return c.inner().Free() }
