package bml

import (
	"errors"
	"io"

	"github.com/gomca/gomca/mca/btl"
)

// portLink drives the port of a linked btl.
type portLink struct {
	neverLends
	port     btl.Port
	receiver *receiver
	frame    [1]btl.Frame
	staging  []byte // a claimed body, or a committed one that the port has refused
	refused  bool
	ended    bool
	deliver  func(btl.Frame) bool
	wake     func()
}

func (n *Net) attachPort(ep *Endpoint, port btl.Port, route Route) {
	l := &portLink{port: port, receiver: ep.receiver(route), wake: n.engine.Kick}
	l.deliver = func(f btl.Frame) bool {
		kind, word := f.Header.Split()
		return l.receiver.Receive(kind, word, f.Body)
	}
	ep.drops = append(ep.drops, func() { l.ended = true })
	n.engine.Add(l)
	n.closers = append(n.closers, port.Close)
	ep.adopt(l, route)
	if ep.link == l {
		ep.mover, _ = port.(btl.Mover)
	}
}

func (l *portLink) Send(kind uint8, word uint64, body []byte) bool {
	if l.refused {
		return false
	}
	l.frame[0] = btl.Frame{Header: btl.NewHeader(kind, word), Body: body}
	return l.offer()
}

func (l *portLink) Claim(kind uint8, word uint64, length int) ([]byte, bool) {
	if l.refused {
		return nil, false
	}
	if length > len(l.staging) {
		l.staging = make([]byte, min(2*length, btl.MaxBody))
	}
	l.frame[0] = btl.Frame{Header: btl.NewHeader(kind, word), Body: l.staging[:length]}
	return l.frame[0].Body, true
}

func (l *portLink) Commit() { l.refused = !l.offer() }

func (*portLink) Fragment(int) int { return btl.MaxBody }

func (l *portLink) offer() bool {
	if l.ended {
		return false
	}
	n, err := l.port.Send(l.frame[:])
	l.check(err)
	return n == 1
}

func (l *portLink) check(err error) {
	if err != nil {
		l.ended = errors.Is(err, io.EOF)
		l.receiver.Ended(err)
	}
}

func (l *portLink) Poll() int {
	if l.ended {
		return 0
	}
	work, err := l.port.Poll(l.deliver)
	l.check(err)
	if l.refused && l.offer() {
		l.refused = false
		work++
	}
	return work
}

func (l *portLink) Arm() bool { return l.ended || l.port.Arm(l.wake) }

func (*portLink) Disarm() {}
