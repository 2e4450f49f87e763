package tagpml

import (
	"github.com/gomca/gomca/mca/device"
	"github.com/gomca/gomca/mca/errkey"
	"github.com/gomca/gomca/mca/pml"
)

// A message that is longer than the device's longest goes in pieces:
//
//	sender                                    receiver
//	controlLong: a mark, and the size    →
//	an empty message that has the mark   →    matches, in the place of the long one
//	                                     ←    controlPull, with a receive posted for each piece
//	the pieces, whose bits are the mark  →
//
// A mark tells apart the long messages that are under way between two ranks.

const (
	markBits = 8
	maxMark  = 1<<markBits - 1
)

type longKey struct {
	peer int32
	mark uint64
}

// longMessages is the part of a module that serves them.
type longMessages struct {
	longSends map[longKey]*pml.Request // that wait to be pulled
	marks     map[longKey]bool         // in use
	longSizes map[longKey]int          // of the messages that have been announced
	unsized   []*op                    // matches that have overtaken their announcements
}

// pieces counts what is left of a long message.
type pieces struct {
	request *pml.Request
	key     longKey
	left    int
}

func isLong(o *op) bool { return o.Operand&maxMark != 0 }

func (m *module) sendLong(r *pml.Request) {
	key := longKey{r.Envelope.Peer, 1}
	for m.marks[key] {
		key.mark++
	}
	if key.mark > maxMark {
		m.check(errkey.MatchBits.Errorf("%d messages of over %d bytes are on their way to rank %d, and the fabric tells no more apart: wait for some, or use --mca pml ob1",
			maxMark, m.queue.MaxMessage(), key.peer))
		return
	}
	m.marks[key], m.longSends[key] = true, r
	m.sent += int64(r.Buffer.Size())
	m.tell(key.peer, controlLong, uint64(r.Buffer.Size())<<markBits|key.mark)
	o := m.queue.New(device.Send, key.peer, m.bitsOf(r.Envelope))
	o.Operand = key.mark
	m.controls++
	o.Submit()
}

func (m *module) takeAnnouncement(rank int32, value uint64) {
	m.longSizes[longKey{rank, value & maxMark}] = int(value >> markBits)
	waiting := m.unsized
	m.unsized = nil
	for _, o := range waiting {
		m.receiveEnded(o)
	}
}

// sizeLong gives a marked message its true size, or keeps it until that is known.
func (m *module) sizeLong(o *op) (known bool) {
	o.Size, known = m.longSizes[longKey{o.Peer, o.Operand}]
	if !known {
		m.unsized = append(m.unsized, o)
	}
	return known
}

// pull follows the match of a marked message. One that does not fit is not fetched.
func (m *module) pull(o *op) {
	r, key, size := o.User.request, longKey{o.Peer, o.Operand}, o.Size
	delete(m.longSizes, key)
	m.peers[key.peer].talked = true
	if size > r.Buffer.Size() {
		m.tell(key.peer, controlPull, key.mark)
		m.complete(o)
		return
	}
	o.Free()
	long := m.postPieces(device.Recv, r, key, size)
	if r == &m.standIn {
		m.standInPieces = long
	}
	m.tell(key.peer, controlPull, 1<<markBits|key.mark)
}

func (m *module) takePull(rank int32, value uint64) (expected bool) {
	key := longKey{rank, value & maxMark}
	r, expected := m.longSends[key]
	if !expected {
		return false
	}
	delete(m.longSends, key)
	if wanted := value>>markBits != 0; wanted {
		m.postPieces(device.Send, r, key, r.Buffer.Size())
		return true
	}
	delete(m.marks, key)
	m.engine.Complete(&r.Completion)
	return true
}

func (m *module) postPieces(kind device.Kind, r *pml.Request, key longKey, size int) *pieces {
	long := &pieces{request: r, key: key}
	for offset := 0; offset < size; offset += m.queue.MaxMessage() {
		o := m.queue.New(kind, key.peer, key.mark)
		o.User.pieces = long
		o.UsePart(&r.Buffer, offset, min(size-offset, m.queue.MaxMessage()))
		o.Submit()
		long.left++
	}
	return long
}

func (m *module) pieceEnded(o *op) {
	long, received := o.User.pieces, o.Kind == device.Recv
	if o.Outcome != device.Done {
		m.failed(o)
		return
	}
	if received {
		o.Deliver(o.Size)
	}
	o.Free()
	long.left--
	if long.left > 0 {
		return
	}
	if !received {
		delete(m.marks, long.key)
	}
	m.engine.Complete(&long.request.Completion)
}
