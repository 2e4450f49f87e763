package shmem

import (
	"github.com/gomca/gomca/internal/elem"
	"github.com/gomca/gomca/mca/spml"
)

// Integer is the types on which atomics compute, and for which a PE can wait.
type Integer interface {
	~int | ~int32 | ~int64 | ~uint | ~uint32 | ~uint64 | ~uintptr
}

// Word is the types that can be fetched, set and swapped atomically.
type Word interface{ Integer | ~float32 | ~float64 }

func atomic[T Word](op spml.AtomicOp, operand T) spml.Atomic {
	return spml.Atomic{Op: op, Width: uint8(elem.Size[T]()), Operand: elem.Bits(operand)}
}

func compareSwap[T Integer](old, v T) spml.Atomic {
	return spml.Atomic{Op: spml.CompareSwap, Width: uint8(elem.Size[T]()), Operand: uint64(v), Compare: uint64(old)}
}

// Fetch returns an element of a PE's copy. Like the other atomics, it is
// indivisible with respect to every atomic on that element, from whichever PE.
func Fetch[T Word](s Symmetric[T], pe, offset int) (T, error) {
	previous, err := s.context.Fetch(pe, s.block, offset, atomic(spml.Load, T(0)))
	return elem.FromBits[T](previous), err
}

// FetchNBI begins a [Fetch], whose result is in dst after the next Quiet.
func FetchNBI[T Word](s Symmetric[T], pe, offset int, dst *T) error {
	return s.context.FetchInto(elem.BytesOf(dst), pe, s.block, offset, atomic(spml.Load, T(0)))
}

// Set stores v atomically. Like the other atomics that have no result, it may
// return before it takes effect: see Fence and Quiet.
func Set[T Word](s Symmetric[T], pe, offset int, v T) error {
	return s.context.Apply(pe, s.block, offset, atomic(spml.Swap, v))
}

// Swap stores v, and returns the value that it replaced.
func Swap[T Word](s Symmetric[T], pe, offset int, v T) (T, error) {
	previous, err := s.context.Fetch(pe, s.block, offset, atomic(spml.Swap, v))
	return elem.FromBits[T](previous), err
}

// SwapNBI begins a [Swap], whose result is in dst after the next Quiet.
func SwapNBI[T Word](s Symmetric[T], pe, offset int, v T, dst *T) error {
	return s.context.FetchInto(elem.BytesOf(dst), pe, s.block, offset, atomic(spml.Swap, v))
}

// CompareSwap stores v if the element equals old, and returns the value that it found.
func CompareSwap[T Integer](s Symmetric[T], pe, offset int, old, v T) (T, error) {
	previous, err := s.context.Fetch(pe, s.block, offset, compareSwap(old, v))
	return elem.FromBits[T](previous), err
}

// CompareSwapNBI begins a [CompareSwap], whose result is in dst after the next Quiet.
func CompareSwapNBI[T Integer](s Symmetric[T], pe, offset int, old, v T, dst *T) error {
	return s.context.FetchInto(elem.BytesOf(dst), pe, s.block, offset, compareSwap(old, v))
}

// Add adds v to the element.
func Add[T Integer](s Symmetric[T], pe, offset int, v T) error {
	return s.context.Apply(pe, s.block, offset, atomic(spml.Add, v))
}

// FetchAdd is an [Add] that returns the value before it.
func FetchAdd[T Integer](s Symmetric[T], pe, offset int, v T) (T, error) {
	previous, err := s.context.Fetch(pe, s.block, offset, atomic(spml.Add, v))
	return elem.FromBits[T](previous), err
}

// FetchAddNBI begins a [FetchAdd], whose result is in dst after the next Quiet.
func FetchAddNBI[T Integer](s Symmetric[T], pe, offset int, v T, dst *T) error {
	return s.context.FetchInto(elem.BytesOf(dst), pe, s.block, offset, atomic(spml.Add, v))
}

// And clears the bits that v lacks.
func And[T Integer](s Symmetric[T], pe, offset int, v T) error {
	return s.context.Apply(pe, s.block, offset, atomic(spml.And, v))
}

// FetchAnd is an [And] that returns the value before it.
func FetchAnd[T Integer](s Symmetric[T], pe, offset int, v T) (T, error) {
	previous, err := s.context.Fetch(pe, s.block, offset, atomic(spml.And, v))
	return elem.FromBits[T](previous), err
}

// FetchAndNBI begins a [FetchAnd], whose result is in dst after the next Quiet.
func FetchAndNBI[T Integer](s Symmetric[T], pe, offset int, v T, dst *T) error {
	return s.context.FetchInto(elem.BytesOf(dst), pe, s.block, offset, atomic(spml.And, v))
}

// Or sets the bits that v has.
func Or[T Integer](s Symmetric[T], pe, offset int, v T) error {
	return s.context.Apply(pe, s.block, offset, atomic(spml.Or, v))
}

// FetchOr is an [Or] that returns the value before it.
func FetchOr[T Integer](s Symmetric[T], pe, offset int, v T) (T, error) {
	previous, err := s.context.Fetch(pe, s.block, offset, atomic(spml.Or, v))
	return elem.FromBits[T](previous), err
}

// FetchOrNBI begins a [FetchOr], whose result is in dst after the next Quiet.
func FetchOrNBI[T Integer](s Symmetric[T], pe, offset int, v T, dst *T) error {
	return s.context.FetchInto(elem.BytesOf(dst), pe, s.block, offset, atomic(spml.Or, v))
}

// Xor flips the bits that v has.
func Xor[T Integer](s Symmetric[T], pe, offset int, v T) error {
	return s.context.Apply(pe, s.block, offset, atomic(spml.Xor, v))
}

// FetchXor is an [Xor] that returns the value before it.
func FetchXor[T Integer](s Symmetric[T], pe, offset int, v T) (T, error) {
	previous, err := s.context.Fetch(pe, s.block, offset, atomic(spml.Xor, v))
	return elem.FromBits[T](previous), err
}

// FetchXorNBI begins a [FetchXor], whose result is in dst after the next Quiet.
func FetchXorNBI[T Integer](s Symmetric[T], pe, offset int, v T, dst *T) error {
	return s.context.FetchInto(elem.BytesOf(dst), pe, s.block, offset, atomic(spml.Xor, v))
}
