package tagpml

import (
	"github.com/gomca/gomca/mca/device"
	"github.com/gomca/gomca/mca/pml"
)

// A message takes credit for its length, up to where every library stops
// sending it early, and for its envelope.
const (
	maxCost     = 256 << 10
	messageCost = 192
)

func costOf(size int) int { return min(size+messageCost, maxCost) }

// sendKey is all that an acknowledgement says. Sends with one key are matched in order.
type sendKey struct {
	peer int32
	bits uint64
}

type chain struct{ first, last *op }

func (m *module) sendsEagerly(to pml.Envelope, size int) bool {
	p := &m.peers[to.Peer]
	return p.talked && costOf(size) <= p.credit && uint64(to.Context) < m.contexts && m.begun == nil
}

func (m *module) charge(peer int32, size int) {
	m.peers[peer].credit -= costOf(size)
	m.sent += int64(size)
}

// SentAtMost spares the module a wrapper that counts, behind which no direct call would reach it.
func (m *module) SentAtMost() (bytes int64) { return m.sent }

func (m *module) TrySend(to pml.Envelope, data []byte) bool {
	if !m.sendsEagerly(to, len(data)) || !m.queue.Inject(to.Peer, m.bitsOf(to), data) {
		return false
	}
	m.charge(to.Peer, len(data))
	return true
}

func (m *module) send(r *pml.Request) {
	p := &m.peers[r.Envelope.Peer]
	p.talked = true
	if r.Buffer.Size() > m.queue.MaxMessage() {
		m.sendLong(r)
		m.step(device.PostOnly)
		return
	}
	m.charge(r.Envelope.Peer, r.Buffer.Size())
	o := m.queue.New(device.Send, r.Envelope.Peer, m.bitsOf(r.Envelope))
	o.User = task{request: r, awaited: 1}
	if p.credit < 0 {
		o.Kind = device.SendOnMatch
	} else if r.Op == pml.SendSync {
		o.Kind = device.SendSync
	}
	if o.Kind != device.Send && m.ackBit|m.ackMark != 0 {
		m.askForAck(o)
	}
	o.Use(&r.Buffer)
	o.Submit()
	m.step(device.PostOnly)
}

func (m *module) askForAck(o *op) {
	o.Bits |= m.ackBit
	o.Operand = m.ackMark
	o.User.awaited++
	key := sendKey{o.Peer, o.Bits}
	c := m.unacked[key]
	if c.first == nil {
		c.first = o
	} else {
		c.last.User.next = o
	}
	c.last = o
	m.unacked[key] = c
}

func (m *module) takeAck(key sendKey) (expected bool) {
	c, expected := m.unacked[key]
	if !expected {
		return false
	}
	if next := c.first.User.next; next == nil {
		delete(m.unacked, key)
	} else {
		m.unacked[key] = chain{next, c.last}
	}
	m.advanceSend(c.first)
	return true
}

func (m *module) advanceSend(o *op) {
	o.User.awaited--
	if o.User.awaited == 0 {
		m.complete(o)
	}
}

func (m *module) complete(o *op) {
	r := o.User.request
	o.Free()
	m.engine.Complete(&r.Completion)
}
