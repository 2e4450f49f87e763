package ob1

import (
	"encoding/binary"
	"math"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/bml"
	"github.com/gomca/gomca/mca/errkey"
	"github.com/gomca/gomca/mca/pml"
)

// arrival is what a sender has said of a message.
type arrival struct {
	envelope pml.Envelope
	kind     uint8
	size     int
	offer    uint64
	source   uint64 // the address of an offer's buffer, or 0
}

func envelopeOf(from int32, word uint64) pml.Envelope {
	return pml.Envelope{Context: uint32(word >> 32), Peer: from, Tag: int32(word & pml.MaxTag)}
}

// Receive takes a frame from the net.
func (m *module) Receive(from *bml.Endpoint, kind uint8, word uint64, body []byte) error {
	rank := int32(from.Rank())
	if place, ok := m.PlaceDirect(rank, kind, word, len(body)); ok {
		from.Store(&mca.Buffer{Bytes: place}, body, 0)
		return nil
	}
	envelope := envelopeOf(rank, word)
	a := arrival{envelope: envelope, kind: kind, size: len(body)}
	switch {
	case kind == kindEager:
	case kind == kindOffer && (len(body) == 16 || len(body) == 24) && binary.LittleEndian.Uint64(body[8:]) <= math.MaxInt64:
		a.offer, a.size = binary.LittleEndian.Uint64(body), int(binary.LittleEndian.Uint64(body[8:]))
		if len(body) == 24 {
			a.source = binary.LittleEndian.Uint64(body[16:])
		}
		body = nil
	case kind == kindEagerSync:
		a.offer = m.peers[envelope.Peer].receipt
	case kind == kindReceipt:
		m.peers[envelope.Peer].receipt = word
		return nil
	case kind == kindCancel && len(body) == 8:
		return m.receiveCancel(from, envelope, binary.LittleEndian.Uint64(body))
	case kind == kindCancelled:
		return m.receiveCancelled(rank, word)
	case kind == kindNotice && m.takeNotice != nil:
		m.takeNotice(rank, body)
		return nil
	default:
		return errkey.BadFrame.Errorf("%w: pml/ob1 has no frame of kind %d and %d bytes", mca.ErrProtocol, kind, len(body))
	}
	m.arrive(m.posted.take(envelope), &a, body)
	return nil
}

// arrive gives a message to the request that it has matched, or holds it.
func (m *module) arrive(r *pml.Request, a *arrival, body []byte) {
	if r != nil && r.Op == pml.Recv {
		m.deliver(r, a, body)
		return
	}
	msg := m.unexpected.hold(a, body)
	if r != nil {
		m.matchHeld(r, msg)
		return
	}
	m.unexpected.add(msg)
	if len(m.probes) > 0 {
		m.answerProbes(a)
	}
}

func (a *arrival) status() pml.Status {
	return pml.Status{Peer: a.envelope.Peer, Tag: a.envelope.Tag, Size: a.size, Matched: true}
}

// deliver gives a receive the message that it has matched.
func (m *module) deliver(r *pml.Request, a *arrival, data []byte) {
	r.Status = a.status()
	fits := min(a.size, r.Buffer.Size())
	if a.kind == kindOffer {
		m.peer(a.envelope.Peer).endpoint.FetchFrom(a.source, a.offer, fits, &r.Buffer, &r.Completion)
		return
	}
	r.Buffer.Write(data[:fits], 0)
	if a.kind == kindEagerSync {
		m.peer(a.envelope.Peer).endpoint.Fetch(a.offer, 0, &mca.Buffer{}, &m.unheeded)
	}
	if m.peers[a.envelope.Peer].owe(a.size) {
		m.giveCredit(a.envelope.Peer)
	}
	m.engine.Complete(&r.Completion)
}

// owe counts an eager message that has been passed on, and reports whether it
// is time to give credit back.
func (p *peer) owe(size int) bool {
	p.owed += size + messageCost
	return p.owed >= creditBatch
}

func (m *module) giveCredit(rank int32) {
	p := m.peer(rank)
	p.endpoint.SendControl(kindCredit, uint64(p.owed), nil)
	p.owed = 0
}

// matchHeld gives a receive, or a claim, a message that is in no queue.
func (m *module) matchHeld(r *pml.Request, msg *message) {
	if r.Op == pml.Claim || r.Op == pml.TryClaim {
		id, place := m.claimed.Add()
		*place, r.Message, r.Status = msg, id, msg.status()
		m.engine.Complete(&r.Completion)
		return
	}
	m.deliver(r, &msg.arrival, msg.data)
	m.unexpected.release(msg)
}
