package ob1

import (
	"encoding/binary"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/bml"
	"github.com/gomca/gomca/mca/errkey"
	"github.com/gomca/gomca/mca/pml"
)

// Only the receiver knows whether a message has been matched, so a sender asks it to cancel.
// If it still holds the message it says so, and then fetches none of its bytes, which
// completes the send as any other.
const (
	// kindCancel names, in its body, the offer of a message with that context and tag.
	kindCancel = 16 + iota
	// kindCancelled answers each kindCancel in turn. Its word is 1 if the message was dropped.
	kindCancelled
)

var _ pml.SendCanceller = (*module)(nil)

// CancelsSends only marks the module.
func (*module) CancelsSends() {}

// cancelSend does nothing for an eager message, which needs no match in order to complete.
func (m *module) cancelSend(r *pml.Request) {
	rank := r.Envelope.Peer
	ep := m.peer(rank).endpoint
	offer, found := ep.OfferOf(&r.Completion)
	if !found {
		return
	}
	if m.cancelling == nil {
		m.cancelling = map[int32][]*pml.Request{}
	}
	m.cancelling[rank] = append(m.cancelling[rank], r)
	ep.SendControl(kindCancel, wordOf(r.Envelope), binary.LittleEndian.AppendUint64(nil, offer))
}

// receiveCancel drops the message of an offer, unless something has matched it.
func (m *module) receiveCancel(from *bml.Endpoint, envelope pml.Envelope, offer uint64) error {
	msg := m.unexpected.withOffer(envelope, offer)
	var dropped uint64
	if msg != nil {
		dropped = 1
	}
	if from.Rank() != m.rank {
		from.SendControl(kindCancelled, dropped, nil)
	} else if err := m.receiveCancelled(envelope.Peer, dropped); err != nil {
		return err // a frame would come too late, since a fetch from this rank ends at once
	}
	if msg != nil {
		m.unexpected.remove(msg)
		m.matchHeld(&pml.Request{Op: pml.Recv}, msg)
	}
	return nil
}

func (m *module) receiveCancelled(rank int32, dropped uint64) error {
	asked := m.cancelling[rank]
	if len(asked) == 0 {
		return errkey.BadFrame.Errorf("%w: rank %d has answered a cancellation that was not asked for", mca.ErrProtocol, rank)
	}
	if dropped != 0 {
		asked[0].Status.Cancelled = true // any other request may have ended, and been reused
	}
	m.cancelling[rank] = asked[1:]
	if len(asked) == 1 {
		delete(m.cancelling, rank)
	}
	return nil
}

// withOffer returns the message that was sent with that offer, or nil.
func (q *unexpected) withOffer(envelope pml.Envelope, offer uint64) *message {
	oldest := q.find(envelope)
	if oldest == nil {
		return nil
	}
	for n := &oldest.inOrder; n != nil; n = q.inOrder.after(n) {
		if msg := n.value; msg.envelope == envelope && msg.kind != kindEager && bml.SameOffer(msg.offer, offer) {
			return msg
		}
	}
	return nil
}
