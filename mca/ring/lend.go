package ring

import (
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/errkey"
)

// MaxLent is the longest body that can be lent.
const MaxLent = 1 << 20

// Share returns the offset at which the peer can Map buf, if buf lies in this
// member's arena and the peer can be given that.
func (p *Peer) Share(buf []byte) (offset uint64, ok bool) {
	arena := p.group.arena
	offset, ok = arena.Locate(buf)
	if ok && !p.shared {
		p.shared = p.sendArena(arena.File())
	}
	return offset, ok && p.shared
}

// Map returns memory that the peer has shared. It is valid until Close.
func (p *Peer) Map(offset uint64, length int) ([]byte, error) {
	for p.remote == nil {
		more, err := p.group.takeBellMessage()
		if err != nil {
			return nil, err
		}
		if !more {
			return nil, errkey.BadFrame.Errorf("%w: it named shared memory that it has not passed", mca.ErrProtocol)
		}
	}
	return p.remote.Bytes(offset, length)
}

// CanLend reports whether Lend takes parts of buf.
func (p *Peer) CanLend(buf []byte) bool {
	_, ok := p.Share(buf)
	return ok
}

// Lend sends a frame without copying its body, of up to MaxLent bytes, which
// must stay unchanged until Returned(ticket). It returns false if there is no
// room now.
func (p *Peer) Lend(kind uint8, word uint64, body []byte) (ticket uint64, ok bool) {
	offset, ok := p.Share(body)
	if !ok || !p.reserveElsewhere(newMark(kind, formLent, len(body)), word, offset) {
		return 0, false
	}
	p.Commit()
	return p.head, true
}

// Returned reports whether the peer is done with a lent body, and so with all
// earlier ones.
func (p *Peer) Returned(ticket uint64) bool {
	if p.passed() >= ticket {
		return true
	}
	p.group.starved = true
	return false
}
