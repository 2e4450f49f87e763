// Package queue has the containers of the data path. Once they have grown to a
// job's needs they allocate nothing, and their zero values are empty.
package queue

// Extend is append for a slice that is known to have room. It never allocates.
func Extend[T any](items []T, item T) []T {
	items = items[:len(items)+1]
	items[len(items)-1] = item
	return items
}

// FIFO is a first-in, first-out queue.
type FIFO[T any] struct {
	items      []T // its length is a power of two
	head, tail uint
}

// Len is the number of items.
func (q *FIFO[T]) Len() int { return int(q.tail - q.head) }

// Push adds an item at the back.
func (q *FIFO[T]) Push(item T) {
	if q.Len() == len(q.items) {
		q.grow()
	}
	q.items[q.tail&uint(len(q.items)-1)] = item
	q.tail++
}

// Front points to the oldest item, until the next Push or Pop.
func (q *FIFO[T]) Front() *T { return &q.items[q.head&uint(len(q.items)-1)] }

// Pop removes the oldest item.
func (q *FIFO[T]) Pop() (item T) {
	front := q.Front()
	item, *front = *front, item
	q.head++
	return item
}

func (q *FIFO[T]) grow() {
	items := make([]T, max(4, 2*len(q.items)))
	split := int(q.head) & max(len(q.items)-1, 0)
	copy(items[copy(items, q.items[split:]):], q.items[:split])
	q.items, q.head, q.tail = items, 0, uint(len(q.items))
}

// Pool keeps values for reuse.
type Pool[T any] struct{ free []*T }

// Get returns a value as Put left it, or a new one.
func (p *Pool[T]) Get() *T {
	last := len(p.free) - 1
	if last < 0 {
		return new(T)
	}
	item := p.free[last]
	p.free = p.free[:last]
	return item
}

// maxPooled bounds what a burst leaves behind.
const maxPooled = 1 << 17

// Put keeps item for a later Get.
func (p *Pool[T]) Put(item *T) {
	if len(p.free) < maxPooled {
		p.free = append(p.free, item)
	}
}

// Slab numbers values, so that another process can name them.
type Slab[T any] struct {
	items []*T
	used  []bool
	free  []uint32
}

// Add returns a zero value and its number.
func (s *Slab[T]) Add() (id uint64, item *T) {
	if last := len(s.free) - 1; last >= 0 {
		id, s.free = uint64(s.free[last]), s.free[:last]
	} else {
		id = uint64(len(s.items))
		s.items, s.used = append(s.items, new(T)), append(s.used, false)
	}
	s.used[id] = true
	return id, s.items[id]
}

// Get returns the value with that number, or nil if there is none.
func (s *Slab[T]) Get(id uint64) *T {
	if id >= uint64(len(s.used)) || !s.used[id] {
		return nil
	}
	return s.items[id]
}

// Len is how many values are in use.
func (s *Slab[T]) Len() int { return len(s.items) - len(s.free) }

// All yields the values that are in use.
func (s *Slab[T]) All(yield func(*T) bool) {
	for id, item := range s.items {
		if s.used[id] && !yield(item) {
			return
		}
	}
}

// Delete frees a number that is in use.
func (s *Slab[T]) Delete(id uint64) {
	var zero T
	*s.items[id], s.used[id] = zero, false
	s.free = append(s.free, uint32(id))
}
