package ring

import (
	"encoding/binary"
	"sync/atomic"

	"github.com/gomca/gomca/mca/shm"
)

// writer is the sending half of a peer. Positions count bytes since the start.
type writer struct {
	out         []byte
	head        uint64 // where the next record goes
	limit       uint64 // records may end here without another look at theirTail
	bodiesUntil uint64 // from here on, the last lap left a mark wherever a record can begin
	maxInline   int
	run         int    // how many short records have been sent since the last read
	fetched     uint64 // the lines before this have been prefetched for that run
	theirTail   *uint64
	claimed     struct{ mark, word, size uint64 }
	loans       []loan // chunks that the reader has not passed, oldest first
}

// Send copies a frame, whose body has at most MaxBody bytes, to the peer. It
// returns false if there is no room now.
func (p *Peer) Send(kind uint8, word uint64, body []byte) bool {
	if len(body) > recordAlign-recordHead || p.head+recordAlign > p.limit {
		return p.sendLong(kind, word, body)
	}
	if p.answering && p.answer(kind, word, body) {
		return true
	}
	// Most of a short message's time goes on calls, so this path makes none.
	record := (*[recordAlign]byte)(p.out[p.head&uint64(len(p.out)-1):])
	shm.CopyShort(record[recordHead:], body)
	if p.head < p.bodiesUntil {
		p.defuse(p.head + recordAlign)
	}
	p.seal(record, newMark(kind, formInline, len(body)), word)
	p.head += recordAlign
	p.run++
	if p.run > 1 && p.head+fetchAhead > p.fetched {
		p.fetchLines()
	}
	p.Wake()
	return true
}

// A run of short records keeps fetchAhead bytes of the ring prefetched, a batch at a time.
// It leaves alone the nearest lines, which the reader may be polling.
const fetchAhead, fetchBatch, fetchSkip = 32 * line, 4 * line, 2 * line

// fetchLines takes the lines of the next records from the reader, many at once. The
// engine's lock makes each send wait for the store of the one before, so without this a
// run would get its lines one at a time.
func (w *writer) fetchLines() {
	from := max(w.fetched, (w.head+fetchSkip)&^(line-1))
	to := min((w.head+fetchAhead+fetchBatch)&^(line-1), w.limit)
	if from < to {
		shm.PrefetchToWrite(w.out[from&uint64(len(w.out)-1):][:to-from])
		w.fetched = to
	}
}

func (p *Peer) sendLong(kind uint8, word uint64, body []byte) bool {
	dst, ok := p.Claim(kind, word, len(body))
	if !ok {
		return false
	}
	if p.claimed.mark&formMask == formPooled {
		p.group.fillSpace.Fill(dst, body)
		p.Commit()
		if !shm.Overwrites(len(body)) {
			p.prepareChunk(len(body))
		}
		return true
	}
	// The reader keeps taking back the line of the mark, so that is written last.
	if first := line - recordHead - int(p.head%line); len(body) > first {
		copy(dst[first:], body[first:])
		body = body[:first]
	}
	copy(dst, body)
	p.Commit()
	return true
}

// Claim is the first half of Send, for a caller that writes the body in place.
// Commit must follow before anything else is sent.
func (p *Peer) Claim(kind uint8, word uint64, length int) (body []byte, ok bool) {
	if length > p.maxInline || length > shortBody && p.chunkToSpare() {
		return p.claimChunk(kind, word, length)
	}
	return p.reserve(newMark(kind, formInline, length), word, length)
}

// Commit sends the frame that was claimed.
func (p *Peer) Commit() { p.publish(p.claimed.mark, p.claimed.word, p.claimed.size) }

// reserve claims a record that holds inline bytes.
func (p *Peer) reserve(mark, word uint64, inline int) ([]byte, bool) {
	size := recordSize(inline)
	if p.head+size > p.limit && !p.makeRoom(size) {
		return nil, false
	}
	p.claimed.mark, p.claimed.word, p.claimed.size = mark, word, size
	return p.out[p.head&uint64(len(p.out)-1):][recordHead : recordHead+inline], true
}

// reserveElsewhere claims a record that says where its body is.
func (p *Peer) reserveElsewhere(mark, word, place uint64) bool {
	dst, ok := p.reserve(mark, word, 8)
	if ok {
		binary.LittleEndian.PutUint64(dst, place)
	}
	return ok
}

func (p *Peer) publish(mark, word, size uint64) {
	next := p.head + size
	if size > recordAlign {
		p.bodiesUntil = next + uint64(len(p.out))
	}
	p.defuse(next)
	p.seal((*[recordAlign]byte)(p.out[p.head&uint64(len(p.out)-1):]), mark, word)
	p.head = next
	p.Wake()
}

// defuse sees to it that an old body, where the reader will look next, is not
// taken for a record.
func (w *writer) defuse(position uint64) {
	if old := shm.Word(w.out, int(position)&(len(w.out)-1)); uint32(*old>>32) == stampAt(position) {
		*old = ^*old
	}
}

// seal makes the record at the head visible.
func (w *writer) seal(record *[recordAlign]byte, mark, word uint64) {
	binary.LittleEndian.PutUint64(record[8:], word)
	shm.Publish(shm.Word(record[:], 0), mark|uint64(stampAt(w.head))<<32)
}

// makeRoom raises the limit so that a record of that size fits, if it can.
func (p *Peer) makeRoom(size uint64) bool {
	if p.limit == 0 {
		p.group.announce(p.slot)
	}
	ringSize := uint64(len(p.out))
	free, lapEnd := p.passed()+ringSize, (p.head|(ringSize-1))+1
	if p.head+size > lapEnd && lapEnd+size <= free {
		p.publish(formPad, 0, lapEnd-p.head)
		lapEnd += ringSize
	}
	p.limit = min(free, lapEnd)
	if p.head+size > p.limit {
		p.group.starved = true
		return false
	}
	return true
}

// passed is the position before which the reader has finished with everything.
func (p *Peer) passed() uint64 {
	tail, ringSize := atomic.LoadUint64(p.theirTail), uint64(len(p.out))
	if p.head-tail > ringSize {
		p.group.overrun = p
		return max(p.head, ringSize) - ringSize
	}
	return tail
}
