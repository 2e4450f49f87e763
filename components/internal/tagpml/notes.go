package tagpml

import (
	"encoding/binary"
	"slices"
	"time"

	"github.com/gomca/gomca/components/internal/device"
	"github.com/gomca/gomca/mca/errkey"
)

// A note is its sender's rank and its kind, of 32 bits each, and a value of 64.
const (
	noteSize     = 16
	noteReceives = 4
)

const (
	noteReceipt = iota // for the message with these match bits
	noteCredit
	noteEnd // the sender will send no more notes
)

// fenceTime bounds the wait for a peer that does not poll.
const fenceTime = 2 * time.Second

func (m *module) tell(rank int32, kind uint32, value uint64) {
	p := &m.peers[rank]
	if p.toldEnd {
		return
	}
	p.toldEnd = kind == noteEnd
	o := m.queue.New(device.Send, rank, device.NoteBits)
	note := o.Reserve(noteSize)
	binary.LittleEndian.PutUint32(note, uint32(m.rank))
	binary.LittleEndian.PutUint32(note[4:], kind)
	binary.LittleEndian.PutUint64(note[8:], value)
	// The receiver may now compute for a long while, so the note should not wait for a batch.
	if kind != noteEnd && m.queue.Inject(rank, device.NoteBits, note) {
		o.Free()
		return
	}
	m.notes++
	o.Submit()
}

func (m *module) awaitNote(o *op) {
	o.Peer = device.AnyPeer
	o.Reserve(noteSize)
	o.Submit()
}

func (m *module) noteEnded(o *op) {
	switch {
	case o.Kind == device.Send:
		if m.notes--; o.Outcome == device.Failed && !m.peers[o.Peer].toldEnd {
			m.failed(o)
		}
		o.Free()
	case o.Outcome == device.Failed:
		m.failed(o)
	case o.Size != noteSize || !m.takeNote(o.Data()):
		m.check(errkey.BadFrame.Errorf("a note of %d bytes makes no sense: %x", o.Size, o.Data()))
	default:
		m.awaitNote(o)
	}
}

func (m *module) takeNote(note []byte) (valid bool) {
	rank, value := int32(binary.LittleEndian.Uint32(note)), binary.LittleEndian.Uint64(note[8:])
	if uint(rank) >= uint(len(m.peers)) {
		return false
	}
	switch binary.LittleEndian.Uint32(note[4:]) {
	case noteReceipt:
		return m.takeReceipt(sendKey{rank, value})
	case noteCredit:
		m.peers[rank].credit += int(value)
	case noteEnd:
		m.peers[rank].ended = true
		m.tell(rank, noteEnd, 0)
	default:
		return false
	}
	return true
}

// fence keeps the library going until nothing is on its way to or from the ranks
// that this one has talked to, so that none takes the disconnection for a death.
func (m *module) fence() {
	for rank, p := range m.peers {
		if p.talked {
			m.tell(int32(rank), noteEnd, 0)
		}
	}
	_ = m.engine.WaitAtMost(fenceTime, func() bool { // a job that has failed needs no fence
		awaited := slices.ContainsFunc(m.peers, func(p peer) bool { return p.talked && !p.ended })
		return !awaited && m.notes == 0
	})
}
