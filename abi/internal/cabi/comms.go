package cabi

import (
	"cmp"
	"slices"

	"github.com/gomca/gomca/internal/objects/base"
	"github.com/gomca/gomca/internal/objects/comm"
	"github.com/gomca/gomca/internal/objects/errclass"
	"github.com/gomca/gomca/internal/objects/info"
	sets "github.com/gomca/gomca/internal/objects/session"
	"github.com/gomca/gomca/internal/runtime/core"
)

type communicator struct {
	*comm.Comm // nil until MPI_Comm_idup has ended
	p2p        *core.Comm
	peers      int // the number of ranks that messages can address
	object
	session *session // that it derives from, if any
	hints   info.Info
	room    room
}

var comms = table[communicator]{kind: commKind}

// commOf is comms.get for a communicator that must be ready.
func commOf(h handle) (*communicator, error) {
	c := comms.find(h)
	switch {
	case c == nil:
		return nil, commKind.invalid(h)
	case c.Comm == nil:
		return nil, errUnready
	}
	return c, nil
}

func commSubject(h handle) *object { return subjectIn(&comms, h) }

var errUnready = errclass.Comm.Errorf("%v: its MPI_Comm_idup has not completed", core.ErrComm)

func (c *communicator) place() *place { return &facts.places[int(c.Handle)%len(facts.places)] }

func (c *communicator) become(inner *comm.Comm) {
	inner.SetChecked()
	c.p2p, c.peers, c.Comm = inner.P2P(), cmp.Or(inner.Remote(), inner.Group()).Size(), inner
	if c.session != nil {
		c.p2p.ShareSendBuffer(c.session.room.limit)
	}
	*c.place() = place{handleOf(c), int32(inner.Rank()), int32(inner.Group().Size())}
}

func definePredefined(h handle, name string, inner *comm.Comm) {
	c := &communicator{object: base.New(base.Comm, name, nil)}
	c.Handle = uintptr(h)
	c.become(inner)
	comms.define(h, c)
}

// origin is what a new communicator inherits.
type origin struct {
	handler *base.Handler
	session *session
	hints   *info.Info
}

func (c *communicator) origin(hints *info.Info) origin {
	return origin{c.OwnHandler(), c.session, hints}
}

func (o origin) reserve(out *handle) *communicator {
	c := &communicator{object: base.New(base.Comm, "", o.handler), session: o.session}
	_ = commSetInfo(c, o.hints)
	*out = publish(&comms, c)
	return c
}

// yields completes a constructor.
func (o origin) yields(out *handle) func(*comm.Comm, error) error {
	return func(inner *comm.Comm, err error) error {
		*out = mpiCommNull
		if inner != nil {
			o.reserve(out).become(inner)
		}
		return err
	}
}

func (c *communicator) yields(out *handle) func(*comm.Comm, error) error {
	return c.origin(nil).yields(out)
}

func commDup(c *communicator, hints *info.Info, out *handle) error {
	if err := c.origin(hints).yields(out)(c.Dup()); err != nil {
		return err
	}
	err := c.CopyAttributes(&comms.find(*out).object)
	if err != nil {
		_ = commFree(out) // the first error stands
	}
	return err
}

func commIdup(c *communicator, hints *info.Info, out, request *handle) error {
	dup := c.origin(hints).reserve(out)
	begun := c.Idup(dup.become)
	if err := c.CopyAttributes(&dup.object); err != nil {
		_, _ = begun.Wait() // the first error stands
		_ = commFree(out)
		return err
	}
	return hand(&c.object, begun, request)
}

// commCreate takes part even with a bad group, so that the other ranks fail too.
func commCreate(c *communicator, part handle, out *handle) error {
	g, err := groups.get(part)
	if err != nil {
		return c.refuse(err, out)
	}
	return c.yields(out)(c.Create(g.Group))
}

func (c *communicator) refuse(reason error, out *handle) error {
	*out = mpiCommNull
	if c.Handler().Fatal {
		return reason
	}
	return c.RefuseSplit(reason)
}

func commCreateGroup(c *communicator, g *group, tag int, out *handle) error {
	return c.yields(out)(c.CreateGroup(g.Group, tag))
}

func commSplit(c *communicator, color, key int, out *handle) error {
	return c.yields(out)(c.Split(color, key))
}

