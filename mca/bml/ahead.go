package bml

// The first pieces of an offer can follow its announcement at once, so that both
// sides copy while the pull is on its way. A receiver that has not fetched the offer
// by then drops them, and its pull asks for them again. So nothing is ever held.
//
// Only a lone offer is sent ahead. It is then the last that the receiver has
// fetched, if that has fetched it at all.

// maxAhead takes longer to copy than a pull takes to travel between distant processors.
const maxAhead = 64 << 10

type aheadState struct {
	offers int // made to the peer, and not yet pulled

	lastFetch  uint64 // our newest transfer from the peer
	dropped    uint64 // the offer whose pieces have come too early,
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
	for t.framed < min(t.length, maxAhead) {
		length := t.fragment(t.length)
		if !ep.writePiece(kindAhead, offer, &t.buffer, t.framed, length) {
			return
		}
		t.framed += length
	}
}

// noteFetch records a fetch, and reports whether the offer's first pieces have been dropped.
func (a *aheadState) noteFetch(t *transfer) (dropped bool) {
	a.lastFetch = t.id
	dropped = a.hasDropped && a.dropped == t.theirID
	if dropped {
		a.hasDropped = false
	}
	return dropped
}

func (ep *Endpoint) receiveAhead(offer uint64, body []byte) {
	t := ep.transfer(ep.ahead.lastFetch, fetching)
	switch {
	case t == nil || t.theirID != offer:
		ep.ahead.dropped, ep.ahead.hasDropped = offer, true
	case t.keepsAhead:
		body = body[:min(len(body), t.missing())] // the receive may be the shorter
		ep.Store(&t.buffer, body, t.framed)
		t.received(len(body), 0)
	}
}
