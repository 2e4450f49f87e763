package bml

import (
	"errors"

	"github.com/gomca/gomca/internal/queue"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/mca/ring"
	"github.com/gomca/gomca/mca/shm"
)

// MaxControl is the longest body that SendControl takes.
const MaxControl = 32

// Endpoint is the way to one rank. Frames arrive in the order of the calls that
// send them. A body has at most btl.MaxBody bytes.
type Endpoint struct {
	direct    *ring.Peer // the link, if it is a ring that the peer itself reads
	link      link
	mover     btl.Mover // the link's port, if it is one
	unblocked link      // the link, or one without room while frames are waiting
	waiting   queue.FIFO[waitingFrame]
	rank      int
	net       *Net
	route     Route
	dialled   bool
	busy      bool
	greeted   bool // over some stream

	outgoing transferQueue // pulled by the peer, with bytes yet to send
	lent     transferQueue // sent, but still being read
	ahead    aheadState
	access   access

	open  int      // links that have not ended in good order
	err   error    // why the peer has failed
	drops []func() // each stops the reading of one of its links
}

type transferQueue = queue.FIFO[*transfer]

// waitingFrame is a frame that found no room.
type waitingFrame struct {
	kind    uint8
	word    uint64
	body    mca.Buffer
	done    *progress.Completion // nil for a control frame, whose body is here:
	length  int
	control [MaxControl]byte
}

// Rank is the peer's rank.
func (ep *Endpoint) Rank() int { return ep.rank }

// EagerLimit is the size of the largest message to send to the peer before its
// receive is posted.
func (ep *Endpoint) EagerLimit() int {
	if ep.route.Name == "" {
		return btl.DefaultEagerLimit
	}
	return ep.route.EagerLimit
}

// Linked reports whether there is a link to the peer.
func (ep *Endpoint) Linked() bool {
	_, none := ep.link.(unlinked)
	return !none
}

func (ep *Endpoint) adopt(l link, route Route) {
	if ep.Linked() || ep.err != nil {
		return
	}
	ep.link, ep.route, ep.dialled = l, route, true
	ep.unblock()
	ep.route.EagerLimit = min(route.EagerLimit, btl.MaxBody)
	if peer, ok := l.(*ring.Peer); ok && !route.Relayed {
		ep.direct = peer
	}
}

// TrySend copies a frame to the link, or does nothing and returns false.
func (ep *Endpoint) TrySend(kind uint8, word uint64, body []byte) bool {
	return ep.unblocked.Send(kind, word, body)
}

// SendDirect is TrySend for a direct call, which can use only a ring that the peer reads.
func (ep *Endpoint) SendDirect(kind uint8, word uint64, body []byte) bool {
	return ep.direct != nil && ep.waiting.Len() == 0 && ep.direct.Send(kind, word, body)
}

// Send sends a frame, now or when there is room, and then completes done.
func (ep *Endpoint) Send(kind uint8, word uint64, body *mca.Buffer, done *progress.Completion) {
	if ep.waiting.Len() == 0 && ep.write(kind, word, body) {
		ep.net.engine.Complete(done)
		return
	}
	ep.postpone(waitingFrame{kind: kind, word: word, body: *body, done: done})
}

// SendControl sends a frame, now or when there is room. Its body, of at most
// MaxControl bytes, is free for reuse on return.
func (ep *Endpoint) SendControl(kind uint8, word uint64, body []byte) {
	if ep.waiting.Len() == 0 {
		// Claiming keeps the body on the caller's stack.
		if dst, ok := ep.link.Claim(kind, word, len(body)); ok {
			copy(dst, body)
			ep.link.Commit()
			return
		}
	}
	f := waitingFrame{kind: kind, word: word, length: len(body)}
	copy(f.control[:len(body)], body)
	ep.postpone(f)
}

// Store is buffer.Write for the body of the frame that is being received from
// the peer, which it may destroy.
func (ep *Endpoint) Store(buffer *mca.Buffer, body []byte, offset int) {
	if buffer.Layout == nil && ep.direct != nil {
		ep.direct.Drain(buffer.Bytes[offset:], body)
	} else {
		buffer.Write(body, offset)
	}
}

func (ep *Endpoint) write(kind uint8, word uint64, body *mca.Buffer) bool {
	if body.Layout == nil {
		return ep.link.Send(kind, word, body.Bytes)
	}
	return ep.writePiece(kind, word, body, 0, body.Size())
}

func (ep *Endpoint) writePiece(kind uint8, word uint64, body *mca.Buffer, offset, length int) bool {
	dst, ok := ep.link.Claim(kind, word, length)
	if !ok {
		return false
	}
	switch {
	case ep.direct == nil || !shm.Overwrites(length):
		body.Read(dst, offset)
	case body.Layout == nil:
		shm.Fill(dst, body.Bytes[offset:][:length])
	default:
		// Packing straight into the chunk would fetch each line from the reader.
		packed := ep.net.transfers.scratch()[:length]
		body.Read(packed, offset)
		shm.Fill(dst, packed)
	}
	ep.link.Commit()
	return true
}

func (ep *Endpoint) postpone(f waitingFrame) {
	ep.waiting.Push(f)
	ep.unblocked = unlinked{}
	ep.net.markBusy(ep)
	ep.dial()
}

func (ep *Endpoint) dial() {
	if !ep.dialled {
		ep.dialled = true
		ep.net.config.Dial(ep.rank)
	}
}

func (ep *Endpoint) hasBacklog() bool {
	return ep.waiting.Len()+ep.outgoing.Len()+ep.lent.Len() > 0
}

func (ep *Endpoint) flush() (work int) {
	if ep.err != nil {
		return ep.abandon()
	}
	for ep.waiting.Len() > 0 {
		f := ep.waiting.Front()
		if f.done == nil {
			f.body.Bytes = f.control[:f.length]
		}
		if !ep.write(f.kind, f.word, &f.body) {
			break
		}
		if done := ep.waiting.Pop().done; done != nil {
			ep.net.engine.Complete(done)
		}
		work++
	}
	ep.unblock()
	return work + ep.advanceTransfers()
}

func (ep *Endpoint) unblock() {
	if ep.waiting.Len() == 0 {
		ep.unblocked = ep.link
	}
}

// SharesMemory reports whether Share, Map and Wake work with the peer.
func (ep *Endpoint) SharesMemory() bool { return ep.direct != nil }

// Share returns the offset at which the peer can Map buf, a part of the net's
// arena, once a later frame has told it so. It returns false if the peer cannot.
func (ep *Endpoint) Share(buf []byte) (offset uint64, ok bool) {
	if ep.direct == nil {
		return 0, false
	}
	return ep.direct.Share(buf)
}

// Map returns memory that the peer has shared. It is valid until the net closes.
func (ep *Endpoint) Map(offset uint64, length int) ([]byte, error) {
	if ep.direct == nil {
		return nil, errors.New("the link shares no memory")
	}
	return ep.direct.Map(offset, length)
}

// Wake ends the peer's sleep, after a store to shared memory that it may be
// waiting for with a [progress.Condition].
func (ep *Endpoint) Wake() {
	if ep.direct != nil {
		ep.direct.Wake()
	}
}
