package ob1

import (
	"math/bits"

	"github.com/gomca/gomca/mca/pml"
)

// A pattern's shape says which of its fields are wildcards.
const (
	anySource = 1
	anyTag    = 2
	shapes    = 4
)

func shapeOf(pattern pml.Envelope) (shape int) {
	if pattern.Peer == pml.AnySource {
		shape |= anySource
	}
	if pattern.Tag == pml.AnyTag {
		shape |= anyTag
	}
	return shape
}

// patternFor returns the one pattern of that shape that matches a message.
func patternFor(message pml.Envelope, shape int) pml.Envelope {
	if shape&anySource != 0 {
		message.Peer = pml.AnySource
	}
	if shape&anyTag != 0 {
		message.Tag = pml.AnyTag
	}
	return message
}

// node is a member of a circular list, or of none if next is nil.
type node[T any] struct {
	prev, next *node[T]
	value      T
}

// list holds nodes, oldest first.
type list[T any] struct{ first *node[T] }

func (l *list[T]) push(n *node[T]) {
	if l.first == nil {
		l.first, n.prev, n.next = n, n, n
		return
	}
	n.prev, n.next = l.first.prev, l.first
	n.prev.next, n.next.prev = n, n
}

func (l *list[T]) remove(n *node[T]) {
	if l.first == n {
		l.first = l.after(n)
	}
	n.prev.next, n.next.prev = n.next, n.prev
	n.next = nil
}

func (l *list[T]) after(n *node[T]) *node[T] {
	if n.next == l.first {
		return nil
	}
	return n.next
}

// index keeps a list for each pattern, in a table with linear probing. It takes
// a third of the time of a Go map.
type index[T any] struct {
	buckets []bucket[T] // a power of two, at most a quarter of them in use
	shift   uint
	used    int
}

type bucket[T any] struct {
	pattern pml.Envelope
	list[T]
}

// home scatters runs of eight tags, and gives the tags of a run every other place
// in a row, so that neighbouring tags share cache lines and seldom collide.
func home(p pml.Envelope, shift uint) int {
	key := uint64(p.Tag>>3) + uint64(p.Peer)*0x1d8e4e27c47d124f + uint64(p.Context)*0x589965cc75374cc3
	return int(key*0x9e3779b97f4a7c15>>(shift&63)) ^ int(p.Tag&7)<<1
}

// find returns the place of a pattern's bucket, or of the empty one that it
// would take. The table must not be empty.
func (x *index[T]) find(pattern pml.Envelope) int {
	i := home(pattern, x.shift)
	for x.buckets[i].first != nil && x.buckets[i].pattern != pattern {
		i = (i + 1) & (len(x.buckets) - 1)
	}
	return i
}

func (x *index[T]) full() bool { return 4*x.used >= len(x.buckets) }

// push needs a table that is not full.
func (x *index[T]) push(pattern pml.Envelope, n *node[T]) {
	b := &x.buckets[x.find(pattern)]
	if b.first == nil {
		b.pattern = pattern
		x.used++
	}
	b.push(n)
}

// remove takes n out of the bucket at i.
func (x *index[T]) remove(i int, n *node[T]) {
	x.buckets[i].remove(n)
	if x.buckets[i].first != nil {
		return
	}
	x.used--
	// Close the gap, so that no later bucket is cut off from its home.
	mask := len(x.buckets) - 1
	for j := (i + 1) & mask; x.buckets[j].first != nil; j = (j + 1) & mask {
		if (j-home(x.buckets[j].pattern, x.shift))&mask >= (j-i)&mask {
			x.buckets[i], x.buckets[j].first = x.buckets[j], nil
			i = j
		}
	}
}

func (x *index[T]) makeRoom() {
	if !x.full() {
		return
	}
	old := x.buckets
	x.buckets = make([]bucket[T], max(16, 2*len(old)))
	x.shift = uint(bits.LeadingZeros64(uint64(len(x.buckets) - 1)))
	for _, b := range old {
		if b.first != nil {
			x.buckets[x.find(b.pattern)] = b
		}
	}
}
