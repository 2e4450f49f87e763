package core

import (
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/pml"
)

// A partitioned transfer is made of ordinary messages, so every pml serves it. They use the
// communicator's management context, with tags above those of its creations.
//
// The nth send that a rank prepares for a peer and a tag matches that peer's nth receive. At its
// first start the send announces itself, and names a channel: a tag for the rest of its messages.
//
// Each message on the channel is a run of whole partitions, and goes straight into place. It
// begins at the cursor, which is where the last one ended, or 0 after a start. An empty message
// says that the next holds a new cursor. One run is on its way at a time, and the partitions
// that become ready meanwhile join into longer ones.

const (
	announcementTag = 1 << 30
	// channels is how many tags follow announcementTag.
	channels = pml.MaxTag - announcementTag
	// maxPartitions bounds the byte that each side keeps for each partition.
	maxPartitions = 1 << 28
)

// The states of one of the sender's partitions.
const (
	unready byte = iota
	ready        // and not yet sent
	moved        // sent, or on the receiver's side received
)

// Partitioned is a persistent send or receive whose buffer moves in parts, as they become
// ready. A nil one is safe to use, and gives errors. Its fields need the engine's lock.
type Partitioned struct {
	comm     *Comm
	sends    bool
	buffer   mca.Buffer
	unit     int
	parts    int          // this side's partitions
	envelope pml.Envelope // as the program gave it
	ordinal  int          // among this side's transfers with that envelope
	freed    bool

	// The sender's terms, which a receive knows once it has a channel.
	channel pml.Envelope
	size    int
	states  []byte

	began   time.Time  // for a long send
	last    Request    // of the latest start
	whole   *operation // the same, until it ends
	run     operation  // the message that is on its way, if posted
	posted  bool
	window  window // the run's layout, if the buffer has one
	cursor  int    // a partition of the sender's
	left    int    // partitions that have not moved
	waiting int    // partitions that are ready
	lowest  int    // none of those is below this one
	seeking bool   // the run is a new cursor, which arrives in seekTo
	seekTo  [8]byte

	due     bool
	nextDue *Partitioned
}

// PreparePartitioned prepares a pml.Send or a pml.Recv of a buffer that has that many equal parts.
func (c *Comm) PreparePartitioned(kind pml.Op, buf mca.Buffer, unit, parts, rank, tag int) (*Partitioned, error) {
	if c == nil {
		return nil, errNilComm
	}
	size := buf.Size()
	if parts < 0 || parts > maxPartitions || size > 0 && (parts == 0 || size/unit%parts != 0) {
		return nil, fmt.Errorf("%w: a buffer of %d cannot have %d equal partitions; the most is %d", ErrArg, size/unit, parts, maxPartitions)
	}
	c.engine.Lock()
	defer c.engine.Unlock()
	envelope, err := c.envelope(pml.Send, rank, tag) // as for a send, there are no wildcards
	if err != nil {
		return nil, err
	}
	p := &Partitioned{comm: c, sends: kind.Sends(), buffer: buf, unit: unit, parts: parts, envelope: envelope}
	p.run = operation{process: c.process, comm: c, unit: 1}
	if p.sends {
		p.size, p.states = size, make([]byte, parts)
	}
	p.ordinal = c.pairWith(envelope.Peer).count(p)
	c.operations++ // it may be started after the communicator has been freed
	c.process.partitions.open(p)
	return p, nil
}

// Persistent returns the transfer as any other that can be started.
func (p *Partitioned) Persistent() *Persistent { return &Persistent{partitioned: p} }

// Partitioned undoes [Partitioned.Persistent], and is nil for any other operation.
func (p *Persistent) Partitioned() *Partitioned {
	if p == nil {
		return nil
	}
	return p.partitioned
}

// Start begins the transfer again. No partition is ready, and none has arrived.
func (p *Partitioned) Start() Request {
	if p == nil {
		return Failed(errNoPersistent)
	}
	c := p.comm
	c.engine.Lock()
	defer c.engine.Unlock()
	if r, ok := p.StartDirect(); ok {
		return r
	}
	switch {
	case p.freed:
		return Failed(errNoPersistent)
	case p.active():
		return Failed(errStarted)
	case c.engine.Err() != nil:
		return Failed(c.process.Err())
	}
	p.begin(c.newOperation())
	c.process.loosen()
	if p.sends && p.size > worthSending {
		p.began = time.Now()
	}
	switch {
	case p.envelope.Peer == ProcNull || c.halted != nil:
		p.end(c.halted)
	case p.channel.Tag != 0:
		p.advance()
	default:
		c.pairWith(p.envelope.Peer).introduce(p)
	}
	return p.last
}

