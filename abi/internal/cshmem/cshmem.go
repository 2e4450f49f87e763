// Package cshmem is OpenSHMEM's C interface, as far as Go can say it: it turns
// addresses and handles into the objects of package oshmem, and errors into the
// end of the job.
//
// Every C routine is a row of the table in gen, and calls a method of [Routine].
package cshmem

//go:generate go run ./gen

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"unsafe"

	"github.com/gomca/gomca/abi/internal/cabi"
	"github.com/gomca/gomca/internal/objects/oshmem"
)

// Routine is what tells one C routine from others of its family. It is C's
// struct osh_routine. The generator exports each of its methods to C.
type Routine struct {
	name        [48]byte
	size        uint8 // of an element
	class       Class
	op          uint8 // an spml.AtomicOp, a reduce.Kind or an oshmem.Quorum
	nonBlocking bool
}

// Class is the kind of number that an element is.
type Class uint8

// The classes. An element without a type is Unsigned.
const (
	Unsigned Class = iota
	Signed
	Real
	Complex
)

func (r *Routine) mode() oshmem.Mode { return oshmem.Mode(!r.nonBlocking) }

// describe puts the call and the PE before a cause.
func (r *Routine) describe(cause error) string {
	name := (*routineSymbols)(r).Name(0)
	if world == nil {
		return fmt.Sprintf("%s: %v", name, cause)
	}
	return fmt.Sprintf("%s on PE %d: %v", name, world.PE(), cause)
}

// must ends the job on an error, since few routines can return one.
func (r *Routine) must(err error) {
	if err != nil {
		cabi.Abort(1, r.describe(err))
	}
}

// Survive, which every call defers, spares the user the stack trace of a panic.
func Survive(r *Routine) {
	if cause := recover(); cause != nil {
		r.must(fmt.Errorf("%v", cause))
	}
}

var errNotStarted = errors.New("shmem_init has not been called")

// running returns the world, between shmem_init and shmem_finalize.
func (r *Routine) running() *oshmem.World {
	if users == 0 {
		r.started()
		r.must(oshmem.ErrFinalized)
	}
	return world
}

func (r *Routine) started() *oshmem.World {
	if world == nil {
		r.must(errNotStarted)
	}
	return world
}

// maxLength is more than any object has.
const maxLength = 1 << 46

// product is a times b, or math.MaxInt if that is more.
func product(a, b uint) int {
	if high, low := bits.Mul(a, b); high == 0 {
		return int(min(low, math.MaxInt))
	}
	return math.MaxInt
}

// length is the size in bytes of count elements.
func (r *Routine) length(count uint) int {
	length := product(count, uint(r.size))
	if length > maxLength {
		r.must(fmt.Errorf("%w: the count is %d", oshmem.ErrArg, int(count)))
	}
	return length
}

// local is the program's memory at an argument of that name.
func (r *Routine) local(name string, address unsafe.Pointer, length int) []byte {
	if address == nil && length > 0 {
		r.must(fmt.Errorf("%w: %s is NULL", oshmem.ErrArg, name))
	}
	return unsafe.Slice((*byte)(address), length)
}

// result is where an argument of that name points.
func result[T any](r *Routine, name string, address *T) *T {
	r.local(name, unsafe.Pointer(address), 1)
	return address
}

// symmetric finds the object that an argument of that name points into.
func (r *Routine) symmetric(name string, address unsafe.Pointer) (*oshmem.Block, int) {
	b, offset := r.running().Locate(uintptr(address))
	if b == nil {
		r.must(fmt.Errorf("%s (%p) is not symmetric: it must be in a writable global or static variable of the executable, or in a block from shmem_malloc that has not been freed", name, address))
	}
	return b, offset
}
