package ring

import (
	"encoding/binary"
	"sync/atomic"

	"github.com/gomca/gomca/mca/shm"
)

// reader is the receiving half of a peer.
type reader struct {
	in        []byte
	tail      uint64 // where the next record will be
	published uint64 // the value of myTail
	myTail    *uint64
	expected  int    // the length of the last body, if that was in the ring
	pooled    []byte // the body being received, if it is in a chunk and not yet drained
	refused   bool   // the next record is for the Receiver
}

// maxBurst bounds one peer's share of a poll, in ring records.
const maxBurst = 256

func (p *Peer) ready() bool {
	return uint32(atomic.LoadUint64(shm.Word(p.in, int(p.tail)&(len(p.in)-1)))>>32) == stampAt(p.tail) || markOf(p.take) != p.spent
}

// Drained reports that no frame from the peer is waiting.
func (p *Peer) Drained() bool { return !p.ready() }

// prepare does, while no record is waiting, what would otherwise delay the next.
func (p *Peer) prepare() {
	if p.tail-p.published >= uint64(len(p.in)/8) {
		p.publishTail()
	}
	// Watching all the lines of a likely record lets them arrive together.
	if p.expected > recordAlign-recordHead && p.expected <= shortBody {
		at := int(p.tail) & (len(p.in) - 1)
		shm.Prefetch(p.in[at&^(line-1) : min(len(p.in), at+recordHead+p.expected)])
	}
}

// read delivers waiting records. The writer can change them at any time, so
// each field is loaded once, checked, and then used.
func (p *Peer) read() (records int) {
	engine := p.group.engine
	if p.Receiver == nil {
		p.violate("it sent a frame over a ring that is not in use")
		return 0
	}
	for records < maxBurst {
		record := p.in[int(p.tail)&(len(p.in)-1):]
		mark := atomic.LoadUint64(shm.Word(record, 0))
		// The reply slot is looked at second, so that the ring cannot overtake it.
		if first := markOf(p.take); first != p.spent && uint32(first>>32) == stampAt(p.tail) {
			if !p.readReplySlot(first) {
				break
			}
			records++
			if engine.Satisfied() {
				break
			}
			continue
		}
		if uint32(mark>>32) != stampAt(p.tail) {
			break
		}
		if mark&formMask != formInline {
			if !p.readElsewhere(mark, record) {
				break
			}
			records++
			if mark&formMask == formPad {
				continue
			}
			break // a long copy: let others have a turn
		}
		length := markLength(mark)
		if length > len(record)-recordHead {
			p.violate("a record of %d bytes runs past the end of the ring", length)
			break
		}
		if !p.Receiver.Receive(uint8(mark), binary.LittleEndian.Uint64(record[8:]), record[recordHead:recordHead+length]) {
			break
		}
		p.passInline(length)
		records++
		if engine.Satisfied() {
			break
		}
	}
	p.endBurst()
	return records
}

func (p *Peer) passInline(length int) {
	p.tail += recordSize(length)
	p.expected = length
}

func (p *Peer) endBurst() {
	p.expectAnswer()
	p.run, p.fetched = 0, 0
	// A blocked writer has filled over half of the ring, so this always frees it.
	if p.tail-p.published >= uint64(len(p.in)/4) {
		p.publishTail()
	}
}

func (p *Peer) readElsewhere(mark uint64, record []byte) bool {
	length, place := markLength(mark), binary.LittleEndian.Uint64(record[recordHead:])
	var body []byte
	switch mark & formMask {
	case formPad:
		p.tail += uint64(len(record))
		return true
	case formPooled:
		if place >= uint64(p.group.layout.Chunks) || length > MaxBody {
			p.violate("a record names %d bytes in chunk %d", length, place)
			return false
		}
		body = p.group.chunk(p.slot, int(place), length)
		p.pooled = body
	case formLent:
		var err error
		body, err = p.Map(place, length)
		if err != nil {
			p.end(err)
			return false
		}
	}
	taken := p.Receiver.Receive(uint8(mark), binary.LittleEndian.Uint64(record[8:]), body)
	body, p.pooled = p.pooled, nil
	if !taken {
		return false
	}
	shm.Spoil(body)
	p.passElsewhere()
	return true
}

func (p *Peer) passElsewhere() {
	p.tail += recordAlign
	p.expected = 0
	p.publishTail()
}

// Drain copies body to dst, which has room. If that is the body being received,
// it may be destroyed, which is faster, and the receiver must take the frame.
func (p *Peer) Drain(dst, body []byte) {
	if len(p.pooled) == 0 || len(body) == 0 || &body[0] != &p.pooled[0] {
		shm.Copy(dst, body)
		return
	}
	p.pooled = nil
	if shm.Overwrites(len(body)) && p.Introduced() {
		shm.Copy(dst, body)
	} else {
		shm.Drain(dst, body)
	}
}

func (p *Peer) publishTail() {
	for at, size := (p.published+line-1)&^(line-1), uint64(len(p.in)); at+line <= p.tail; {
		end := min(p.tail&^(line-1), (at|(size-1))+1)
		shm.Spoil(p.in[at&(size-1):][:end-at])
		at = end
	}
	p.published = p.tail
	shm.Publish(p.myTail, p.tail)
	if atomic.LoadUint64(p.state) == asleepForRoom {
		p.ringBell()
	}
}
