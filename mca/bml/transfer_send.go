package bml

import "github.com/gomca/gomca/mca/ring"

// fitsPull reports whether a pull of that kind and length can answer the offer.
func (t *transfer) fitsPull(kind uint8, length int) bool {
	switch kind {
	case kindPullNear:
		return length == 32 && t.peer.near()
	case kindPullWhole:
		return length == 16 && t.peer.canMove(&t.buffer)
	}
	return length == 16 || length == 24
}

func (ep *Endpoint) beginSending(kind uint8, id uint64, pull []byte) (err error) {
	t := ep.transfer(id, offered)
	if t == nil || !t.fitsPull(kind, len(pull)) {
		return badTransfer(kind, id, pull)
	}
	if kind != kindPullNear || number(pull, 3) == 0 {
		t.framed = 0 // what was sent ahead has been dropped
	}
	wanted := number(pull, 1)
	if wanted > uint64(t.length) {
		return badTransfer(kind, id, pull)
	}
	t.framed = min(t.framed, int(wanted))
	ep.ahead.offers--
	t.state, t.theirID, t.length, t.split = sending, number(pull, 0), int(wanted), int(wanted)
	if kind == kindPullWhole {
		ep.mover.Supply(uint32(t.theirID), t.buffer.Bytes[:t.length], t)
		return nil
	}
	t.lends = t.buffer.Layout == nil && t.length > 0 && ep.link.CanLend(t.buffer.Bytes[:t.length])
	switch {
	case kind == kindPullNear && t.buffer.Layout == nil && !t.lends:
		t.address = number(pull, 2)
	case len(pull) == 24 && ep.SharesMemory():
		t.target, err = ep.Map(number(pull, 2), t.length)
		if err != nil {
			return err
		}
		t.split = 0
		if t.lends {
			t.split = t.length / 2 &^ 63 // each side copies half, at once
		}
	}
	ep.enqueue(t)
	return nil
}

func (ep *Endpoint) enqueue(t *transfer) {
	ep.outgoing.Push(t)
	ep.advanceTransfers()
	if ep.hasBacklog() {
		ep.net.markBusy(ep)
	}
}

// advanceTransfers sends what it can of the oldest transfer, and no more, so
// that a poll stays short.
func (ep *Endpoint) advanceTransfers() (work int) {
	for ep.lent.Len() > 0 && ep.link.Returned((*ep.lent.Front()).ticket) {
		ep.lent.Pop().finish()
		work++
	}
	if ep.outgoing.Len() == 0 {
		return work
	}
	t := *ep.outgoing.Front()
	if t.state == sending && t.address != 0 {
		t.chooseWay()
	}
	if t.state == copying {
		t.copyStep()
		return work + 1
	}
	work += t.sendFrames() + t.writeInPlace()
	if t.missing() > 0 {
		return work
	}
	ep.outgoing.Pop()
	if t.lends {
		ep.lent.Push(t)
	} else {
		t.finish()
	}
	return work + 1
}

func (t *transfer) sendFrames() (frames int) {
	ep := t.peer
	for begin := t.framed; t.framed < t.split && t.framed-begin < maxStep; frames++ {
		var length int
		if t.lends {
			length = min(t.split-t.framed, ring.MaxLent)
			if ep.route.Relayed {
				length = min(length, ring.MaxBody) // the most that a port takes
			}
			ticket, ok := ep.link.Lend(kindData, after(t.theirID, t.framed), t.buffer.Bytes[t.framed:][:length])
			if !ok {
				break
			}
			t.ticket = ticket
		} else {
			length = t.fragment(t.split)
			if !ep.writePiece(kindData, after(t.theirID, t.framed), &t.buffer, t.framed, length) {
				break
			}
		}
		t.framed += length
	}
	return frames
}

// fragment is the size of the next piece. Those of a lone transfer in a ring start
// small, so that the reader starts soon, and grow as the writer gains on it. Beside
// another transfer the reader is kept busy anyway.
func (t *transfer) fragment(end int) int {
	ep, left := t.peer, end-t.framed
	if ep.direct == nil {
		return min(left, ep.link.Fragment(t.length))
	}
	most := ep.link.Fragment(maxStep)
	size := most
	if ep.outgoing.Len()+ep.ahead.offers <= 1 {
		size = min(max(t.framed/2&^(minPiece-1), 2*minPiece), most)
	}
	switch {
	case left >= size+minPiece:
		return size
	case left <= most:
		return left
	}
	return min(left/2&^63, most) // a short last piece would be slow to write
}

func (t *transfer) writeInPlace() (steps int) {
	offset := t.split + t.placed
	if offset == t.length {
		return 0
	}
	length := min(t.length-offset, maxStep)
	t.buffer.Read(t.target[offset:][:length], offset)
	t.placed += length
	if offset+length == t.length {
		t.peer.sendNumbers(kindWritten, t.theirID, uint64(t.placed))
	}
	return 1
}
