package oshmem

import (
	"fmt"

	"github.com/gomca/gomca/internal/runtime/observe"
	"github.com/gomca/gomca/mca/spml"
)

// Lock is a symmetric word of 8 bytes, zero at first on every PE, which PEs take
// in the order of their asking. Each waits on its own memory (an MCS queue).
//
// On one PE, the lock's home, the first half holds 1 + the last PE in the queue.
// On each PE the second half holds 1 + its successor, and the bit granted.
type Lock struct {
	Block *Block
	Index int
}

const granted = 1 << 31

// queuePlace is this PE's view of a lock.
type queuePlace struct {
	context    *Context
	tail, node int // indices in the world's segment
	home, me   int
	gate       chan struct{} // full while a goroutine of this PE holds the lock, or queues for it
	err        error
}

func (l Lock) place() (queuePlace, error) {
	offset, err := l.Block.locate(l.Index, 8, 8)
	if err != nil {
		return queuePlace{}, err
	}
	w := l.Block.world
	gate, known := w.gates.Load(offset)
	if !known {
		gate, _ = w.gates.LoadOrStore(offset, make(chan struct{}, 1))
	}
	return queuePlace{context: w.context, tail: offset, node: offset + 4, home: offset / 8 % w.NPEs(), me: w.PE(), gate: gate.(chan struct{})}, nil
}

// enter passes the gate, if it is open.
func (q *queuePlace) enter() bool {
	select {
	case q.gate <- struct{}{}:
		return true
	default:
		return false
	}
}

// fetch does nothing after an error.
func (q *queuePlace) fetch(pe, index int, op spml.AtomicOp, operand, compare int) (old uint64) {
	if q.err == nil {
		a := spml.Atomic{Op: op, Width: 4, Operand: uint64(operand), Compare: uint64(compare)}
		old, q.err = q.context.Fetch(pe, q.context.world.whole, index, a)
	}
	return old
}

// await waits for this PE's half of the word, and returns it.
func (q *queuePlace) await(cmp Comparison, value uint64) (found uint64) {
	if q.err == nil {
		found, q.err = WaitWord(q.context.world.whole, q.node, Predicate{Width: 4, Cmp: cmp}, value)
	}
	return found
}

// Set takes the lock, and waits for it if need be.
func (l Lock) Set() error {
	if observe.On {
		defer observe.Begin().End()
	}
	q, err := l.place()
	if err != nil {
		return err
	}
	if !q.enter() {
		select {
		case q.gate <- struct{}{}:
		case <-q.context.world.engine.Failed():
			return q.context.world.failure()
		}
	}
	if last := q.fetch(q.home, q.tail, spml.Swap, q.me+1, 0); last != 0 {
		q.fetch(int(last)-1, q.node, spml.Or, q.me+1, 0)
		q.await(GE, granted)
		q.fetch(q.me, q.node, spml.And, granted-1, 0)
	}
	if q.err != nil {
		<-q.gate
	}
	return q.err
}

// Try takes the lock if it is free.
func (l Lock) Try() (taken bool, err error) {
	defer observe.Begin().End()
	q, err := l.place()
	if err != nil || !q.enter() {
		return false, err
	}
	if q.fetch(q.home, q.tail, spml.CompareSwap, q.me+1, 0) != 0 || q.err != nil {
		<-q.gate
		return false, q.err
	}
	return true, nil
}

// Clear quiets the default context, and passes the lock on.
func (l Lock) Clear() error {
	if observe.On {
		defer observe.Begin().End()
	}
	q, err := l.place()
	if err != nil {
		return err
	}
	if len(q.gate) == 0 {
		return fmt.Errorf("%w: this PE does not hold it", ErrLock)
	}
	defer func() { <-q.gate }()
	q.err = q.context.Quiet()
	if q.fetch(q.home, q.tail, spml.CompareSwap, 0, q.me+1) != uint64(q.me+1) {
		next := q.await(NE, 0)
		q.fetch(q.me, q.node, spml.Swap, 0, 0)
		q.fetch(int(next)-1, q.node, spml.Or, granted, 0)
	}
	return q.err
}
