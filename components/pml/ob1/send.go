package ob1

import (
	"encoding/binary"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/bml"
	"github.com/gomca/gomca/mca/pml"
)

func wordOf(e pml.Envelope) uint64 { return uint64(e.Context)<<32 | uint64(uint32(e.Tag)) }

func (m *module) peer(rank int32) *peer {
	p := &m.peers[rank]
	if p.endpoint == nil {
		p.endpoint = m.net.Endpoint(int(rank))
	}
	return p
}

func (p *peer) takesEagerly(size int) bool {
	return size <= p.endpoint.EagerLimit() && size+messageCost <= p.credit
}

func (m *module) TrySend(to pml.Envelope, data []byte) bool {
	p := &m.peers[to.Peer]
	if p.endpoint == nil || !p.takesEagerly(len(data)) || !p.endpoint.TrySend(kindEager, wordOf(to), data) {
		return false
	}
	p.credit -= len(data) + messageCost
	return true
}

func (m *module) TrySendDirect(to pml.Envelope, data []byte) bool {
	p := &m.peers[to.Peer]
	if p.endpoint == nil || !p.takesEagerly(len(data)) || !p.endpoint.SendDirect(kindEager, wordOf(to), data) {
		return false
	}
	p.credit -= len(data) + messageCost
	return true
}

func (m *module) send(r *pml.Request) {
	p, size, word := m.peer(r.Envelope.Peer), r.Buffer.Size(), wordOf(r.Envelope)
	ep := p.endpoint
	if !p.takesEagerly(size) {
		m.settled += int64(size)
		announce(ep, r, word)
		return
	}
	p.credit -= size + messageCost
	if r.Op == pml.SendSync {
		ep.SendControl(kindReceipt, ep.Offer(&mca.Buffer{}, &r.Completion), nil)
		ep.Send(kindEagerSync, word, &r.Buffer, &m.unheeded)
		return
	}
	ep.Send(kindEager, word, &r.Buffer, &r.Completion)
}

// announce offers a message, for its receiver to fetch.
func announce(ep *bml.Endpoint, r *pml.Request, word uint64) {
	var body [24]byte
	offer, source := ep.Offer(&r.Buffer, &r.Completion), ep.Source(&r.Buffer)
	binary.LittleEndian.PutUint64(body[:], offer)
	binary.LittleEndian.PutUint64(body[8:], uint64(r.Buffer.Size()))
	if source != 0 {
		binary.LittleEndian.PutUint64(body[16:], source)
		ep.SendControl(kindOffer, word, body[:])
		return
	}
	ep.SendControl(kindOffer, word, body[:16])
	ep.SendAhead(offer)
}
