// Package comm has MPI's groups, communicators and topologies, for every
// interface above the core.
//
// The functions that make a communicator are collective. An argument that is
// bad on one rank fails the call on all of them, and leaves none waiting. A rank
// that is left out of the new communicator gets nil.
package comm

import (
	"cmp"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/gomca/gomca/internal/objects/coll"
	"github.com/gomca/gomca/internal/objects/errclass"
	"github.com/gomca/gomca/internal/runtime/core"
)

// Undefined is the rank of a process in a group that lacks it, and the colour
// with which a rank stays out of a split.
const Undefined = -32766

// The classes of error that this package adds to the core's.
var (
	ErrGroup   = errclass.Group.Errorf("invalid group")
	ErrDims    = errclass.Dims.Errorf("invalid dimensions")
	ErrTooMany = errors.New("too many communicators")
)

// Comm is a communicator. A nil one is safe to use, and gives errors.
type Comm struct {
	shape
	process *core.Process
	slot    int
	rank    int
	whole   *Group // the group, or both groups in an order on which they agree
	p2p     *core.Comm
	coll    *coll.Comm
	foreign []int32 // the peers of whole that are of other jobs

	creations atomic.Uint32 // begun from this one, and so the tag of the next
	creating  atomic.Int32  // of those, how many have not ended
	freed     atomic.Bool
	idups     idupQueue
	record    *record
}

// shape is what a duplicate has in common with its original.
type shape struct {
	group    *Group
	remote   *Group // nil unless it is an intercommunicator
	topology Topology
}

// addressed is the group that the ranks of messages refer to.
func (s *shape) addressed() *Group { return cmp.Or(s.remote, s.group) }

func newComm(p *core.Process, slot int, s shape) *Comm {
	c := &Comm{shape: s, process: p, slot: slot, rank: s.group.Rank(), whole: s.group}
	if s.remote != nil {
		c.whole = concat(s.group, s.remote)
		if precedes(p, s.remote.peers[0], s.group.peers[0]) {
			c.whole = concat(s.remote, s.group)
		}
	}
	c.holdForeign()
	c.p2p = p.NewComm(c.context(messageLane), s.addressed().peers)
	c.coll = coll.New(p, c.context(collectiveLane), c.rank, s.group.peers)
	if s.remote != nil {
		c.coll.SetRemote(s.remote.peers)
	}
	switch t := &s.topology; {
	case t.fault != nil:
		c.coll.RefuseNeighbors(t.fault)
	case t.Kind != NoTopology:
		c.coll.SetNeighbors(t.Sources, t.Destinations, t.Kind == Cartesian)
	}
	return c
}

// Collective runs the communicator's collectives. It is nil if c is.
func (c *Comm) Collective() *coll.Comm {
	if c == nil {
		return nil
	}
	return c.coll
}

// Predefined names a communicator that exists without being agreed on.
type Predefined int

// Each interface has its own world, so that their collectives need no order.
const (
	World Predefined = iota
	Self
	ShmemWorld
	predefinedCount
)

var predefined struct {
	sync.Mutex
	comms [predefinedCount]*Comm
}

// Of returns the predefined communicator, the same one at each call.
func (which Predefined) Of(p *core.Process) *Comm {
	predefined.Lock()
	defer predefined.Unlock()
	if predefined.comms[which] == nil {
		p.NameContexts(nameContext)
		predefined.comms[which] = newComm(p, int(which), shape{group: which.Group(p)})
		predefined.comms[which].enroll(ticket(which))
	}
	return predefined.comms[which]
}

// Check returns the reason why c cannot be used, if there is one.
func (c *Comm) Check() error {
	switch {
	case c == nil:
		return fmt.Errorf("%w: it is nil", core.ErrComm)
	case c.freed.Load():
		return errFreed
	}
	return nil
}

var errFreed = fmt.Errorf("%w: it has been freed", core.ErrComm)

func (c *Comm) checkIntra() error {
	if err := c.Check(); err != nil || c.remote == nil {
		return err
	}
	return fmt.Errorf("%w: the call needs an intracommunicator, such as Merge gives", core.ErrComm)
}

func (c *Comm) checkInter() error {
	if err := c.Check(); err != nil || c.remote != nil {
		return err
	}
	return fmt.Errorf("%w: the call needs an intercommunicator", core.ErrComm)
}

// Process is the rank that the communicator belongs to.
func (c *Comm) Process() *core.Process { return c.process }

// Rank is this process's rank in its own group.
func (c *Comm) Rank() int { return c.rank }

// Group is the group that holds this process.
func (c *Comm) Group() *Group { return c.group }

// Remote is the other group of an intercommunicator, or else nil.
func (c *Comm) Remote() *Group { return c.remote }

// P2P carries the communicator's messages.
func (c *Comm) P2P() *core.Comm { return c.p2p }

// Compare tells how alike two communicators are.
func (c *Comm) Compare(other *Comm) (Likeness, error) {
	if err := cmp.Or(c.Check(), other.Check()); err != nil {
		return Unequal, err
	}
	switch {
	case c == other:
		return Identical, nil
	case (c.remote == nil) != (other.remote == nil):
		return Unequal, nil
	case c.remote == nil:
		return max(Congruent, c.group.Compare(other.group)), nil
	}
	return max(Congruent, c.group.Compare(other.group), c.remote.Compare(other.remote)), nil
}

// Free makes later calls fail, and waits for nobody. Operations that have begun
// go on, and the contexts are not reused until they have ended.
func (c *Comm) Free() error {
	if err := c.checkFreeable(); err != nil {
		return err
	}
	if c.freed.Swap(true) {
		return errFreed
	}
	c.p2p.Free()
	c.coll.Free()
	c.record.retire()
	slots.retire(c)
	return nil
}

func (c *Comm) checkFreeable() error {
	if err := c.Check(); err != nil || c.slot >= int(predefinedCount) {
		return err
	}
	return fmt.Errorf("%w: a predefined communicator cannot be freed", core.ErrComm)
}

// busy reports whether an operation still needs the contexts.
func (c *Comm) busy() bool { return c.p2p.Busy() || c.coll.Busy() || c.creating.Load() > 0 }
