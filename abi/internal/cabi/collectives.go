package cabi

import (
	"cmp"
	"sync"

	"github.com/gomca/gomca/internal/objects/coll"
	"github.com/gomca/gomca/internal/objects/errclass"
	"github.com/gomca/gomca/mca"
)

// form tells the blocking form, which has no request, from the other two.
type form struct {
	request    *handle
	persistent bool
}

// run takes part even with bad arguments, so that the other ranks fail too and
// do not wait, unless this rank's error is about to end the job.
func (f form) run(c *communicator, call *coll.Call) error {
	collective := c.Collective()
	if call.Fault != nil && c.Handler().Fatal {
		return cmp.Or(collective.CheckRole(call), call.Fault)
	}
	if f.request == nil {
		return collective.Run(call)
	}
	refusal := cmp.Or(collective.CheckRole(call), call.Fault)
	if !f.persistent {
		r := collective.Begin(call)
		if refusal != nil {
			return cmp.Or(refusal, r.Free())
		}
		return hand(&c.object, r, f.request)
	}
	p, err := collective.Prepare(call)
	switch {
	case err != nil:
		return err
	case refusal != nil:
		return cmp.Or(refusal, p.Free())
	}
	newRequest(f.request, &c.object).persistent = p
	return nil
}

// use gives the call a buffer that holds d that many times over.
func use(call *coll.Call, buf *mca.Buffer, d data, times int) {
	if d.count > 0 {
		if d.count > maxCount/max(times, 1) {
			note(call, errclass.Count.Errorf("invalid count: %d items for each of %d ranks are too many", d.count, times))
			return
		}
		d.count *= times
	}
	if bytes, ok := d.plain(); ok {
		buf.Bytes = bytes
		return
	}
	var err error
	*buf, err = d.buffer()
	note(call, err)
}

func note(call *coll.Call, err error) {
	if call.Fault == nil {
		call.Fault = err
	}
}

// useUnlessInPlace is use for the buffer that may be MPI_IN_PLACE.
func useUnlessInPlace(call *coll.Call, buf *mca.Buffer, d data, times int) {
	call.InPlace = d.at == mpiInPlace
	if !call.InPlace {
		use(call, buf, d, times)
	}
}

// role says whether this rank is the root, and whether it has a block of its own.
func (c *communicator) role(root int) (isRoot, hasBlock bool) {
	if c.Remote() != nil {
		return root == mpiRoot, root >= 0
	}
	return root == c.Rank(), true
}

// degrees gives the numbers of blocks to send and to receive.
func (c *communicator) degrees(kind coll.Kind) (out, in int) {
	if kind < coll.NeighborAllgather {
		return c.peers, c.peers
	}
	if t, err := c.Topology(c.Kind()); err == nil {
		return len(t.Destinations), len(t.Sources)
	}
	return 0, 0
}

// varying is the buffer of a v form or a w form.
type varying interface {
	inPlace() bool
	appendParts(parts []mca.Buffer, n int) ([]mca.Buffer, error)
}

type blocks struct {
	at             address
	counts, displs list
	datatype       handle
}

type typedBlocks struct {
	at             address
	counts, displs list
	datatypes      handleList
}

func (b blocks) inPlace() bool      { return b.at == mpiInPlace }
func (b typedBlocks) inPlace() bool { return b.at == mpiInPlace }

func (b blocks) appendParts(parts []mca.Buffer, n int) ([]mca.Buffer, error) {
	t, err := types.get(b.datatype)
	err = cmp.Or(err, b.counts.check(n), b.displs.check(n), b.at.checkNotInPlace())
	if err != nil {
		return parts, err
	}
	_, extent := t.Extent()
	for i := 0; i < n && err == nil; i++ {
		var part mca.Buffer
		part, err = t.buffer(b.at, b.displs.get(i)*extent, b.counts.get(i))
		parts = append(parts, part)
	}
	return parts, err
}

func (b typedBlocks) appendParts(parts []mca.Buffer, n int) ([]mca.Buffer, error) {
	handles, err := b.datatypes.first(n)
	err = cmp.Or(err, b.counts.check(n), b.displs.check(n), b.at.checkNotInPlace())
	for i := 0; i < n && err == nil; i++ {
		var part mca.Buffer
		var t *dataType
		if b.counts.get(i) != 0 { // programs leave the type of an empty block null
			t, err = types.get(handles[i])
			if err == nil {
				part, err = t.buffer(b.at, b.displs.get(i), b.counts.get(i))
			}
		}
		parts = append(parts, part)
	}
	return parts, err
}

