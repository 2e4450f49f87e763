package ob1

import (
	"iter"
	"math/bits"

	"github.com/gomca/gomca/internal/queue"
	"github.com/gomca/gomca/mca/pml"
)

// message is one that has arrived before its receive.
type message struct {
	arrival
	data    []byte
	inOrder node[*message]
	byShape [shapes]node[*message]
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
	spare       [bits.UintSize]queue.Pool[message] // by sizeClass
}

func sizeClass(size int) int { return bits.Len(uint(max(size, 8) - 1)) }

// hold copies a message.
func (q *unexpected) hold(a *arrival, data []byte) *message {
	class := sizeClass(len(data))
	msg := q.spare[class].Get()
	if msg.inOrder.value == nil {
		msg.inOrder.value = msg
	}
	if len(data) > cap(msg.data) {
		msg.data = make([]byte, 0, 1<<class)
	}
	msg.arrival, msg.data = *a, append(msg.data[:0], data...)
	return msg
}

func (q *unexpected) release(msg *message) { q.spare[sizeClass(len(msg.data))].Put(msg) }

func (q *unexpected) add(msg *message) { q.inOrder.push(&msg.inOrder) }

// find returns the oldest message that a pattern matches.
func (q *unexpected) find(pattern pml.Envelope) *message {
	if q.inOrder.first == nil {
		return nil
	}
	return q.search(pattern)
}

func (q *unexpected) search(pattern pml.Envelope) *message {
	shape, next := shapeOf(pattern), q.inOrder.first
	if last := q.lastIndexed[shape]; last != nil {
		if n := q.index.buckets[q.index.find(pattern)].first; n != nil {
			return n.value
		}
		next = q.inOrder.after(last)
	}
	for ; next != nil; next = q.inOrder.after(next) {
		msg := next.value
		if pattern.Matches(msg.envelope) {
			return msg
		}
		msg.byShape[shape].value = msg
		q.index.push(patternFor(msg.envelope, shape), &msg.byShape[shape])
		q.lastIndexed[shape] = next
	}
	return nil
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
