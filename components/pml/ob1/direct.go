package ob1

import (
	"math"

	"github.com/gomca/gomca/mca/pml"
	"github.com/gomca/gomca/mca/ring"
	"github.com/gomca/gomca/mca/shm"
)

// The commonest case, an eager message for contiguous bytes that have room for it,
// is received here, in forms that a direct call can use.

var (
	_ pml.Direct  = (*module)(nil)
	_ ring.Placer = (*module)(nil)
)

// PlaceDirect matches an eager message, holds it, or takes back credit.
func (m *module) PlaceDirect(from int32, kind uint8, word uint64, length int) (place []byte, ok bool) {
	if kind == kindCredit && word <= math.MaxInt32 && length == 0 {
		m.peers[from].credit += int(word)
		m.settled += int64(word)
		return nil, true
	}
	if kind != kindEager {
		return nil, false
	}
	envelope := envelopeOf(from, word)
	found := match{request: m.posted.next(envelope)}
	if found.request == nil {
		var sure bool
		found, sure = m.posted.find(envelope)
		if !sure || len(m.posted.known) > 0 {
			return nil, false
		}
		if found.request == nil {
			return m.holdDirect(envelope, length)
		}
	}
	r := found.request
	if r.Op != pml.Recv || r.Buffer.Layout != nil || r.Completion.Then != nil || !m.accept(r, envelope, length) {
		return nil, false
	}
	m.posted.drop(found)
	return r.Buffer.Bytes[:length], true
}

// accept completes a receive, whose data the caller goes on to copy. It refuses a
// message that does not fit, or whose credit is due and finds no room.
func (m *module) accept(r *pml.Request, message pml.Envelope, size int) bool {
	p := &m.peers[message.Peer]
	owed := p.owed + size + messageCost
	if size > len(r.Buffer.Bytes) {
		return false
	}
	if owed >= creditBatch {
		if p.endpoint == nil || !p.endpoint.SendDirect(kindCredit, uint64(owed), nil) {
			return false
		}
		owed = 0
	}
	p.owed = owed
	r.Status.Peer, r.Status.Tag, r.Status.Size, r.Status.Matched = message.Peer, message.Tag, size, true
	r.Completion.CompleteDirect()
	return true
}

func (m *module) holdDirect(envelope pml.Envelope, size int) (place []byte, ok bool) {
	if len(m.probes) > 0 {
		return nil, false
	}
	msg := m.unexpected.reuse(size)
	if msg == nil {
		return nil, false
	}
	msg.arrival = arrival{envelope: envelope, kind: kindEager, size: size}
	m.unexpected.add(msg)
	return msg.data, true
}

func (m *module) PostDirect(r *pml.Request) bool {
	if m.anyFailed && r.Envelope.Peer != pml.AnySource && m.peers[r.Envelope.Peer].err != nil {
		return false
	}
	if m.unexpected.inOrder.first == nil && r.Op == pml.Recv {
		return m.posted.tryAdd(r)
	}
	msg, sure := m.unexpected.search(r.Envelope)
	switch {
	case !sure:
		return false
	case r.Op == pml.TryProbe:
		if msg != nil {
			r.Status = msg.status()
		}
		r.Completion.CompleteDirect()
		return true
	case msg == nil:
		return m.posted.tryAdd(r)
	case msg.kind != kindEager || !m.accept(r, msg.envelope, msg.size):
		return false
	}
	shm.CopyShort(r.Buffer.Bytes, msg.data)
	m.unexpected.remove(msg)
	m.unexpected.release(msg)
	return true
}

func (m *module) WithdrawDirect(r *pml.Request) { m.posted.dropNewest(r) }
