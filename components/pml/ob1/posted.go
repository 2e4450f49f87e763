package ob1

import (
	"math/bits"

	"github.com/gomca/gomca/internal/queue"
	"github.com/gomca/gomca/mca/pml"
)

// posted holds the receives that wait for messages.
//
// Most messages match the oldest receive, so a receive is indexed only once a
// message has had to look past it. Every indexed receive is therefore older
// than every fresh one.
type posted struct {
	fresh   []*pml.Request // those from oldest on; a queue.FIFO would cost a call
	oldest  int
	index   index[receive]
	byShape [shapes]int // how many are indexed
	shapes  uint        // a bit for each shape that has any
	age     uint64
	spare   *node[receive]                  // a list, by prev
	known   map[*pml.Request]*node[receive] // the indexed ones that a cancel has had to look at
}

type receive struct {
	request *pml.Request
	age     uint64
}

// tryAdd returns false if there is no room.
func (q *posted) tryAdd(r *pml.Request) bool {
	if q.oldest == len(q.fresh) {
		q.fresh, q.oldest = q.fresh[:0], 0
	}
	if len(q.fresh) == cap(q.fresh) {
		return false
	}
	q.fresh = queue.Extend(q.fresh, r)
	return true
}

func (q *posted) add(r *pml.Request) {
	if q.tryAdd(r) {
		return
	}
	if 2*q.oldest >= len(q.fresh) {
		q.fresh, q.oldest = q.fresh[:copy(q.fresh, q.fresh[q.oldest:])], 0
	}
	q.fresh = append(q.fresh, r)
}

// match is a receive and where it stands, until the queue changes.
type match struct {
	request *pml.Request   // nil if there is none
	node    *node[receive] // nil for the oldest fresh one
	bucket  int
}

// next is the receive for a message that the oldest one names exactly, or nil.
func (q *posted) next(message pml.Envelope) *pml.Request {
	if q.index.used > 0 || q.oldest >= len(q.fresh) || q.fresh[q.oldest].Envelope != message {
		return nil
	}
	return q.fresh[q.oldest]
}

// find returns the oldest receive that matches a message, unless it needs makeRoom first.
func (q *posted) find(message pml.Envelope) (found match, sure bool) {
	for set := q.shapes; set != 0; set &= set - 1 {
		i := q.index.find(patternFor(message, bits.TrailingZeros(set)))
		if n := q.index.buckets[i].first; n != nil && (found.node == nil || n.value.age < found.node.value.age) {
			found = match{n.value.request, n, i}
		}
	}
	for found.request == nil && q.oldest < len(q.fresh) {
		if r := q.fresh[q.oldest]; r.Envelope.Matches(message) {
			found.request = r
		} else if !q.indexOldest() {
			return found, false
		}
	}
	return found, true
}

// indexOldest moves the oldest fresh receive to the index, if there is room.
func (q *posted) indexOldest() bool {
	n := q.spare
	if n == nil || q.index.full() {
		return false
	}
	r := q.fresh[q.oldest]
	q.oldest++
	q.spare = n.prev
	q.age++
	n.value = receive{r, q.age}
	q.index.push(r.Envelope, n)
	shape := shapeOf(r.Envelope)
	q.byShape[shape]++
	q.shapes |= 1 << shape
	return true
}

func (q *posted) makeRoom() {
	q.index.makeRoom()
	if q.spare == nil {
		nodes := make([]node[receive], 64)
		for i := range nodes {
			nodes[i].prev, q.spare = q.spare, &nodes[i]
		}
	}
}

// drop removes a match, which known must not hold.
func (q *posted) drop(found match) {
	if found.node == nil {
		q.oldest++
	} else {
		q.dropIndexed(found)
	}
}

func (q *posted) dropIndexed(found match) {
	q.index.remove(found.bucket, found.node)
	shape := shapeOf(found.request.Envelope)
	q.byShape[shape]--
	if q.byShape[shape] == 0 {
		q.shapes &^= 1 << shape
	}
	found.node.prev, q.spare = q.spare, found.node
}

// dropNewest removes r, which was the last to be added, and which known does not hold.
func (q *posted) dropNewest(r *pml.Request) {
	if q.oldest < len(q.fresh) {
		q.fresh = q.fresh[:len(q.fresh)-1]
		return
	}
	bucket := q.index.find(r.Envelope)
	q.dropIndexed(match{r, q.index.buckets[bucket].first.prev, bucket})
}

// take removes the oldest receive that matches a message.
func (q *posted) take(message pml.Envelope) *pml.Request {
	found, sure := q.find(message)
	for !sure {
		q.makeRoom()
		found, sure = q.find(message)
	}
	if found.request != nil {
		delete(q.known, found.request)
		q.drop(found)
	}
	return found.request
}

func (q *posted) indexAll() {
	for q.oldest < len(q.fresh) {
		if !q.indexOldest() {
			q.makeRoom()
		}
	}
}

// all yields every receive, in no order.
func (q *posted) all(yield func(*pml.Request) bool) {
	for _, r := range q.fresh[q.oldest:] {
		if !yield(r) {
			return
		}
	}
	for _, b := range q.index.buckets {
		for n := b.first; n != nil; n = b.after(n) {
			if !yield(n.value.request) {
				return
			}
		}
	}
}

// remove withdraws a receive, and reports whether it was still waiting.
func (q *posted) remove(r *pml.Request) bool {
	q.indexAll()
	if q.index.used == 0 {
		return false
	}
	place := q.index.find(r.Envelope)
	if first := q.index.buckets[place].first; first != nil {
		q.learnNodes(first.prev)
	}
	n := q.known[r]
	if n != nil {
		delete(q.known, r)
		q.dropIndexed(match{r, n, place})
	}
	return n != nil
}

// learnNodes adds a bucket's nodes to known, from its newest back to those that
// are there already.
func (q *posted) learnNodes(n *node[receive]) {
	if q.known == nil {
		q.known = map[*pml.Request]*node[receive]{}
	}
	for ; q.known[n.value.request] == nil; n = n.prev {
		q.known[n.value.request] = n
	}
}
