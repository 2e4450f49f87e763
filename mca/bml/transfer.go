package bml

import (
	"encoding/binary"

	"github.com/gomca/gomca/internal/queue"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/errkey"
	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/mca/ring"
	"github.com/gomca/gomca/mca/shm"
)

// The frames of a transfer. The word of each names its receiver's transfer.
const (
	// kindPull asks for an offered buffer. Its body is the puller's transfer, the
	// length wanted and, if the peer may write there, the place in its arena.
	kindPull = MaxKind + 1 + iota
	// kindData holds the next bytes.
	kindData
	// kindWritten gives the number of bytes, at the end, that were written in place.
	kindWritten
	// kindPullWhole is a kindPull whose buffer a [btl.Mover] expects.
	kindPullWhole

	// The rest go only to a ring's member that has introduced itself.

	// kindPullNear is a kindPull whose length is followed by the buffer's address, or
	// 0, and by 1 if the puller keeps the offer's kindAhead.
	kindPullNear
	// kindAhead holds the next of the first bytes of an offer. Its word names that offer.
	kindAhead
	// kindRead has its receiver read from the sender's memory. Its body is an address,
	// an offset in the message and a length.
	kindRead
	// kindCopied ends the sender's part in a single copy. Its body is an outcome.
	kindCopied
	// kindCopyResult answers kindCopied with the outcome of the whole.
	kindCopyResult
	// kindFault fails a transfer whose single copy has met a bad buffer.
	kindFault
)

// movable marks the number of an offer that may be answered by kindPullWhole.
const movable = 1 << 62

const (
	// minDirect is the smallest transfer that is worth writing in place.
	minDirect = 8 << 10
	// minNear is the smallest transfer that may be sent ahead, or in a single copy.
	minNear = 32 << 10
	// minPiece is the smallest piece that a ring takes at full speed.
	minPiece = 8 << 10
	// maxStep is the most that one poll copies in place, with the engine locked.
	maxStep = 1 << 20
)

// transfers are those of a net.
type transfers struct {
	queue.Slab[transfer]
	singleCopy SingleCopy
	spare      []byte
}

// scratch is room for a body, for use within one call.
func (ts *transfers) scratch() []byte {
	if ts.spare == nil {
		ts.spare = make([]byte, ring.MaxBody)
	}
	return ts.spare
}

// number returns one of the numbers of a control frame's body.
func number(body []byte, index int) uint64 { return binary.LittleEndian.Uint64(body[8*index:]) }

// sendNumbers sends a control frame whose body is a few numbers.
func (ep *Endpoint) sendNumbers(kind uint8, word uint64, numbers ...uint64) {
	var body [MaxControl]byte
	for i, n := range numbers {
		binary.LittleEndian.PutUint64(body[8*i:], n)
	}
	ep.SendControl(kind, word, body[:8*len(numbers)])
}

// transfer is one side of the movement of a large buffer. Its bytes up to split
// travel in frames, and the sender writes the rest straight into the target.
type transfer struct {
	id     uint64
	peer   *Endpoint
	state  transferState
	buffer mca.Buffer
	done   *progress.Completion
	length int
	framed int // bytes sent or received in frames
	placed int // bytes written in place

	theirID uint64
	split   int
	target  []byte
	lends   bool
	ticket  uint64

	keepsAhead bool    // the receiver takes the bytes that were sent ahead
	address    uint64  // of the receiver's buffer, while a single copy is possible
	outcome    outcome // of this side's part in a single copy
}

type transferState uint8

const (
	offered transferState = iota
	sending
	fetching
	moving
	copying // in a single copy, on the sender's side
	copied  // and waiting for its result
)

func (ep *Endpoint) newTransfer(state transferState, buffer *mca.Buffer, length int, done *progress.Completion) *transfer {
	id, t := ep.net.transfers.Add()
	t.id, t.peer, t.state, t.buffer, t.length, t.done = id, ep, state, *buffer, length, done
	return t
}

func (t *transfer) finish() {
	net, done := t.peer.net, t.done
	net.transfers.Delete(t.id)
	net.engine.Complete(done)
}

// Moved ends a transfer that a port has made.
func (t *transfer) Moved() { t.finish() }

func (ep *Endpoint) canMove(buffer *mca.Buffer) bool { return ep.mover != nil && buffer.Layout == nil }

