package ring

import (
	"encoding/binary"
	"sync/atomic"

	"github.com/gomca/gomca/mca/shm"
)

// place gives waiting records to the Placer. It stops, with refused set, at one that
// read must deal with, such as one that makes no sense.
func (p *Peer) place() (records int) {
	p.refused = p.Placer == nil
	if p.refused {
		return 0
	}
	for engine := p.group.engine; records < maxBurst; {
		record := p.in[int(p.tail)&(len(p.in)-1):]
		mark := atomic.LoadUint64(shm.Word(record, 0))
		// The reply slot is looked at second, so that the ring cannot overtake it.
		first := markOf(p.take)
		inReplySlot := first != p.spent && uint32(first>>32) == stampAt(p.tail)
		if inReplySlot {
			record, mark = p.take[:], first
		} else if uint32(mark>>32) != stampAt(p.tail) {
			break
		} else if mark&formMask != formInline {
			if mark&formMask != formPad {
				return records + p.placePooled(mark, record)
			}
			p.tail += uint64(len(record))
			records++
			continue
		}
		length := markLength(mark)
		if length > len(record)-recordHead {
			p.refused = true
			break
		}
		dst, ok := p.Placer.PlaceDirect(p.Rank, uint8(mark), binary.LittleEndian.Uint64(record[8:]), length)
		if !ok {
			p.refused = true
			break
		}
		shm.CopyShort(dst, record[recordHead:recordHead+length])
		if inReplySlot {
			p.passReplySlot(mark)
		} else {
			p.passInline(length)
		}
		records++
		if engine.Satisfied() {
			break
		}
	}
	if !p.refused {
		p.endBurst()
	}
	return records
}

// placePooled ends a burst, since a long copy should let others have a turn.
func (p *Peer) placePooled(mark uint64, record []byte) (records int) {
	length, chunk := markLength(mark), binary.LittleEndian.Uint64(record[recordHead:])
	p.refused = true
	if mark&formMask != formPooled || chunk >= uint64(p.group.layout.Chunks) || length > MaxBody {
		return 0
	}
	dst, ok := p.Placer.PlaceDirect(p.Rank, uint8(mark), binary.LittleEndian.Uint64(record[8:]), length)
	if !ok {
		return 0
	}
	p.refused = false
	p.pooled = p.group.chunk(p.slot, int(chunk), length)
	p.Drain(dst, p.pooled)
	p.pooled = nil
	p.passElsewhere()
	p.endBurst()
	return 1
}
