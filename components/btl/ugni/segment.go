package ugni

import (
	"sync/atomic"

	"github.com/gomca/gomca/mca/shm"
)

const memorySize = 2 << 20

// The layout of a rank's segment, which is what the model has for a card:
//
//	armed | overrun | events taken | events given | memory | events | a mailbox for each rank
//
// A mailbox is a word that its writer sets when it is out of credit, and its places.
const (
	armedAt   = 0
	overrunAt = armedAt + shm.CacheLine
	takenAt   = overrunAt + shm.CacheLine
	givenAt   = takenAt + shm.CacheLine
	memoryAt  = givenAt + shm.CacheLine
	eventsAt  = memoryAt + memorySize
)

type segment struct {
	sizes
	bytes []byte
}

// placeSize holds a length, which is the last word written, and a message.
func (s sizes) placeSize() int { return shm.AlignUp(4+s.shortLimit, shm.CacheLine) }

// mailboxAt is also where the mailboxes of that many ranks end.
func (s sizes) mailboxAt(writer int) int {
	return eventsAt + shm.AlignUp(4*s.remoteDepth, shm.CacheLine) + writer*(shm.CacheLine+s.credits*s.placeSize())
}

func (s segment) word(offset int) *uint32 { return shm.Word32(s.bytes, offset) }

func (s segment) memory() []byte { return s.bytes[memoryAt:eventsAt] }

func (s segment) starved(writer int) *uint32 { return s.word(s.mailboxAt(writer)) }

// place returns the nth place of a mailbox. Its length is 0 while it is free.
func (s segment) place(writer int, n uint) (length *uint32, message []byte) {
	at := s.mailboxAt(writer) + shm.CacheLine + int(n%uint(s.credits))*s.placeSize()
	return s.word(at), s.bytes[at+4:][:s.shortLimit]
}

func (s segment) event(n uint32) *uint32 { return s.word(eventsAt + 4*int(n%uint32(s.remoteDepth))) }

// giveEvent adds to the remote completion queue, or marks it as overrun.
func (s segment) giveEvent(instance int, lose bool) {
	for !lose {
		n := atomic.LoadUint32(s.word(givenAt))
		lose = int32(n-atomic.LoadUint32(s.word(takenAt))) >= int32(s.remoteDepth)
		if !lose && atomic.CompareAndSwapUint32(s.word(givenAt), n, n+1) {
			atomic.StoreUint32(s.event(n), uint32(instance)+1)
			return
		}
	}
	atomic.StoreUint32(s.word(overrunAt), 1)
}

func (s segment) hasEvent() bool {
	return atomic.LoadUint32(s.word(overrunAt))|atomic.LoadUint32(s.event(*s.word(takenAt))) != 0
}

func (s segment) takeEvent() event {
	if !s.hasEvent() {
		return event{}
	}
	if takeFlag(s.word(overrunAt)) {
		return event{status: overrun}
	}
	instance := atomic.SwapUint32(s.event(*s.word(takenAt)), 0) - 1
	atomic.AddUint32(s.word(takenAt), 1)
	return event{status: success, id: instance}
}

func takeFlag(flag *uint32) bool {
	return atomic.LoadUint32(flag) != 0 && atomic.SwapUint32(flag, 0) != 0
}
