package ob1

import (
	"iter"
	"math/bits"

	"github.com/gomca/gomca/mca/pml"
)

// message is one that has arrived before its receive.
type message struct {
	arrival
	data      []byte
	inOrder   node[*message]
	byShape   [shapes]node[*message]
	nextSpare *message
}

// unexpected holds the messages that wait for receives.
//
// Like a posted receive, a message is indexed only when it has been looked
// past, and then only for the shape of the pattern that was looking.
type unexpected struct {
	inOrder list[*message]
	index   index[*message]
	// lastIndexed is, for each shape, the newest message indexed for it, if any
	// is. All older ones are indexed too.
	lastIndexed [shapes]*node[*message]
	spare       [bits.UintSize]spareMessages // by sizeClass
}

func sizeClass(size int) int { return bits.Len(uint(max(size, 8) - 1)) }

// spareMessages is a list of those free for reuse, whose data have one capacity.
type spareMessages struct {
	first *message
	count int
}

// maxSpare bounds what a burst leaves behind.
const maxSpare = 1 << 17

// reuse returns a spare message with that much data, or nil.
func (q *unexpected) reuse(size int) *message {
	spare := &q.spare[sizeClass(size)]
	msg := spare.first
	if msg != nil {
		spare.first = msg.nextSpare
		spare.count--
		msg.data = msg.data[:size]
	}
	return msg
}

// hold copies a message.
func (q *unexpected) hold(a *arrival, data []byte) *message {
	msg := q.reuse(len(data))
	if msg == nil {
		msg = &message{data: make([]byte, len(data), 1<<sizeClass(len(data)))}
		msg.inOrder.value = msg
	}
	msg.arrival = *a
	copy(msg.data, data)
	return msg
}

func (q *unexpected) release(msg *message) {
	if spare := &q.spare[sizeClass(len(msg.data))]; spare.count < maxSpare {
		msg.nextSpare, spare.first = spare.first, msg
		spare.count++
	}
}

func (q *unexpected) add(msg *message) { q.inOrder.push(&msg.inOrder) }

// find returns the oldest message that a pattern matches.
func (q *unexpected) find(pattern pml.Envelope) *message {
	for {
		if msg, sure := q.search(pattern); sure {
			return msg
		}
		q.index.makeRoom()
	}
}

// search is find, unless the index needs room first.
func (q *unexpected) search(pattern pml.Envelope) (found *message, sure bool) {
	shape, next := shapeOf(pattern), q.inOrder.first
	if last := q.lastIndexed[shape]; last != nil {
		if n := q.index.buckets[q.index.find(pattern)].first; n != nil {
			return n.value, true
		}
		next = q.inOrder.after(last)
	}
	for ; next != nil; next = q.inOrder.after(next) {
		msg := next.value
		if pattern.Matches(msg.envelope) {
			return msg, true
		}
		if q.index.full() {
			return nil, false
		}
		msg.byShape[shape].value = msg
		q.index.push(patternFor(msg.envelope, shape), &msg.byShape[shape])
		q.lastIndexed[shape] = next
	}
	return nil, true
}

func (q *unexpected) remove(msg *message) {
	for shape := 0; shape < shapes && q.index.used > 0; shape++ {
		n := &msg.byShape[shape]
		if n.next == nil {
			continue
		}
		q.index.remove(q.index.find(patternFor(msg.envelope, shape)), n)
		if q.lastIndexed[shape] == &msg.inOrder {
			q.lastIndexed[shape] = msg.inOrder.prev
			if q.inOrder.first == &msg.inOrder {
				q.lastIndexed[shape] = nil
			}
		}
	}
	q.inOrder.remove(&msg.inOrder)
}

// Unmatched lists the messages and their sizes, for the account of a job that hangs.
func (m *module) Unmatched() iter.Seq2[pml.Envelope, int] {
	return func(yield func(pml.Envelope, int) bool) {
		held := &m.unexpected.inOrder
		for n := held.first; n != nil && yield(n.value.envelope, n.value.size); {
			n = held.after(n)
		}
	}
}
