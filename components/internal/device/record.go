// Package device is what the bindings of UCX and libfabric have in common: a
// queue of operations that crosses into C once for each batch, and the memory
// that a library may use.
package device

import (
	"fmt"
	"unsafe"
)

// Kind is what an operation does.
type Kind uint8

// The kinds, in the order of record.h.
const (
	Send Kind = iota
	// SendSync ends after the match, if the library has such a send.
	SendSync
	// SendOnMatch is a SendSync whose bytes, if the library can, wait for the receive.
	SendOnMatch
	Put
	Update // an atomic operation without a result
	Get
	Fetch // an atomic operation with one
	Flush
	Recv
	RecvClaimed // on the record of a Claim
	Peek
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
	// NoteBits are the bits of a message whose receiver need not learn its sender.
	NoteBits = 0
)

// Record is an operation as C sees it. It lies outside Go's heap.
type Record struct {
	_       [8]uintptr // the library's
	next    *Record
	batch   *Batch
	Bits    uint64 // to match, and then as matched; or an offset in the peer's segment
	Ignore  uint64 // the bits that a receive does not compare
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
	small   [104]byte
}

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
	Arm() (idle bool, err error)
	// Registers reports that the library would register the memory that it is
	// given, which must then not be Go's.
	Registers() bool
	Register(memory []byte) (key uintptr, err error)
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