// Offer makes a buffer available to the peer, which must be told the number that
// is returned, and must Fetch it once. Then done completes.
func (ep *Endpoint) Offer(buffer *mca.Buffer, done *progress.Completion) uint64 {
	id := ep.newTransfer(offered, buffer, buffer.Size(), done).id
	ep.ahead.offers++
	if ep.canMove(buffer) {
		id |= movable
	}
	return id
}

// Fetch copies the first length bytes of the peer's offer into buffer, and
// completes done.
func (ep *Endpoint) Fetch(offer uint64, length int, buffer *mca.Buffer, done *progress.Completion) {
	t := ep.newTransfer(fetching, buffer, length, done)
	whole := offer&movable != 0 && length > 0 && ep.canMove(buffer)
	offer &^= movable
	if source := ep.localOffer(offer); source != nil && length <= source.length && copyLocal(buffer, &source.buffer, length) {
		ep.ahead.offers--
		source.finish()
		t.finish()
		return
	}
	t.theirID = offer
	dropped := ep.ahead.noteFetch(t)
	if whole && ep.mover.Expect(uint32(t.id), buffer.Bytes[:length], t) {
		t.state = moving
		ep.sendNumbers(kindPullWhole, offer, t.id, uint64(length))
		return
	}
	if buffer.Layout == nil && length >= minDirect {
		if place, ok := ep.Share(buffer.Bytes[:length]); ok {
			ep.sendNumbers(kindPull, offer, t.id, uint64(length), place)
			return
		}
	}
	if length >= minNear && ep.near() {
		t.pullNear(!dropped)
		return
	}
	ep.sendNumbers(kindPull, offer, t.id, uint64(length))
	if length == 0 {
		t.finish()
	}
}

// near reports whether the peer is another process of this host that knows every kind of frame.
func (ep *Endpoint) near() bool {
	return ep.direct != nil && ep.rank != ep.net.config.Rank && ep.direct.Introduced()
}

func (t *transfer) pullNear(keepsAhead bool) {
	var keeps uint64
	if keepsAhead {
		t.keepsAhead, keeps = true, 1
	}
	if t.buffer.Layout == nil && t.peer.process() != nil {
		t.address = shm.Address(t.buffer.Bytes)
	}
	t.peer.sendNumbers(kindPullNear, t.theirID, t.id, uint64(t.length), t.address, keeps)
}

func (ep *Endpoint) localOffer(id uint64) *transfer {
	if ep.rank != ep.net.config.Rank {
		return nil
	}
	return ep.transfer(id, offered)
}

// copyLocal copies between buffers of this process, unless both are scattered.
func copyLocal(dst, src *mca.Buffer, length int) bool {
	switch {
	case src.Layout == nil:
		dst.Write(src.Bytes[:length], 0)
	case dst.Layout == nil:
		src.Read(dst.Bytes[:length], 0)
	default:
		return false
	}
	return true
}

// transfer returns the transfer that the peer names, if it has the right to.
func (ep *Endpoint) transfer(id uint64, state transferState) *transfer {
	if t := ep.net.transfers.Get(id); t != nil && t.peer == ep && t.state == state {
		return t
	}
	return nil
}

func (ep *Endpoint) receiveTransfer(kind uint8, word uint64, body []byte) error {
	switch kind {
	case kindPull, kindPullWhole, kindPullNear:
		return ep.beginSending(kind, word, body)
	case kindAhead:
		ep.receiveAhead(word, body)
		return nil
	case kindRead, kindCopied, kindCopyResult, kindFault:
		return ep.receiveSingleCopy(kind, word, body)
	}
	if part := ep.net.windowPart(word, len(body)); part != nil && kind == kindData {
		copy(part, body)
		return nil
	}
	t := ep.transfer(word, fetching)
	switch {
	case t != nil && kind == kindData && len(body) <= t.missing():
		ep.Store(&t.buffer, body, t.framed)
		t.received(len(body), 0)
		return nil
	case t != nil && kind == kindWritten && len(body) == 8:
		if n := number(body, 0); n <= uint64(t.missing()) {
			t.received(0, int(n))
			return nil
		}
	}
	return badTransfer(kind, word, body)
}

func (t *transfer) missing() int { return t.length - t.framed - t.placed }

func (t *transfer) received(framed, placed int) {
	t.framed += framed
	t.placed += placed
	if t.missing() == 0 {
		t.finish()
	}
}

func badTransfer(kind uint8, word uint64, body []byte) error {
	return errkey.BadFrame.Errorf("%w: a frame of kind %d and %d bytes does not fit transfer %d", mca.ErrProtocol, kind, len(body), word)
}
