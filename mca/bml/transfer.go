package bml

import (
	"encoding/binary"

	"github.com/gomca/gomca/internal/queue"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/errkey"
	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/mca/ring"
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
)

// movable marks the number of an offer that may be answered by kindPullWhole.
const movable = 1 << 62

const (
	// minDirect is the smallest transfer that is worth writing in place.
	minDirect = 8 << 10
	// maxStep is the most that one poll copies in place, with the engine locked.
	maxStep = 1 << 20
)

type transfers = queue.Slab[transfer]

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
}

type transferState uint8

const (
	offered transferState = iota
	sending
	fetching
	moving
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
		source.finish()
		t.finish()
		return
	}
	var space [24]byte
	pull := binary.LittleEndian.AppendUint64(space[:0], t.id)
	pull = binary.LittleEndian.AppendUint64(pull, uint64(length))
	if whole && ep.mover.Expect(uint32(t.id), buffer.Bytes[:length], t) {
		t.state = moving
		ep.SendControl(kindPullWhole, offer, pull)
		return
	}
	if buffer.Layout == nil && length >= minDirect {
		if place, ok := ep.Share(buffer.Bytes[:length]); ok {
			pull = binary.LittleEndian.AppendUint64(pull, place)
		}
	}
	ep.SendControl(kindPull, offer, pull)
	if length == 0 {
		t.finish()
	}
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
	if kind == kindPull || kind == kindPullWhole {
		return ep.beginSending(kind, word, body)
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
		if n := binary.LittleEndian.Uint64(body); n <= uint64(t.missing()) {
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

func (ep *Endpoint) beginSending(kind uint8, id uint64, pull []byte) (err error) {
	t := ep.transfer(id, offered)
	if t == nil || len(pull) != 16 && len(pull) != 24 || kind == kindPullWhole && !ep.canMove(&t.buffer) {
		return badTransfer(kind, id, pull)
	}
	wanted := binary.LittleEndian.Uint64(pull[8:])
	if wanted > uint64(t.length) {
		return badTransfer(kind, id, pull)
	}
	t.state, t.theirID, t.length, t.split = sending, binary.LittleEndian.Uint64(pull), int(wanted), int(wanted)
	if kind == kindPullWhole {
		ep.mover.Supply(uint32(t.theirID), t.buffer.Bytes[:t.length], t)
		return nil
	}
	t.lends = t.buffer.Layout == nil && t.length > 0 && ep.link.CanLend(t.buffer.Bytes[:t.length])
	if len(pull) == 24 && ep.SharesMemory() {
		if t.target, err = ep.Map(binary.LittleEndian.Uint64(pull[16:]), t.length); err != nil {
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
	work += t.sendFrames() + t.writeInPlace()
	if t.missing() > 0 {
		return work
	}
	if ep.outgoing.Pop(); t.lends {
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
			length = min(t.split-t.framed, ep.link.Fragment(t.length))
			if !ep.writePiece(kindData, after(t.theirID, t.framed), &t.buffer, t.framed, length) {
				break
			}
		}
		t.framed += length
	}
	return frames
}

func (t *transfer) writeInPlace() (steps int) {
	offset := t.split + t.placed
	if offset == t.length {
		return 0
	}
	length := min(t.length-offset, maxStep)
	t.buffer.Read(t.target[offset:][:length], offset)
	if t.placed += length; offset+length == t.length {
		var written [8]byte
		binary.LittleEndian.PutUint64(written[:], uint64(t.placed))
		t.peer.SendControl(kindWritten, t.theirID, written[:])
	}
	return 1
}
