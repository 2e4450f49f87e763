package coll

import "github.com/gomca/gomca/mca/shm"

// A quick collective is one on a board whose data fits in the notes, and that
// needs no schedule if the other ranks come soon. It posts the note that an
// exchange would, so ranks need not agree on which they use, and an exchange takes
// over at any fault or delay.

// quickTries is how often a rank looks for a note before it waits in the engine.
const quickTries = 4096

// outline is a quick collective.
type outline struct {
	give, take []byte
	size       int // for the note
	from, to   int // the ranks whose notes make up take
	offset     int // of this rank's part in each
}

// outlineOf returns false unless the call is well formed, and of a fixed shape.
func (b *board) outlineOf(call *Call, o *outline) bool {
	n, send, recv := len(b.seats), call.Send.Bytes, call.Recv.Bytes
	atRoot := call.Root == b.me
	if call.InPlace {
		if call.Kind != Allreduce && call.Kind != Scan && (call.Kind != Reduce || !atRoot) {
			return false
		}
		send = recv
	}
	o.give, o.take, o.size, o.to = send, recv, len(send), n
	switch call.Kind {
	case Barrier:
		o.give, o.take, o.size = nil, nil, 0
		return true
	case Bcast:
		if o.give, o.size, o.from, o.to = nil, len(recv), call.Root, call.Root+1; atRoot {
			o.give, o.to = recv, o.from
		}
		return true
	case Scatter:
		if o.size, o.from, o.to, o.offset = len(recv), call.Root, call.Root+1, b.me*len(recv); !atRoot {
			o.give = nil
		}
		return n*len(recv) <= noteRoom && (!atRoot || len(send) == n*len(recv))
	case Gather, Reduce:
		if !atRoot {
			o.to = 0
			return true
		}
	case Alltoall:
		o.size = len(send) / n
		o.offset = b.me * o.size
		return len(send) == len(recv) && len(send)%(n*max(call.Sends.Unit, 1)) == 0
	case ReduceScatterBlock:
		o.offset = b.me * len(recv)
		return len(send) == n*len(recv) && call.Op != nil && call.Op.Whole(len(recv))
	case Scan:
		o.to = b.me + 1
	case Exscan:
		if o.to = b.me; b.me == 0 {
			return true
		}
	case Allgather, Allreduce:
	default:
		return false
	}
	if call.Kind.reduces() {
		return len(recv) == len(send)
	}
	return len(recv) == n*len(send)
}

// quick reports whether it has run the call to its end. A patient one spins a while.
func (c *Comm) quick(call *Call, patient bool) bool {
	b, kind := c.quickBoard, call.Kind
	var o outline
	if call.Fault != nil || call.Send.Layout != nil || call.Recv.Layout != nil ||
		!b.outlineOf(call, &o) || max(o.size, len(o.give)) > noteRoom ||
		kind.rooted() && uint(call.Root) >= uint(len(b.seats)) ||
		kind.reduces() && (call.Op == nil || call.Op.Size > noteRoom || !call.Op.Whole(o.size)) {
		return false
	}
	mirrored := b.mirrors != nil && b.seen == b.now && kind.mutual()
	if !b.open() {
		return false
	}
	terms := termsOf(kind, call.Root, call.Op)
	if mirrored {
		b.mirror(b.me).post(b, terms, &o)
	}
	shm.Publish(b.seats[b.me].read, b.now+oneCollective)
	b.found[b.me] = b.note(b.me)
	b.found[b.me].post(b, terms, &o)
	b.wake()
	for rank := o.from; rank < o.to; rank++ {
		if rank == b.me {
			continue
		}
		n := b.await(rank, mirrored, patient && b.spins)
		if n == nil || n.terms != terms || n.size != o.size {
			b.posted = true
			return false
		}
		b.found[rank] = n
	}
	if kind.mutual() {
		b.seen = b.now
	}
	o.finish(call, b.found[o.from:o.to], b.spare)
	c.nextTag()
	return true
}

func (n *note) post(b *board, terms uint64, o *outline) {
	shm.CopyShort(n.data[:], o.give)
	n.terms, n.size = terms, o.size
	shm.Publish(&n.stamp, b.now+1)
}

// await returns a rank's note, or nil if it is late.
func (b *board) await(rank int, mirrored, patient bool) *note {
	n, tries := b.note(rank), 1
	if patient {
		tries = quickTries
	}
	if mirrored {
		if m := b.mirror(rank); m.comes(b.now, tries) {
			return m
		}
		tries = 1
	}
	if n.comes(b.now, tries) {
		return n
	}
	return nil
}

func (n *note) comes(now stamp, tries int) bool {
	for ; tries > 0; tries-- {
		if n.pieces(now) < abandoned {
			return true
		}
	}
	return false
}

func (o *outline) finish(call *Call, found []*note, spare []byte) {
	switch length := len(o.take); {
	case len(found) == 0 || length == 0:
	case !call.Kind.reduces() || len(found) == 1:
		if len(found) > 1 {
			length = o.size
		}
		for i, n := range found {
			shm.CopyShort(o.take[i*length:], n.data[o.offset:][:length])
		}
	default:
		partial, last := found[0].data[o.offset:], len(found)-1
		for _, n := range found[1:last] {
			call.Op.Apply(spare[:length], partial, n.data[o.offset:])
			partial = spare
		}
		call.Op.Apply(o.take, partial, found[last].data[o.offset:])
	}
}
