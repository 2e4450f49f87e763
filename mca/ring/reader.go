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
}

// maxBurst bounds one peer's share of a poll, in ring records.
const maxBurst = 256

func (r *reader) ready() bool {
	return uint32(atomic.LoadUint64(shm.Word(r.in, int(r.tail)&(len(r.in)-1)))>>32) == stampAt(r.tail)
}

// Drained reports that no frame from the peer is waiting.
func (p *Peer) Drained() bool { return !p.ready() }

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
		p.tail += recordSize(length)
		records++
		if engine.Satisfied() {
			break
		}
	}
	// A blocked writer has filled over half of the ring, so this always frees it.
	if p.tail-p.published >= uint64(len(p.in)/4) {
		p.publishTail()
	}
	return records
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
	case formLent:
		var err error
		if body, err = p.Map(place, length); err != nil {
			p.end(err)
			return false
		}
	}
	if !p.Receiver.Receive(uint8(mark), binary.LittleEndian.Uint64(record[8:]), body) {
		return false
	}
	p.tail += recordAlign
	p.publishTail()
	return true
}

func (p *Peer) publishTail() {
	p.published = p.tail
	shm.Publish(p.myTail, p.tail)
	if atomic.LoadUint64(p.state) == asleepForRoom {
		p.ringBell()
	}
}
