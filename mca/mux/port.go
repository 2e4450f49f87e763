package mux

import (
	"cmp"
	"encoding/binary"
	"io"

	"github.com/gomca/gomca/internal/queue"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/btl"
)

const (
	// window bounds the frames that a port holds for its reader, so that one
	// whose reader is slow never holds up the transport.
	window = 1 << 20
	// frameCost is the credit that a frame takes beyond its body. It is high because
	// libfabric keeps 16 KiB for each message that comes early, however short.
	frameCost = 1024
)

type port struct {
	m    *module
	peer *peer
	lane btl.Lane
	head [headSize + btl.HeaderSize]byte

	credit  int
	inbox   []byte // frames, each after its length
	moved   queue.FIFO[btl.Transfer]
	polls   uint // the module's, when this port last looked
	wake    func()
	opening bool // the transport has yet to take the message that must come first
	closed  bool // by us
	ended   bool // by the peer
	endSeen bool

	// These are the reader's, and need no lock.
	taken  []byte // the former inbox
	unread []byte // what is left of it
	owed   int
}

// send fills in the kind, which head has room for.
func (p *port) send(kind uint8, head, body []byte) bool {
	head[0] = kind
	sent, err := p.m.transport.Send(p.peer.Rank, head, body, kind != kindFrame)
	p.m.fail(err)
	p.m.armed = false
	return sent
}

// end is why the link is over, once its frames have been read.
func (p *port) end() error {
	switch {
	case p.closed:
		return mca.ErrClosed
	case len(p.inbox)+len(p.unread)+p.moved.Len() > 0:
		return nil
	case p.ended:
		return io.EOF
	}
	return cmp.Or(p.m.err, p.peer.err)
}

func (p *port) Send(frames []btl.Frame) (n int, err error) {
	p.m.mu.Lock()
	defer p.m.mu.Unlock()
	for _, f := range frames {
		cost := len(f.Body) + frameCost
		*(*btl.Header)(p.head[headSize:]) = f.Header
		if p.opening || p.closed || p.ended || p.m.err != nil || p.peer.gone() || cost > p.credit || !p.send(kindFrame, p.head[:], f.Body) {
			return n, p.end()
		}
		p.credit -= cost
		n++
	}
	return n, nil
}

func (p *port) Poll(deliver func(btl.Frame) bool) (n int, err error) {
	moved, err := p.collect()
	if moved != nil {
		moved.Moved()
		n++
	}
	// The lock is free here, because deliver may send.
	for len(p.unread) > 0 {
		frame := p.unread[4:][:binary.LittleEndian.Uint32(p.unread)]
		if !deliver(btl.Frame{Header: btl.Header(frame), Body: frame[btl.HeaderSize:]}) {
			break
		}
		p.unread = p.unread[4+len(frame):]
		p.owed += len(frame) - btl.HeaderSize + frameCost
		n++
	}
	if p.owed >= window/4 {
		p.m.mu.Lock()
		defer p.m.mu.Unlock()
		p.m.tell(p, kindCredit, p.owed)
		p.owed = 0
	}
	return n, err
}

func (p *port) collect() (moved btl.Transfer, err error) {
	m := p.m
	m.mu.Lock()
	defer m.mu.Unlock()
	if p.polls == m.polls { // otherwise another port has polled for us
		m.poll()
	}
	p.polls = m.polls
	if err := p.end(); err != nil {
		return nil, err
	}
	if len(p.unread) == 0 && len(p.inbox) > 0 {
		p.taken, p.inbox = p.inbox, p.taken[:0]
		p.unread = p.taken
	}
	if p.moved.Len() > 0 {
		moved = p.moved.Pop()
	}
	return moved, nil
}

func (p *port) Arm(wake func()) (idle bool) {
	m := p.m
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(p.inbox)+p.moved.Len() > 0 && len(p.unread) == 0 || p.end() != nil || !m.arm() {
		return false
	}
	if p.wake == nil {
		m.sleepers = append(m.sleepers, p)
	}
	p.wake = wake
	return true
}

func (p *port) shut() {
	if !p.closed {
		p.closed, p.inbox = true, nil
		p.m.tell(p, kindEnd, 0)
	}
}

// parted reports that the peer wants nothing more from a closed port.
func (p *port) parted() bool { return p.endSeen || p.ended || p.peer.gone() }

// Close has no time limit: the peer takes the last frames, or is lost.
func (p *port) Close() error {
	m := p.m
	m.mu.Lock()
	defer m.mu.Unlock()
	p.shut()
	m.pollUntil(func() bool { return p.parted() || m.flushed() })
	return nil
}
