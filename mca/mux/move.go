package mux

import "github.com/gomca/gomca/mca/btl"

// Mover is a transport that can also move a buffer straight into a peer's. A name,
// of NameBits bits, pairs the two ends.
type Mover interface {
	// Expect readies buffer for the Supply of that name from rank. If it returns
	// false, the data comes in frames.
	Expect(rank int, name uint64, buffer []byte, m Move) (bool, error)
	// Supply sends buffer to the rank, which has called Expect.
	Supply(rank int, name uint64, buffer []byte, m Move) error
}

// NameBits is the width of a move's name.
const NameBits = 40

// Move is one end of a move.
type Move struct {
	port     *port
	transfer btl.Transfer
}

// Done is for the transport to call, from its Poll, when it has finished with the buffer.
func (m Move) Done() { m.port.moved.Push(m.transfer) }

// movingPort is the port of a [Mover].
type movingPort struct {
	*port
	transport Mover
}

// handle returns the port with all that it can do.
func (p *port) handle() btl.Port {
	if transport, ok := p.m.transport.(Mover); ok {
		return movingPort{p, transport}
	}
	return p
}

func (p movingPort) name(id uint32) uint64 { return uint64(p.lane)<<32 | uint64(id) }

func (p movingPort) Expect(id uint32, buffer []byte, t btl.Transfer) (ok bool) {
	p.m.mu.Lock()
	defer p.m.mu.Unlock()
	if p.m.err == nil {
		var err error
		ok, err = p.transport.Expect(p.peer.Rank, p.name(id), buffer, Move{p.port, t})
		p.m.fail(err)
	}
	return ok
}

func (p movingPort) Supply(id uint32, buffer []byte, t btl.Transfer) {
	p.m.mu.Lock()
	defer p.m.mu.Unlock()
	if p.m.err == nil {
		p.m.fail(p.transport.Supply(p.peer.Rank, p.name(id), buffer, Move{p.port, t}))
	}
}
