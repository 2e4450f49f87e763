package tagpml

import (
	"encoding/binary"
	"slices"
	"time"

	"github.com/gomca/gomca/mca/device"
	"github.com/gomca/gomca/mca/errkey"
)

// A control message is its sender's rank and its kind, of 32 bits each, and a value of 64.
const (
	controlSize     = 16
	controlReceives = 4
)

const (
	controlAck = iota // for the message with these match bits
	controlCredit
	controlEnd // the sender will send no more control messages
	controlLong
	controlPull
)

// fenceTime is how long a rank waits for the answer of another host, unless that
// host has yet to get all that was sent. The peer may have left without a word.
const fenceTime = 2 * time.Second

func (m *module) tell(rank int32, kind uint32, value uint64) {
	p := &m.peers[rank]
	if p.toldEnd {
		return
	}
	p.toldEnd = kind == controlEnd
	o := m.queue.New(device.Send, rank, device.ControlBits)
	message := o.Reserve(controlSize)
	binary.LittleEndian.PutUint32(message, uint32(m.rank))
	binary.LittleEndian.PutUint32(message[4:], kind)
	binary.LittleEndian.PutUint64(message[8:], value)
	// The receiver may now compute for a long while, so the control message should not wait for a batch.
	if kind != controlEnd && m.queue.Inject(rank, device.ControlBits, message) {
		o.Free()
		return
	}
	m.controls++
	o.Submit()
}

func (m *module) awaitControl(o *op) {
	o.Peer = device.AnyPeer
	o.Reserve(controlSize)
	o.Submit()
}

func (m *module) controlEnded(o *op) {
	switch {
	case o.Kind == device.Send:
		m.controls--
		if o.Outcome == device.Failed && !m.peers[o.Peer].toldEnd {
			m.failed(o)
		}
		o.Free()
	case o.Outcome == device.Failed:
		m.failed(o)
	case o.Size != controlSize || !m.takeControl(o.Data()):
		m.check(errkey.BadFrame.Errorf("a control message of %d bytes makes no sense: %x", o.Size, o.Data()))
	default:
		m.awaitControl(o)
	}
}

func (m *module) takeControl(message []byte) (valid bool) {
	rank, value := int32(binary.LittleEndian.Uint32(message)), binary.LittleEndian.Uint64(message[8:])
	if uint(rank) >= uint(len(m.peers)) {
		return false
	}
	switch binary.LittleEndian.Uint32(message[4:]) {
	case controlAck:
		return m.takeAck(sendKey{rank, value})
	case controlCredit:
		m.peers[rank].credit += int(value)
	case controlLong:
		m.takeAnnouncement(rank, value)
	case controlPull:
		return m.takePull(rank, value)
	case controlEnd:
		m.peers[rank].ended = true
		m.tell(rank, controlEnd, 0)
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
			m.tell(int32(rank), controlEnd, 0)
		}
	}
	fenced := func() bool { return m.controls == 0 && !slices.ContainsFunc(m.peers, peer.awaited) }
	for {
		if m.engine.WaitAtMost(fenceTime, fenced) != nil || fenced() {
			return // a job that has failed needs no fence
		}
		// The end of a rank of this host is always seen, so it may take its time.
		if !m.lifeline.Sending() && !slices.ContainsFunc(m.peers, func(p peer) bool { return p.awaited() && p.sameHost }) {
			return
		}
	}
}

func (p peer) awaited() bool { return p.talked && !p.ended }
