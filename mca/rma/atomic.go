package rma

import (
	"encoding/binary"
	"sync/atomic"

	"github.com/gomca/gomca/mca/shm"
)

// AtomicOp is an indivisible operation on a word.
type AtomicOp uint8

// The atomic operations. A store is a Swap whose result nobody takes.
const (
	Load AtomicOp = iota
	Swap
	CompareSwap
	Add
	And
	Or
	Xor
)

// Atomic is an operation with its arguments, of which a word of 4 bytes uses the
// low halves. It is atomic with respect to every other of the same width on that
// word, from whichever rank.
type Atomic struct {
	Op      AtomicOp
	Width   uint8 // 4 or 8; the word's offset is a multiple of it
	Operand uint64
	Compare uint64 // the value that CompareSwap replaces
}

// Fits reports whether the operation is a valid one for that place in a region.
func (a Atomic) Fits(offset uint64, regionSize int) bool {
	width := uint64(a.Width)
	return a.Op <= Xor && (width == 4 || width == 8) && offset&(width-1) == 0 && offset < uint64(regionSize)&^(width-1)
}

// Fetch performs the operation with the processor's own instructions, and returns
// the word's old value.
func (a Atomic) Fetch(mem []byte, offset int) uint64 {
	if a.Width == 4 {
		return uint64(a.fetch32(shm.Word32(mem, offset)))
	}
	word := shm.Word(mem, offset)
	switch a.Op {
	case Load:
		return atomic.LoadUint64(word)
	case Swap:
		return atomic.SwapUint64(word, a.Operand)
	case Add:
		return atomic.AddUint64(word, a.Operand) - a.Operand
	case And:
		return atomic.AndUint64(word, a.Operand)
	case Or:
		return atomic.OrUint64(word, a.Operand)
	case CompareSwap:
		for !atomic.CompareAndSwapUint64(word, a.Compare, a.Operand) {
			if found := atomic.LoadUint64(word); found != a.Compare {
				return found
			}
		}
		return a.Compare
	}
	for {
		if old := atomic.LoadUint64(word); atomic.CompareAndSwapUint64(word, old, old^a.Operand) {
			return old
		}
	}
}

func (a Atomic) fetch32(word *uint32) uint32 {
	operand := uint32(a.Operand)
	switch a.Op {
	case Load:
		return atomic.LoadUint32(word)
	case Swap:
		return atomic.SwapUint32(word, operand)
	case Add:
		return atomic.AddUint32(word, operand) - operand
	case And:
		return atomic.AndUint32(word, operand)
	case Or:
		return atomic.OrUint32(word, operand)
	case CompareSwap:
		for !atomic.CompareAndSwapUint32(word, uint32(a.Compare), operand) {
			if found := atomic.LoadUint32(word); found != uint32(a.Compare) {
				return found
			}
		}
		return uint32(a.Compare)
	}
	for {
		if old := atomic.LoadUint32(word); atomic.CompareAndSwapUint32(word, old, old^operand) {
			return old
		}
	}
}

// Apply is Fetch without the result, for which amd64 needs no loop.
func (a Atomic) Apply(mem []byte, offset int) {
	switch wide := a.Width == 8; {
	case a.Op == Xor && wide:
		shm.Xor(shm.Word(mem, offset), a.Operand)
	case a.Op == Xor:
		shm.Xor32(shm.Word32(mem, offset), uint32(a.Operand))
	case a.Op == Or && wide:
		atomic.OrUint64(shm.Word(mem, offset), a.Operand)
	case a.Op == Or:
		atomic.OrUint32(shm.Word32(mem, offset), uint32(a.Operand))
	case a.Op == And && wide:
		atomic.AndUint64(shm.Word(mem, offset), a.Operand)
	case a.Op == And:
		atomic.AndUint32(shm.Word32(mem, offset), uint32(a.Operand))
	default:
		a.Fetch(mem, offset)
	}
}

// PutWord stores value in dst, which has 4 or 8 bytes, as a request's Data takes it.
func PutWord(dst []byte, value uint64) {
	if len(dst) == 4 {
		binary.NativeEndian.PutUint32(dst, uint32(value))
	} else {
		binary.NativeEndian.PutUint64(dst, value)
	}
}
