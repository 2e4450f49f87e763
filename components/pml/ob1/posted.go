package ob1

import (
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
	age     uint64
	nodes   queue.Pool[node[receive]]
	known   map[*pml.Request]*node[receive] // the indexed ones that a cancel has had to look at
}

type receive struct {
	request *pml.Request
	age     uint64
}

func (q *posted) add(r *pml.Request) {
	if len(q.fresh) == cap(q.fresh) && 2*q.oldest >= len(q.fresh) {
		q.fresh, q.oldest = q.fresh[:copy(q.fresh, q.fresh[q.oldest:])], 0
	}
	q.fresh = append(q.fresh, r)
}

// next is take for a message that the oldest receive names exactly.
func (q *posted) next(message pml.Envelope) *pml.Request {
	if q.index.used > 0 || q.oldest >= len(q.fresh) || q.fresh[q.oldest].Envelope != message {
		return nil
	}
	q.oldest++
	return q.fresh[q.oldest-1]
}

// take removes the oldest receive that matches a message.
func (q *posted) take(message pml.Envelope) *pml.Request {
	if q.index.used > 0 {
		if r := q.takeIndexed(message); r != nil {
			return r
		}
	}
	for _, r := range q.fresh[q.oldest:] {
		q.oldest++
		if r.Envelope.Matches(message) {
			return r
		}
		q.addIndexed(r)
	}
	return nil
}

func (q *posted) addIndexed(r *pml.Request) {
	n := q.nodes.Get()
	q.age++
	n.value = receive{r, q.age}
	q.index.push(r.Envelope, n)
	q.byShape[shapeOf(r.Envelope)]++
}

func (q *posted) takeIndexed(message pml.Envelope) *pml.Request {
	var oldest *node[receive]
	var place int
	for shape := range shapes {
		if q.byShape[shape] == 0 {
			continue
		}
		i := q.index.find(patternFor(message, shape))
		if n := q.index.buckets[i].first; n != nil && (oldest == nil || n.value.age < oldest.value.age) {
			oldest, place = n, i
		}
	}
	if oldest == nil {
		return nil
	}
	return q.removeIndexed(place, oldest)
}

func (q *posted) removeIndexed(place int, n *node[receive]) *pml.Request {
	r := n.value.request
	q.index.remove(place, n)
	q.byShape[shapeOf(r.Envelope)]--
	if q.nodes.Put(n); len(q.known) > 0 {
		delete(q.known, r)
	}
	return r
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
	for ; q.oldest < len(q.fresh); q.oldest++ {
		q.addIndexed(q.fresh[q.oldest])
	}
	if q.index.used == 0 {
		return false
	}
	place := q.index.find(r.Envelope)
	if first := q.index.buckets[place].first; first != nil {
		q.learnNodes(first.prev)
	}
	n := q.known[r]
	if n != nil {
		q.removeIndexed(place, n)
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
