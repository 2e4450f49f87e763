// Package device is the queue between a component and a fabric's library. It
// makes one call of the library for each batch of operations, which is one
// crossing into C, gives the library only memory that is safe to register, and sleeps when
// nothing happens.
//
// The author of a component implements [Device]. Package tagpml then drives it;
// a btl or an spml drives it through a [Queue] of its own.
//
// An operation is a [Record]. A device in Go takes records with [Batch.Post] and
// ends them with [Record.Finish]. A device in C includes a copy of record.h, from
// this directory, and is passed [Batch.Address]. The package itself has no C.
package device

import (
	"fmt"
	"unsafe"
)

// Kind is what an operation does.
type Kind uint8

// The kinds, in the order of record.h.
const (
	// Send sends the data to Peer with Bits, and ends when the data may be used again.
	Send Kind = iota
	// SendSync ends after the match, if the library has such a send.
	SendSync
	// SendOnMatch is a SendSync whose bytes, if the library can, wait for the receive.
	SendOnMatch
	// Put writes the data at the offset Bits of Peer's segment.
	Put
	// Update is an atomic operation there, without a result.
	Update
	// Get reads the data from there.
	Get
	// Fetch is an atomic operation whose result is the data.
	Fetch
	// Flush ends when the operations before it have taken effect.
	Flush
	// Fence makes those take effect, at each rank, before the operations after it.
	Fence
	// Recv takes the oldest message from Peer whose bits equal Bits, but for those
	// in Ignore. It sets Peer, Bits and Size to the message's. A message that is
	// longer than the data is used up, and is no failure.
	Recv
	// RecvClaimed receives the message that a Claim found with the same record.
	RecvClaimed
	// Peek reports what a Recv would take now, or ends with NoMessage.
	Peek
	// Claim is a Peek that hides the message from every later receive.
	Claim
)

func (k Kind) writesData() bool { return k >= Get }

// Outcome is how an operation has ended.
type Outcome uint8

// The outcomes, in the order of record.h.
const (
	Pending Outcome = iota
	Done
	Cancelled
	NoMessage
	Failed
)

// Atomic is the operation of an Update or a Fetch.
type Atomic uint8

// The atomic operations, in the order of record.h.
const (
	Swap        Atomic = iota
	CompareSwap        // compares with Operand, and stores the record's data
	Add
	And
	Or
	Xor
)

const (
	// AnyPeer, in a receive, matches every rank.
	AnyPeer = -1
	// ControlBits are the bits of a message whose receiver need not learn its sender.
	ControlBits = 0
)

// Record is an operation as a device sees it. It lies outside Go's heap, and
// keeps its address and its ID for as long as its queue is open.
type Record struct {
	_       [8]uintptr // the library's
	next    *Record
	batch   *Batch
	Bits    uint64 // to match, and then as matched; or an offset in the peer's segment
	Ignore  uint64 // the bits that a receive does not compare; in an access to memory, the library's
	data    uintptr
	Length  int
	key     uintptr // of data, if that is registered
	Size    int     // of the message that was matched, which may exceed Length
	Operand uint64
	Peer    int32
	Code    int32 // the library's, for a failure
	ID      uint32
	Kind    Kind
	Outcome Outcome
	Stage   uint8 // which call failed, where an operation takes several
	Atomic  Atomic
	small   [smallSize]byte
}

// smallSize is the most data that a record holds itself.
const smallSize = 104

// String words the operation for an error.
func (r *Record) String() string {
	if r.Peer == AnyPeer {
		return fmt.Sprintf("%d bytes and any rank", r.Length)
	}
	return fmt.Sprintf("%d bytes and rank %d", r.Length, r.Peer)
}

// Address is what C takes for the record.
func (r *Record) Address() uintptr { return uintptr(unsafe.Pointer(r)) }

// Batch lists the records on their way to and from a library. It lies outside
// Go's heap.
type Batch struct {
	receives, sends     *Record
	firstDone, lastDone *Record
	work                int
}

// Address is what C takes for the batch.
func (b *Batch) Address() uintptr { return uintptr(unsafe.Pointer(b)) }

// Device is an endpoint of a library. One goroutine at a time calls it.
type Device interface {
	// Step posts the batch's receives and sends, as far as the library takes them.
	// It must not block. An error is final; one operation fails by its Outcome.
	// It then polls until there is work, at most that many times, and lists what has ended.
	Step(b *Batch, polls int) error
	// PollsCheaply reports that a poll makes no system call.
	PollsCheaply() bool
	// Inject sends at once and without a completion, or does nothing and returns false.
	Inject(peer int32, bits uint64, data []byte) bool
	// Cancel asks to withdraw a posted receive, which ends either way.
	Cancel(r *Record) error
	// Explain words a record's failure.
	Explain(r *Record) error
	// Descriptor is readable when an armed device has work. It is -1 if there is none.
	Descriptor() int
	// Arm prepares the descriptor for a sleep, or returns false if there is work.
	Arm() (idle bool, err error)
	// Registers reports that the library would register the memory that it is
	// given. The queue then gives it only memory that has a key.
	Registers() bool
	// Register makes memory usable for operations. C finds the key in their records.
	Register(memory []byte) (key uintptr, err error)
	// Deregister undoes a Register whose memory no operation uses.
	Deregister(key uintptr) error
	// Close also ends every registration.
	Close() error
}

func addressOf(memory []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(memory))) }

// valuesIn returns memory that is not Go's as values of type T.
func valuesIn[T Record | Batch](memory []byte) []T {
	var one T
	return unsafe.Slice((*T)(unsafe.Pointer(&memory[0])), uintptr(len(memory))/unsafe.Sizeof(one))
}

// RecordSize is the same in Go and in C, which each binding checks.
const RecordSize = int(unsafe.Sizeof(Record{}))
