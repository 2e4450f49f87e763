package ob1

import (
	"encoding/binary"
	"math"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/bml"
	"github.com/gomca/gomca/mca/errkey"
	"github.com/gomca/gomca/mca/pml"
	"github.com/gomca/gomca/mca/shm"
)

// arrival is what a sender has said of a message.
type arrival struct {
	envelope pml.Envelope
	kind     uint8
	size     int
	offer    uint64
}

// Receive takes a frame from the net.
func (m *module) Receive(from *bml.Endpoint, kind uint8, word uint64, body []byte) error {
	envelope := pml.Envelope{Context: uint32(word >> 32), Peer: int32(from.Rank()), Tag: int32(word & pml.MaxTag)}
	if kind != kindEager {
		return m.receiveOther(envelope, kind, word, body)
	}
	r := m.posted.next(envelope)
	if r == nil {
		r = m.posted.take(envelope)
	}
	if r == nil || r.Op != pml.Recv || r.Buffer.Layout != nil || len(body) > len(r.Buffer.Bytes) {
		m.arrive(r, &arrival{envelope: envelope, kind: kind, size: len(body)}, body)
		return nil
	}
	// What deliver does, for the commonest case and without its calls.
	r.Status.Peer, r.Status.Tag, r.Status.Size, r.Status.Matched = envelope.Peer, envelope.Tag, len(body), true
	if len(body) < minStored {
		shm.CopyShort(r.Buffer.Bytes, body)
	} else {
		from.Store(&r.Buffer, body, 0)
	}
	if m.peers[envelope.Peer].owe(len(body)) {
		m.giveCredit(envelope.Peer)
	}
	m.engine.Complete(&r.Completion)
	return nil
}

// minStored is the size from which it pays to let the link copy a body.
const minStored = 256

func (m *module) receiveOther(envelope pml.Envelope, kind uint8, word uint64, body []byte) error {
	a := arrival{envelope: envelope, kind: kind, size: len(body)}
	switch {
	case kind == kindOffer && len(body) == 16 && binary.LittleEndian.Uint64(body[8:]) <= math.MaxInt64:
		a.offer, a.size = binary.LittleEndian.Uint64(body), int(binary.LittleEndian.Uint64(body[8:]))
		body = nil
	case kind == kindEagerSync:
		a.offer = m.peers[envelope.Peer].receipt
	case kind == kindReceipt:
		m.peers[envelope.Peer].receipt = word
		return nil
	case kind == kindCredit && word <= math.MaxInt32:
		m.peers[envelope.Peer].credit += int(word)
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
		m.peer(a.envelope.Peer).endpoint.Fetch(a.offer, fits, &r.Buffer, &r.Completion)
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
