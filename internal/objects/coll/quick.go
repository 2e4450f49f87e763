package coll

import (
	"github.com/gomca/gomca/internal/objects/reduce"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/shm"
)

// A quick collective is one on a board whose data fits in the notes, and that
// needs no schedule if the other ranks come soon. It posts the note that an
// exchange would, so ranks need not agree on which they use, and an exchange takes
// over at any fault or delay.

// Barrier is Run for that collective, by the shortest way.
func (c *Comm) Barrier() error { return c.combineAll(Barrier, nil, nil, nil) }

// Allreduce is Run for that collective, by the shortest way. Op is not nil.
func (c *Comm) Allreduce(send, recv []byte, op *reduce.Op) error {
	return c.combineAll(Allreduce, send, recv, op)
}

func (c *Comm) combineAll(kind Kind, send, recv []byte, op *reduce.Op) (err error) {
	if c == nil {
		return errNil
	}
	c.lock()
	b, own := c.quickBoard, signature{termsOf(kind, 0, op, len(send)), len(send)}
	terms := c.noteTerms(own.terms)
	if c.idleOnBoard() && len(send) == len(recv) && len(send) <= noteRoom && (op == nil || fitsNotes(op, len(send))) &&
		b.post(terms, send, len(send), true) && b.find(0, len(b.seats), terms, len(send), nil, true) {
		fold(recv, op, b.found, 0)
		c.record(own)
	} else {
		err = c.runPlanned(&Call{Kind: kind, Send: mca.Buffer{Bytes: send}, Recv: mca.Buffer{Bytes: recv}, Op: op})
	}
	c.engine.Unlock()
	return err
}

func fitsNotes(op *reduce.Op, size int) bool { return op.Size <= leastCell && op.Whole(size) }

func (c *Comm) idleOnBoard() bool {
	return c.quickBoard != nil && !c.active && !c.freed && c.engine.Err() == nil
}

// outline is a quick collective.
type outline struct {
	give, take []byte
	size       int      // for the note
	from, to   int      // the ranks whose notes make up take
	offset     int      // of this rank's part in each
	parts      []buffer // in place of take, in a v form
	digest     uint64
}

// quick reports whether it has run the call to its end. A patient one spins a while.
func (c *Comm) quick(call *Call, patient bool) (ended bool) {
	b, kind := c.quickBoard, call.Kind
	if kind.direct() || call.Fault != nil || call.Send.Layout != nil || call.Recv.Layout != nil ||
		kind.rooted() && uint(call.Root) >= uint(len(b.seats)) {
		return false
	}
	if kind == Scatterv {
		return c.quickScatterv(call, patient)
	}
	var o outline
	if c.outline(call, &o) && max(o.size, len(o.give)) <= noteRoom &&
		(!kind.reduces() || call.Op != nil && fitsNotes(call.Op, o.size) && fitsNotes(call.Op, len(o.take))) {
		own := c.signatureOf(call)
		terms := c.noteTerms(own.terms) ^ o.digest
		if ended = b.post(terms, o.give, o.size, kind.mutual()) && b.find(o.from, o.to, terms, o.size, o.parts, patient); ended {
			o.finish(call, b)
			c.record(own)
		}
	}
	if o.parts != nil {
		c.schedule.reset()
	}
	return ended
}

// outline returns false unless the call is well formed.
func (c *Comm) outline(call *Call, o *outline) bool {
	kind, me, n, send, recv := call.Kind, c.all.me, c.all.size(), call.Send.Bytes, call.Recv.Bytes
	atRoot := call.Root == me
	if call.InPlace {
		if kind != Allreduce && kind != Scan && (kind != Reduce || !atRoot) {
			return false
		}
		send = recv
	}
	o.give, o.take, o.size, o.to = send, recv, len(send), n
	switch kind {
	case Barrier:
		o.give, o.take, o.size = nil, nil, 0
		return true
	case Bcast:
		if o.give, o.size, o.from, o.to = nil, len(recv), call.Root, call.Root+1; atRoot {
			o.give, o.to = recv, o.from
		}
		return true
	case Scatter:
		if o.size, o.from, o.to, o.offset = len(recv), call.Root, call.Root+1, me*len(recv); !atRoot {
			o.give = nil
		}
		return n*len(recv) <= noteRoom && (!atRoot || len(send) == n*len(recv))
	case Alltoall:
		o.size = len(send) / n
		o.offset = me * o.size
		return len(send) == len(recv) && len(send)%(n*max(call.Sends.Unit, 1)) == 0
	case ReduceScatterBlock:
		o.offset = me * len(recv)
		return len(send) == n*len(recv)
	case ReduceScatter:
		var shares blocks
		if c.schedule.counted(&shares, &call.Recvs, send, n) != nil {
			return false
		}
		o.offset, o.digest = shares.start(me), shares.digest()
		return len(shares.span(me, me+1)) == len(recv)
	case Gather, Gatherv, Reduce:
		if !atRoot {
			o.take, o.to = nil, 0
			return true
		}
	case Scan:
		o.to = me + 1
	case Exscan:
		if o.to = me; me == 0 {
			o.take = nil
			return true
		}
	}
	switch {
	case kind.reduces():
		return len(recv) == len(send)
	case kind == Gather || kind == Allgather:
		return len(recv) == n*len(send)
	}
	var err error
	o.parts, err = c.schedule.listed("recv", &call.Recvs, recv, n)
	return err == nil && o.parts[me].size() == len(send) && (&blocks{parts: o.parts}).longest(n) <= noteRoom
}

func (o *outline) finish(call *Call, b *board) {
	found, length := b.found[o.from:o.to], o.size
	switch {
	case o.parts != nil:
		for rank, part := range o.parts {
			if length := part.size(); length > 0 {
				part.write(found[rank][:length], 0)
			}
		}
	case call.Kind.reduces():
		fold(o.take, call.Op, found, o.offset)
	default:
		for i, data := range found {
			shm.CopyShort(o.take[i*length:], data[o.offset:][:length])
		}
	}
	if kind := call.Kind; length > noteHead && (kind.converges() || kind == Scatter || len(b.seats) == 2 && (kind == Bcast || kind == Exscan)) {
		o.spoil(b)
	}
}

// spoil gives back data that no other rank reads, its writer included.
func (o *outline) spoil(b *board) {
	for rank := o.from; rank < o.to; rank++ {
		if length := o.size; rank != b.me {
			if o.parts != nil {
				length = o.parts[rank].size()
			}
			shm.Spoil(b.found[rank][o.offset:][:length])
		}
	}
}
