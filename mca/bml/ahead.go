package bml

// The first piece of an offer can follow its announcement at once, so that both
// sides copy while the pull is on its way. A receiver that has not fetched the offer
// by then drops the piece, and its pull asks for it again. So nothing is ever held.
//
// Only a lone offer is sent ahead. It is then the last that the receiver has
// fetched, if that has fetched it at all.

// minAhead is about what can be copied while a pull travels.
const minAhead = 16 << 10

type aheadState struct {
	offers int // made to the peer, and not yet pulled

	lastFetch  uint64 // our newest transfer from the peer
	dropped    uint64 // the offer whose piece has come too early,
	hasDropped bool   // if any has
}

// SendAhead may start on an offer whose announcement has just been sent.
func (ep *Endpoint) SendAhead(offer uint64) {
	t := ep.transfer(offer, offered)
	if t == nil || t.length < minNear || ep.ahead.offers != 1 || ep.hasBacklog() || !ep.near() {
		return
	}
	if t.buffer.Layout == nil && (ep.link.CanLend(t.buffer.Bytes) || ep.expectsSingleCopy(t.length)) {
		return
	}
	length := min(max(ep.link.Fragment(t.length), minAhead), minNear)
	if ep.writePiece(kindAhead, offer, &t.buffer, 0, length) {
		t.framed = length
	}
}

// noteFetch records a fetch, and reports whether the offer's piece has been dropped.
func (a *aheadState) noteFetch(t *transfer) (dropped bool) {
	a.lastFetch = t.id
	dropped = a.hasDropped && a.dropped == t.theirID
	if dropped {
		a.hasDropped = false
	}
	return dropped
}

func (ep *Endpoint) receiveAhead(offer uint64, body []byte) error {
	t := ep.transfer(ep.ahead.lastFetch, fetching)
	switch {
	case t == nil || t.theirID != offer:
		ep.ahead.dropped, ep.ahead.hasDropped = offer, true
	case !t.keepsAhead:
	case t.missing() < t.length || len(body) > t.length:
		return badTransfer(kindAhead, offer, body)
	default:
		ep.Store(&t.buffer, body, 0)
		t.received(len(body), 0)
	}
	return nil
}