// parts is room for the blocks of a call.
type parts []mca.Buffer

var spareParts = sync.Pool{New: func() any { return new(make(parts, 0, 16)) }}

func borrowParts() *parts { return spareParts.Get().(*parts) }

func (p *parts) giveBack() {
	clear(*p)
	*p = (*p)[:0]
	spareParts.Put(p)
}

func useBlocks[V varying](call *coll.Call, to *coll.Blocks, room *parts, v V, n int) {
	before := len(*room)
	var err error
	*room, err = v.appendParts(*room, n)
	to.Parts = (*room)[before:]
	note(call, err)
}

func barrier(c *communicator, f form) error {
	if f.request == nil {
		return c.Collective().Barrier()
	}
	return f.run(c, &coll.Call{Kind: coll.Barrier})
}

func bcast(d data, root int, c *communicator, f form) error {
	call := coll.Call{Kind: coll.Bcast, Root: root}
	if root != mpiProcNull {
		use(&call, &call.Recv, d, 1)
	}
	return f.run(c, &call)
}

// ownBlock gives a rooted call the buffer that every rank has, and reports whether this one is the root.
func (c *communicator) ownBlock(call *coll.Call, buf *mca.Buffer, d data) (isRoot bool) {
	isRoot, hasBlock := c.role(call.Root)
	if hasBlock {
		useUnlessInPlace(call, buf, d, 1)
	}
	return isRoot
}

func gather(out, in data, root int, c *communicator, f form) error {
	call := coll.Call{Kind: coll.Gather, Root: root}
	if c.ownBlock(&call, &call.Send, out) {
		use(&call, &call.Recv, in, c.peers)
	}
	return f.run(c, &call)
}

func scatter(out, in data, root int, c *communicator, f form) error {
	call := coll.Call{Kind: coll.Scatter, Root: root}
	if c.ownBlock(&call, &call.Recv, in) {
		use(&call, &call.Send, out, c.peers)
	}
	return f.run(c, &call)
}

func gatherv(out data, in blocks, root int, c *communicator, f form) error {
	call, room := coll.Call{Kind: coll.Gatherv, Root: root}, borrowParts()
	defer room.giveBack()
	if c.ownBlock(&call, &call.Send, out) {
		useBlocks(&call, &call.Recvs, room, in, c.peers)
	}
	return f.run(c, &call)
}

func scatterv(out blocks, in data, root int, c *communicator, f form) error {
	call, room := coll.Call{Kind: coll.Scatterv, Root: root}, borrowParts()
	defer room.giveBack()
	if c.ownBlock(&call, &call.Recv, in) {
		useBlocks(&call, &call.Sends, room, out, c.peers)
	}
	return f.run(c, &call)
}

func allgather(kind coll.Kind, out, in data, c *communicator, f form) error {
	call := coll.Call{Kind: kind}
	_, sources := c.degrees(kind)
	useUnlessInPlace(&call, &call.Send, out, 1)
	use(&call, &call.Recv, in, sources)
	return f.run(c, &call)
}

func allgatherv(kind coll.Kind, out data, in blocks, c *communicator, f form) error {
	call, room := coll.Call{Kind: kind}, borrowParts()
	defer room.giveBack()
	_, sources := c.degrees(kind)
	useUnlessInPlace(&call, &call.Send, out, 1)
	useBlocks(&call, &call.Recvs, room, in, sources)
	return f.run(c, &call)
}

func alltoall(kind coll.Kind, out, in data, c *communicator, f form) error {
	call := coll.Call{Kind: kind}
	destinations, sources := c.degrees(kind)
	useUnlessInPlace(&call, &call.Send, out, destinations)
	use(&call, &call.Recv, in, sources)
	return f.run(c, &call)
}

func alltoallv[V varying](kind coll.Kind, out, in V, c *communicator, f form) error {
	call, room := coll.Call{Kind: kind, InPlace: out.inPlace()}, borrowParts()
	defer room.giveBack()
	destinations, sources := c.degrees(kind)
	if !call.InPlace {
		useBlocks(&call, &call.Sends, room, out, destinations)
	}
	useBlocks(&call, &call.Recvs, room, in, sources)
	return f.run(c, &call)
}