// commSplitType knows one kind of hardware, the host.
func commSplitType(c *communicator, kind, key int, hints *info.Info, out *handle) error {
	resource, _ := hints.Get("mpi_hw_resource_type")
	set, _ := hints.Get("mpi_pset_name")
	byHost := false
	switch kind {
	case mpiUndefined:
	case mpiCommTypeShared:
		byHost = true
	case mpiCommTypeHwUnguided:
		hosts, peers := c.Process().Stack.Procs.Hosts(), c.Group().Peers()
		byHost = slices.ContainsFunc(peers, func(p int32) bool { return hosts[p] != hosts[peers[0]] })
		if byHost && hints != nil {
			hints.Set("mpi_hw_resource_type", "mpi_shared_memory")
		}
	case mpiCommTypeHwGuided, mpiCommTypeResourceGuided:
		if g, err := sets.Members(c.Process(), set); err == nil && kind == mpiCommTypeResourceGuided {
			return commSplit(c, int(g.Peers()[0]), key, out)
		}
		byHost = resource == "mpi_shared_memory"
	default:
		return c.refuse(badArgument("%d is no split type", kind), out)
	}
	return c.yields(out)(c.SplitByHost(byHost, key))
}

func intercommCreate(c *communicator, leader int, peer handle, remoteLeader, tag int, out *handle) error {
	var bridge *comm.Comm
	if given := comms.find(peer); given != nil {
		bridge = given.Comm
	}
	return c.yields(out)(c.CreateInter(leader, bridge, remoteLeader, tag))
}

func intercommMerge(c *communicator, high bool, out *handle) error {
	return c.yields(out)(c.Merge(high))
}

func commFree(ref *handle) error { return endComm(ref, (*comm.Comm).Free) }

// endComm frees a handle, and by end its communicator.
func endComm(ref *handle, end func(*comm.Comm) error) error {
	c, err := comms.freeable(*ref)
	if err != nil {
		if predefined := comms.find(*ref); predefined != nil {
			return predefined.Blame(err)
		}
		return err
	}
	if err := cmp.Or(c.DeleteAttributes(), c.Check()); err != nil {
		return c.Blame(err)
	}
	err = c.Blame(end(c.Comm)) // a disconnect that fails has freed it all the same
	*c.place() = place{}
	return cmp.Or(err, comms.free(ref))
}

func commRank(c *communicator, rank *int32) error  { return groupRank(&group{Group: c.Group()}, rank) }
func commSize(c *communicator, size *int32) error  { return groupSize(&group{Group: c.Group()}, size) }
func commGroup(c *communicator, out *handle) error { return newGroup(c.Group(), c.session, out) }

func commCompare(a, b *communicator, result *int32) error {
	likeness, err := a.Compare(b.Comm)
	*result = mpiIdent + int32(likeness)
	return err
}

func commTestInter(c *communicator, flag *int32) error {
	*flag = truth(c.Remote() != nil)
	return nil
}

var errNotInter = errclass.Comm.Errorf("%v: the call needs an intercommunicator", core.ErrComm)

func commRemoteSize(c *communicator, size *int32) error {
	if c.Remote() == nil {
		return errNotInter
	}
	*size = int32(c.peers)
	return nil
}

func commRemoteGroup(c *communicator, out *handle) error {
	if c.Remote() == nil {
		return errNotInter
	}
	return newGroup(c.Remote(), c.session, out)
}

// assertions are the hints that a communicator keeps. They change nothing.
var assertions = []string{"mpi_assert_no_any_tag", "mpi_assert_no_any_source", "mpi_assert_exact_length", "mpi_assert_allow_overtaking", "mpi_assert_strict_persistent_collective_ordering"}

var memoryKinds = entry("mpi_memory_alloc_kinds", "mpi,system")

func commSetInfo(c *communicator, hints *info.Info) error {
	for _, e := range hints.All() {
		if slices.Contains(assertions, e.Key) && (e.Value == "true" || e.Value == "false") {
			c.hints.Set(e.Key, e.Value)
		}
	}
	return nil
}

func commGetInfo(c *communicator, out *handle) error {
	entries := []info.Entry{memoryKinds}
	for _, key := range assertions {
		value, _ := c.hints.Get(key)
		entries = append(entries, entry(key, cmp.Or(value, "false")))
	}
	return newInfo(out, entries...)
}
