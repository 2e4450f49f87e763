package tagpml

import (
	"fmt"

	"github.com/gomca/gomca/mca/device"
	"github.com/gomca/gomca/mca/errkey"
	"github.com/gomca/gomca/mca/pml"
)

// receive begins a receive, a probe or a claim. The library gets it with the
// next batch.
func (m *module) receive(r *pml.Request) {
	o := m.queue.New(device.Recv, r.Envelope.Peer, m.bitsOf(r.Envelope))
	m.aim(o, r)
	switch r.Op {
	case pml.Recv:
		m.receiveInto(o, r)
	case pml.Probe, pml.TryProbe:
		o.Kind = device.Peek
	default:
		o.Kind = device.Claim
	}
	o.Submit()
}

// aim has o match what r asks for.
func (m *module) aim(o *op, r *pml.Request) {
	o.User.request, r.Message = r, uint64(o.ID)
	o.Ignore = m.ackBit
	if r.Envelope.Tag == pml.AnyTag {
		o.Ignore |= tagMask
	}
}

// receiveInto uses no more of the buffer than one message of the device can fill.
func (m *module) receiveInto(o *op, r *pml.Request) {
	o.UsePart(&r.Buffer, 0, min(r.Buffer.Size(), m.queue.MaxMessage()))
}

func statusOf(o *op) pml.Status {
	return pml.Status{Peer: o.Peer, Tag: int32(o.Bits & tagMask), Size: o.Size, Matched: true}
}

func (m *module) receiveClaimed(r *pml.Request) {
	o := m.queue.Get(r.Message)
	if o == nil || o.Kind != device.Claim || o.Outcome != device.Done {
		m.check(fmt.Errorf("message %d has not been claimed", r.Message))
		return
	}
	o.Kind, o.User = device.RecvClaimed, task{request: r}
	m.receiveInto(o, r)
	o.Submit()
}

func (m *module) receiveEnded(o *op) {
	r := o.User.request
	waits := r.Op == pml.Probe || r.Op == pml.Claim
	switch {
	case o.Outcome == device.NoMessage && waits && !o.User.cancelled:
		m.probes = append(m.probes, o)
		return
	case o.Outcome != device.Done:
		r.Status.Cancelled = waits || r.Op == pml.Recv
		m.complete(o)
		return
	case uint(o.Peer) >= uint(len(m.peers)):
		m.check(errkey.BadFrame.Errorf("a message claims to be from rank %d of %d", o.Peer, len(m.peers)))
		return
	case isLong(o) && !m.sizeLong(o):
		return
	}
	r.Status = statusOf(o)
	switch o.Kind {
	case device.Claim:
		o.User.request = nil // the record waits for RecvClaimed
		m.engine.Complete(&r.Completion)
		return
	case device.Recv, device.RecvClaimed:
		if isLong(o) {
			m.pull(o)
			return
		}
		o.Deliver(o.Size)
		m.answerSender(o)
	}
	m.complete(o)
}

func (m *module) answerSender(o *op) {
	p := &m.peers[o.Peer]
	p.talked = true
	if m.wantsAck(o) {
		m.tell(o.Peer, controlAck, o.Bits)
	}
	p.owed += costOf(o.Size)
	if p.owed >= m.creditBatch {
		m.tell(o.Peer, controlCredit, uint64(p.owed))
		p.owed = 0
	}
}

func (m *module) Cancel(r *pml.Request) {
	o := m.queue.Get(r.Message)
	if o == nil || o.User.request != r || o.User.cancelled {
		return
	}
	o.User.cancelled = true // a probe ends at its next miss
	if r.Op != pml.Recv {
		return
	}
	m.step(device.PostOnly) // so that few receives are left to search
	if o.User.request == r && o.Cancel() {
		r.Status.Cancelled = true
		m.complete(o)
	}
}
