// Package intervals keeps disjoint ranges of an address space in order, so that
// an allocator finds one by its place or by its size in logarithmic time.
package intervals

import "math/rand/v2"

// Interval is Size units from Start on.
type Interval[V any] struct {
	Start, Size int
	Value       V
}

// End is the first unit beyond the interval.
func (i Interval[V]) End() int { return i.Start + i.Size }

// Tree is a set of intervals with different starts. The zero value is empty. It
// reuses its nodes, and so allocates only when it is larger than ever before.
type Tree[V any] struct {
	root  *node[V]
	spare *node[V] // a list, through right
}

// node is part of a treap: a search tree by Start, and a heap by a random
// priority, which keeps it shallow. No answer depends on the priorities.
type node[V any] struct {
	Interval[V]
	left, right *node[V]
	priority    uint32
	largest     int // the greatest Size here and below
}

// Insert adds an interval whose start no other has.
func (t *Tree[V]) Insert(i Interval[V]) {
	n := t.spare
	if n == nil {
		n = new(node[V])
	}
	t.spare = n.right
	*n = node[V]{Interval: i, priority: rand.Uint32(), largest: i.Size}
	below, above := split(t.root, i.Start)
	t.root = join(join(below, n), above)
}

// Delete removes the interval with that start, if there is one.
func (t *Tree[V]) Delete(start int) {
	below, rest := split(t.root, start)
	n, above := split(rest, start+1)
	t.root = join(below, above)
	if n != nil {
		*n = node[V]{right: t.spare}
		t.spare = n
	}
}

// Floor returns the last interval that starts at or before a place.
func (t *Tree[V]) Floor(place int) (last Interval[V], found bool) {
	for n := t.root; n != nil; {
		if n.Start > place {
			n = n.left
			continue
		}
		last, found = n.Interval, true
		n = n.right
	}
	return last, found
}

// AtLeast calls yield with each interval of that size or more, in order, until it returns false.
func (t *Tree[V]) AtLeast(size int, yield func(Interval[V]) bool) { t.root.atLeast(size, yield) }

func (n *node[V]) atLeast(size int, yield func(Interval[V]) bool) (more bool) {
	if n == nil || n.largest < size {
		return true
	}
	return n.left.atLeast(size, yield) && (n.Size < size || yield(n.Interval)) && n.right.atLeast(size, yield)
}

// split divides a tree into the intervals that start before a place, and the rest.
func split[V any](n *node[V], place int) (below, rest *node[V]) {
	switch {
	case n == nil:
		return nil, nil
	case n.Start < place:
		n.right, rest = split(n.right, place)
		return n.updated(), rest
	default:
		below, n.left = split(n.left, place)
		return below, n.updated()
	}
}

// join undoes split.
func join[V any](below, above *node[V]) *node[V] {
	switch {
	case below == nil:
		return above
	case above == nil:
		return below
	case below.priority > above.priority:
		below.right = join(below.right, above)
		return below.updated()
	default:
		above.left = join(below, above.left)
		return above.updated()
	}
}

func (n *node[V]) updated() *node[V] {
	n.largest = n.Size
	if n.left != nil {
		n.largest = max(n.largest, n.left.largest)
	}
	if n.right != nil {
		n.largest = max(n.largest, n.right.largest)
	}
	return n
}
