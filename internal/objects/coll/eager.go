package coll

import (
	"encoding/binary"

	"github.com/gomca/gomca/internal/objects/reduce"
	"github.com/gomca/gomca/mca/shm"
)

// eager is how every collective in a segment begins: a rank posts its descriptor, with its
// data if that is short, collects the descriptors that it needs, and delivers their data.
// For short data that is the whole collective. An exchange then moves any long data.
//
// Nothing in this file waits, allocates or fails, and each stage can be tried again.
type eager struct {
	kind  Kind
	long  bool // some data is not in the descriptors
	reads bool // the rank may yet read pieces
	terms uint64
	size  int // for the descriptor
	op    *reduce.Op

	give, take     []byte
	parts          []buffer // in place of take, in a v form
	from, to       int      // the ranks whose descriptors make up take
	next           int      // the first of them that has not been collected
	offset, length int      // of this rank's part in each
}

// describe fills in the roles of a collective. Size is as in schedule, but in a
// Gatherv or an Allgatherv is that of send. The buffers count only if they are short.
func (e *eager) describe(b *segment, kind Kind, root, size int, send, recv []byte) {
	me, ranks, total := b.me, len(b.members), size
	e.amongAll(kind, ranks, size, send, recv)
	switch kind {
	case Bcast, Scatter, Scatterv:
		e.from, e.next, e.to = root, root, root+1
		if kind == Scatter {
			e.offset, total = me*size, ranks*size
		}
		if me != root {
			e.give, e.reads = nil, kind == Scatterv // only the root's descriptor tells
		} else if kind == Bcast {
			e.give, e.take, e.to = recv, nil, root
		}
	case Gather, Gatherv, Reduce:
		if me != root {
			e.take, e.to = nil, 0
		}
	case Alltoall:
		e.offset, total = me*size, ranks*size
	case ReduceScatterBlock:
		e.offset = me * len(recv)
	case Scan:
		e.to = me + 1
	case Exscan:
		e.to = me
	}
	if total > eagerLimit {
		e.long, e.give, e.take = true, nil, nil
	}
}

// amongAll is describe for a rank that gives all of send, and reads every rank.
func (e *eager) amongAll(kind Kind, ranks, size int, send, recv []byte) {
	e.kind, e.size, e.length, e.give, e.take, e.to = kind, size, size, send, recv, ranks
}

// intoParts completes describe for a Gatherv's root, or an Allgatherv.
func (e *eager) intoParts(parts []buffer) {
	e.parts = parts
	for _, part := range parts {
		e.long = e.long || part.size() > eagerLimit
	}
}

// inShares completes describe for a ReduceScatter.
func (e *eager) inShares(shares *blocks, me int) {
	e.offset = shares.start(me)
	e.terms ^= shares.digest()
}

// Only the root of a Scatterv knows all the lengths, so its descriptor begins with a table
// of where each rank's block ends. The blocks follow, if all of them fit.
const entrySize = 8

func (b *segment) takesTable() bool { return len(b.members)*entrySize <= eagerLimit }

// tabulate completes describe for a Scatterv's root.
func (e *eager) tabulate(b *segment, parts []buffer) {
	table := len(parts) * entrySize
	total := table
	for rank, part := range parts {
		total += part.size()
		binary.NativeEndian.PutUint64(b.spare[rank*entrySize:], uint64(total))
	}
	if total > eagerLimit {
		e.long, e.give = true, b.spare[:table]
		return
	}
	e.give = b.spare[:total]
	rest := e.give[table:]
	for _, part := range parts {
		part.read(rest[:part.size()], 0)
		rest = rest[part.size():]
	}
}

// lookUp finds this rank's block in the root's table.
func (b *segment) lookUp(table []byte) (offset, length, total int) {
	end := func(rank int) int { return int(binary.NativeEndian.Uint64(table[rank*entrySize:])) }
	offset = len(b.members) * entrySize
	if b.me > 0 {
		offset = end(b.me - 1)
	}
	return offset, end(b.me) - offset, end(len(b.members) - 1)
}

// prepare opens the next collective and fills this rank's descriptor, unless the descriptors have
// run out. Publishing that, or a first piece, posts it.
func (b *segment) prepare(e *eager) bool {
	b.replying = len(b.members) == 2 && b.seen == b.now && !e.long && e.kind.mutual()
	if !b.open() {
		return false
	}
	b.posted = true
	if b.replying {
		page := b.replySlotOf(b.me)
		b.replySlots.fill(page, e, 0)
		shm.Publish(&b.replySlots.descriptors[page].stamp, b.now)
	}
	if !e.reads {
		b.readsNoMore()
	}
	b.found[b.me] = b.members[b.me].fill(pageOf(b.now), e, b.written)
	return true
}

