package device

import (
	"runtime"

	"github.com/gomca/gomca/mca"
)

// Op is an operation of a queue, with what its user keeps of it.
type Op[T any] struct {
	*Record
	User T

	queue  *Queue[T]
	own    []byte     // the data, if it is in the queue's memory
	target mca.Buffer // where own goes at the end
	block  block
	pinner runtime.Pinner
	pinned bool
}

// recordsPerMap is how many records are made at once.
const recordsPerMap = 256

// New returns an operation without data. After a failure of the queue it is one
// that will never be posted.
func (q *Queue[T]) New(kind Kind, peer int32, bits uint64) *Op[T] {
	if len(q.free) == 0 && !q.grow() {
		return &Op[T]{Record: new(Record), queue: q}
	}
	op := q.free[len(q.free)-1]
	q.free = q.free[:len(q.free)-1]
	op.Kind, op.Peer, op.Bits = kind, peer, bits
	op.Ignore, op.Length, op.data, op.key = 0, 0, addressOf(op.small[:]), 0
	return op
}

func (q *Queue[T]) grow() bool {
	memory, err := mapMemory(recordsPerMap * RecordSize)
	if q.fail(err) {
		return false
	}
	q.maps = append(q.maps, memory)
	records, ops := valuesIn[Record](memory), make([]Op[T], recordsPerMap)
	for i := range ops {
		records[i].batch, records[i].ID = q.batch, uint32(len(q.ops))
		ops[i].Record, ops[i].queue = &records[i], q
		q.ops, q.free = append(q.ops, &ops[i]), append(q.free, &ops[i])
	}
	return true
}

// Get returns the operation with that ID, in use or not, or nil.
func (q *Queue[T]) Get(id uint64) *Op[T] {
	if id >= uint64(len(q.ops)) {
		return nil
	}
	return q.ops[id]
}

// Reserve gives the operation data in the queue's own memory, and returns it.
func (op *Op[T]) Reserve(size int) []byte {
	if size <= len(op.small) {
		op.own = op.small[:size]
	} else if b, err := op.queue.staging.take(size); op.queue.fail(err) {
		op.own = make([]byte, size) // never posted
	} else {
		op.block, op.key, op.own = b, b.region.key, b.region.memory[b.start:][:size]
	}
	op.data, op.Length = addressOf(op.own), size
	return op.own
}

// Data is what Reserve returned.
func (op *Op[T]) Data() []byte { return op.own }

// Use makes buffer the operation's data, in place if it can be and else by a copy.
func (op *Op[T]) Use(buffer *mca.Buffer) {
	switch size := buffer.Size(); {
	case size > len(op.small) && buffer.Layout == nil && !op.queue.stages:
		op.pinner.Pin(&buffer.Bytes[0])
		op.pinned, op.data, op.Length = true, addressOf(buffer.Bytes), size
	case op.Kind.writesData():
		op.Reserve(size)
		op.target = *buffer
	default:
		buffer.Read(op.Reserve(size), 0)
	}
}

// Deliver ends a receive, a Get or a Fetch: the buffer that it uses has the data.
func (op *Op[T]) Deliver(size int) {
	if op.own != nil {
		op.target.Write(op.own[:min(size, op.Length)], 0)
	}
}

// Free takes back an operation that is not posted.
func (op *Op[T]) Free() {
	q := op.queue
	if op.pinned {
		op.pinner.Unpin()
		op.pinned = false
	} else if op.block.region != nil {
		q.fail(q.staging.give(op.block))
		op.block = block{}
	}
	var nobody T
	op.User, op.own, op.target = nobody, nil, mca.Buffer{}
	q.free = append(q.free, op)
}
