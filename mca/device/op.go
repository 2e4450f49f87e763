package device

import (
	"runtime"
	"slices"

	"github.com/gomca/gomca/mca"
)

// Op is an operation of a queue, with what its user keeps of it.
type Op[T any] struct {
	*Record
	User T

	queue  *Queue[T]
	own    []byte     // the data, if it is in the queue's memory
	target mca.Buffer // where own goes at the end
	offset int        // in target
	block  block
	pinner runtime.Pinner
	pinned bool
	cached bool    // key is the cache's
	ownKey uintptr // of the record, and so of its small data
}

// recordsPerMap is how many records are made at once.
const recordsPerMap = 256

// New returns an operation without data. After a failure of the queue it is one
// that will never be posted.
func (q *Queue[T]) New(kind Kind, peer int32, bits uint64) *Op[T] {
	if len(q.free) == 0 && !q.grow() {
		return &Op[T]{Record: new(Record), queue: q}
	}
	return q.take(kind, peer, bits)
}

func (q *Queue[T]) take(kind Kind, peer int32, bits uint64) *Op[T] {
	op := q.free[len(q.free)-1]
	q.free = q.free[:len(q.free)-1]
	op.Kind, op.Peer, op.Bits, op.Outcome = kind, peer, bits, Done
	op.Ignore, op.Operand, op.Length, op.data, op.key = 0, 0, 0, addressOf(op.small[:]), op.ownKey
	return op
}

func (q *Queue[T]) grow() bool {
	memory, err := mapMemory(recordsPerMap * RecordSize)
	if q.fail(err) {
		return false
	}
	q.maps = append(q.maps, memory)
	var key uintptr
	if q.unregistered == 0 {
		key, err = q.staging.register(memory)
	}
	if q.fail(err) {
		return false
	}
	q.free = slices.Grow(q.free, len(q.ops)+recordsPerMap) // so that recycle never allocates
	records, ops := valuesIn[Record](memory), make([]Op[T], recordsPerMap)
	for i := range ops {
		records[i].batch, records[i].ID = q.batch, uint32(len(q.ops))
		ops[i].Record, ops[i].queue, ops[i].ownKey = &records[i], q, key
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
func (op *Op[T]) Use(buffer *mca.Buffer) { op.UsePart(buffer, 0, buffer.Size()) }

// UsePart is Use for size bytes at an offset of the buffer's message.
func (op *Op[T]) UsePart(buffer *mca.Buffer, offset, size int) {
	switch {
	case size > smallSize && buffer.Layout == nil && op.useInPlace(buffer.Bytes[offset:][:size]):
	case op.Kind.writesData():
		op.Reserve(size)
		op.target, op.offset = *buffer, offset
	default:
		buffer.Read(op.Reserve(size), offset)
	}
}

func (op *Op[T]) useInPlace(data []byte) bool {
	q := op.queue
	var key uintptr
	if len(data) > q.unregistered {
		if q.traits.Cache == nil {
			return false
		}
		key, op.cached = q.traits.Cache.Hold(data)
		if !op.cached {
			return false
		}
	}
	op.pinner.Pin(&data[0])
	op.pinned, op.data, op.Length, op.key = true, addressOf(data), len(data), key
	return true
}

// Deliver ends a receive, a Get or a Fetch: the buffer that it uses has the data.
func (op *Op[T]) Deliver(size int) {
	if op.own != nil {
		op.target.Write(op.own[:min(size, op.Length)], op.offset)
	}
}

// Free takes back an operation that is not posted.
func (op *Op[T]) Free() {
	q := op.queue
	if op.cached {
		q.fail(q.traits.Cache.Release(op.key))
		op.cached = false
	}
	if op.pinned {
		op.pinner.Unpin()
		op.pinned = false
	} else if op.block.region != nil {
		q.fail(q.staging.give(op.block))
		op.block = block{}
	}
	if op.batch != nil { // or New has failed
		op.recycle()
	}
}

func (op *Op[T]) recycle() {
	q := op.queue
	var nobody T
	op.User = nobody
	if op.own != nil {
		op.own, op.target, op.offset = nil, mca.Buffer{}, 0
	}
	q.free = q.free[:len(q.free)+1]
	q.free[len(q.free)-1] = op
}