// fill returns the descriptor's copy of the data. It comes to the descriptor's own line last,
// since a reader may be watching that.
func (p *descriptorRing) fill(page int, e *eager, first uint32) []byte {
	n := &p.descriptors[page]
	room, long := n.head[:], len(e.give) > inlineLimit
	if long {
		room = p.bodies[page*eagerLimit:][:eagerLimit]
	}
	shm.CopyShort(room, e.give)
	n.terms, n.size, n.first, n.long = e.terms, e.size, first, long
	return room
}

// arrival is the state of the descriptors that a rank needs.
type arrival uint8

const (
	arrived arrival = iota
	late            // that of eager.next is
	differs         // that of eager.next does
)

// collect checks the descriptors, and looks that many more times for one that is late.
func (b *segment) collect(e *eager, tries int) arrival {
	for now := b.now; e.next < e.to; e.next++ {
		if e.next == b.me {
			continue
		}
		p, page := b.sourceOf(e.next)
		n := &p.descriptors[page]
		for ; n.pieces(now) > abandoned; tries-- {
			if tries > 0 {
				continue
			}
			if !b.replying {
				return late
			}
			b.replying = false // the other rank may have had no reply slot free
			p, page = b.sourceOf(e.next)
			n = &p.descriptors[page]
		}
		if n.terms != e.terms || n.size != b.sizeOf(e, e.next) {
			return differs
		}
		b.found[e.next] = p.data(page)
	}
	if e.kind == Scatterv {
		offset, length, total := b.lookUp(b.found[e.from])
		if length != e.length {
			return differs
		}
		e.offset, e.long = offset, total > eagerLimit
	}
	return arrived
}

// sourceOf returns where to look for a rank's descriptor.
func (b *segment) sourceOf(rank int) (p *descriptorRing, page int) {
	if b.replying {
		return &b.replySlots, b.replySlotOf(rank)
	}
	return &b.members[rank].descriptorRing, pageOf(b.now)
}

// sizeOf is the size that a rank's descriptor must have.
func (b *segment) sizeOf(e *eager, rank int) int {
	if e.parts != nil {
		return b.partSizes[rank]
	}
	return e.size
}

// measureParts comes before collect, which as part of a direct call cannot ask a layout.
func (b *segment) measureParts(e *eager) {
	b.partSizes = b.partSizes[:0]
	for _, part := range e.parts {
		b.partSizes = append(b.partSizes, part.size())
	}
}

// deliverParts follows deliver, in a call that may have parts.
func (b *segment) deliverParts(e *eager) {
	if e.parts == nil {
		return
	}
	for rank, part := range e.parts {
		if length := part.size(); length > 0 && length <= eagerLimit {
			part.write(b.found[e.from+rank][:length], 0)
		}
	}
	b.spoil(e)
}

// deliver follows collect.
func (b *segment) deliver(e *eager) {
	if e.kind.mutual() {
		b.seen = b.now
	}
	found := b.found[e.from:e.to]
	switch {
	case e.parts != nil || e.long || len(e.take) == 0 || len(found) == 0:
		return
	case e.kind.reduces():
		partial := found[0][e.offset:]
		if len(found) == 1 {
			copy(e.take, partial)
		}
		for _, data := range found[1:] {
			e.op.Apply(e.take, partial, data[e.offset:])
			partial = e.take
		}
	default:
		for i, data := range found {
			shm.CopyShort(e.take[i*e.length:], data[e.offset:][:e.length])
		}
	}
	if e.length > inlineLimit {
		b.spoil(e)
	}
}

// readsAlone reports that no other rank reads the same data, its writer included.
func (e *eager) readsAlone(ranks int) bool {
	kind := e.kind
	return kind.converges() || kind == Scatter || kind == Scatterv || ranks == 2 && (kind == Bcast || kind == Exscan)
}

// spoil gives the data's cache lines back to its writers, if nobody else reads them.
func (b *segment) spoil(e *eager) {
	if e.length <= inlineLimit || !e.readsAlone(len(b.members)) {
		return
	}
	for rank := e.from; rank < e.to; rank++ {
		length := e.length
		if e.parts != nil {
			length = b.partSizes[rank]
		}
		if rank != b.me && length <= eagerLimit {
			shm.Spoil(b.found[rank][e.offset:][:length])
		}
	}
}

// end follows the last of a collective's reading.
func (b *segment) end(e *eager) {
	b.posted = false
	if e.kind == Scatterv && e.reads {
		b.readsNoMore()
		b.wake()
	}
}