// begin makes op the request of a new start.
func (p *Partitioned) begin(op *operation) {
	op.Op = pml.RecvClaimed // which nothing can cancel
	if p.sends {
		op.Op = pml.Send
	}
	op.Envelope = p.envelope
	op.Buffer.Bytes = p.buffer.Bytes
	op.Buffer.Layout = p.buffer.Layout
	op.unit = p.unit
	p.whole = op
	p.last = op.handle()
	clear(p.states)
	p.cursor, p.left, p.waiting, p.lowest = 0, len(p.states), 0, len(p.states)
}

// active reports whether a start has yet to be waited for.
func (p *Partitioned) active() bool {
	return p.last.op != nil && p.last.op.generation == p.last.generation
}

// Free makes later starts fail. One that has begun goes on.
func (p *Partitioned) Free() error {
	if p == nil {
		return errNoPersistent
	}
	p.comm.engine.Lock()
	defer p.comm.engine.Unlock()
	if p.freed {
		return errNoPersistent
	}
	p.freed = true
	p.comm.operations--
	if p.whole == nil {
		p.comm.process.partitions.close(p)
	}
	return nil
}

// advance takes note of a run that has ended, and begins the next.
func (p *Partitioned) advance() {
	switch {
	case p.whole == nil || p.channel.Tag == 0 || p.posted && !p.run.Completion.Done():
	case p.posted && p.run.Completion.Err != nil && !p.run.outranWithdrawal():
		p.posted = false
		p.end(p.run.Completion.Err)
	case p.comm.halted != nil:
		p.posted = false
		p.end(p.comm.halted)
	case p.sends:
		p.advanceSend()
	default:
		p.advanceReceive()
	}
}

// end completes the request.
func (p *Partitioned) end(err error) {
	op := p.detach(err)
	if w, withdrawn := errors.AsType[*withdrawal](err); withdrawn {
		w.Item = op.item() // in the program's terms
	}
	if p.freed {
		op.process.partitions.close(p)
	}
	op.process.Engine.Abandon(&op.Completion, err)
}

// detach gives the request its status, and returns it for the caller to complete.
func (p *Partitioned) detach(err error) *operation {
	op := p.whole
	if err == nil && !p.sends && p.envelope.Peer != ProcNull {
		op.Status = pml.Status{Peer: p.envelope.Peer, Tag: p.envelope.Tag, Size: p.size, Matched: true}
	}
	p.whole = nil
	op.half = nil
	return op
}

// offsetOf is where one of the sender's partitions begins.
func (p *Partitioned) offsetOf(part int) int {
	if part == 0 {
		return 0
	}
	return part * (p.size / len(p.states))
}

// span returns a part of the buffer, as far as that reaches.
func (p *Partitioned) span(from, to int) mca.Buffer {
	size := p.buffer.Size()
	from, to = min(from, size), min(to, size)
	if p.buffer.Layout == nil {
		return mca.Buffer{Bytes: p.buffer.Bytes[from:to]}
	}
	p.window = window{p.buffer.Layout, from, to - from}
	return mca.Buffer{Bytes: p.buffer.Bytes, Layout: &p.window}
}

// post begins a run.
func (p *Partitioned) post(kind pml.Op, buf mca.Buffer) {
	p.run.Request = pml.Request{Op: kind, Envelope: p.channel, Buffer: buf}
	p.run.Completion.Then = p
	p.posted, p.whole.half = true, &p.run
	p.comm.pml.Post(&p.run.Request)
}

// Completed is told of the end of a run.
func (p *Partitioned) Completed() { p.comm.process.partitions.add(p) }

// sendWords sends a message of the library's own, whose end nobody awaits. If it fails, so will the data.
func (c *Comm) sendWords(to pml.Envelope, words ...int) {
	var body []byte
	for _, word := range words {
		body = binary.LittleEndian.AppendUint64(body, uint64(word))
	}
	if !c.pml.TrySend(to, body) {
		c.pml.Post(&pml.Request{Op: pml.Send, Envelope: to, Buffer: mca.Buffer{Bytes: body}})
	}
}

// window is a part of a layout.
type window struct {
	whole        mca.Layout
	offset, size int
}

func (w *window) Size() int                             { return w.size }
func (w *window) Pack(dst, memory []byte, offset int)   { w.whole.Pack(dst, memory, w.offset+offset) }
func (w *window) Unpack(memory, src []byte, offset int) { w.whole.Unpack(memory, src, w.offset+offset) }
