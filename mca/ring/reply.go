package ring

import (
	"encoding/binary"
	"sync/atomic"
	"time"

	"github.com/gomca/gomca/mca/shm"
)

// replySlot is a cache line that two members share, with room for one short record
// from each. It is a way round the ring for an answer: a writer must first fetch
// a line of its ring, but has this one already, from reading the question.
// Between distant processors that halves the time of a message.
//
// A record in the reply slot takes no place in the ring. It comes just before the
// ring's record that has the same stamp. Its reader clears its mark: at once, or
// as it answers if answers are slow.
type replySlot struct {
	give, take *[recordAlign]byte
	spent      uint64 // the mark of the record in take, if that has been read and not cleared
	answering  bool   // nothing short has been sent since the last read
	near       bool   // reads follow each other too closely for the reply slot to gain
	slow       bool   // reads are far apart
	reads      uint8
	batches    uint8
	timed      time.Duration
	toBeat     time.Duration // the trip before near was reversed for a trial, or 0
}

// nearTrip is the time there and back below which the processors are so near that
// the asker, who polls the reply slot, takes it back before the answer is in it.
const nearTrip = 280 * time.Nanosecond

// slowTrip is the time above which an answer is likely to take a while, as in an interpreter.
// The asker would then take the line back after it was cleared, and it would be fetched twice.
const slowTrip = 2 * nearTrip

// Between those two times the processors may be near and slow, or distant and quick.
// So one batch of reads in trialEvery tries the other way.
const trialEvery = 32

var epoch = time.Now()

// expectAnswer follows each read.
func (h *replySlot) expectAnswer() {
	h.reads++
	if h.reads == 0 {
		h.clock()
	}
	h.answering = !h.near
}

// clock is called once in 256 reads.
func (h *replySlot) clock() {
	now := time.Since(epoch)
	h.choose((now - h.timed) / 256)
	h.timed = now
}

// choose decides on the way of the next batch of reads, from the mean trip of the last.
func (h *replySlot) choose(trip time.Duration) {
	toBeat := h.toBeat
	h.toBeat, h.slow = 0, trip > slowTrip
	h.batches++
	switch {
	case toBeat != 0:
		h.near = h.near == (trip < toBeat)
	case trip < nearTrip || h.slow:
		h.near = !h.slow
	case h.batches%trialEvery == 0:
		h.near, h.toBeat = !h.near, trip
	}
}

func newReplySlot(mem []byte, me, other int) replySlot {
	half := func(writer, reader int) *[recordAlign]byte {
		if writer > reader {
			return (*[recordAlign]byte)(mem[recordAlign:])
		}
		return (*[recordAlign]byte)(mem)
	}
	return replySlot{give: half(me, other), take: half(other, me)}
}

// markOf is 0 if that half of a reply slot is empty.
func markOf(half *[recordAlign]byte) uint64 { return atomic.LoadUint64(shm.Word(half[:], 0)) }

// answer is Send, for a short frame that has room in the ring, unless the reply slot is taken.
func (p *Peer) answer(kind uint8, word uint64, body []byte) bool {
	p.answering = false
	if p.spent != 0 {
		p.spent = 0
		shm.Publish(shm.Word(p.take[:], 0), 0)
	}
	if markOf(p.give) != 0 {
		return false
	}
	shm.CopyShort(p.give[recordHead:], body)
	p.seal(p.give, newMark(kind, formReplySlot, len(body)), word)
	p.Wake()
	return true
}

func (p *Peer) readReplySlot(mark uint64) (taken bool) {
	length := markLength(mark)
	if length > recordAlign-recordHead {
		p.violate("a record of %d bytes runs past the end of the reply slot", length)
		return false
	}
	taken = p.Receiver.Receive(uint8(mark), binary.LittleEndian.Uint64(p.take[8:]), p.take[recordHead:][:length])
	if taken {
		p.passReplySlot(mark)
	}
	return taken
}

func (p *Peer) passReplySlot(mark uint64) {
	if p.slow {
		p.spent = mark
	} else {
		shm.Publish(shm.Word(p.take[:], 0), 0)
	}
	p.expected = 0
}
