package shmem

import (
	"github.com/gomca/gomca/internal/elem"
	"github.com/gomca/gomca/internal/objects/oshmem"
	"github.com/gomca/gomca/mca/spml"
)

// Put copies src to a PE's copy, at offset. It returns when src may be reused,
// which may be before the data has arrived: see Fence and Quiet.
func (s Symmetric[T]) Put(pe, offset int, src []T) error {
	return s.context.Put(pe, s.block, offset, elem.Bytes(src), oshmem.Blocking)
}

// Get fills dst from a PE's copy, at offset.
func (s Symmetric[T]) Get(pe, offset int, dst []T) error {
	return s.context.Get(pe, s.block, offset, elem.Bytes(dst), oshmem.Blocking)
}

// PutNBI begins a Put. Leave src unchanged until the next Quiet.
func (s Symmetric[T]) PutNBI(pe, offset int, src []T) error {
	return s.context.Put(pe, s.block, offset, elem.Bytes(src), oshmem.NonBlocking)
}

// GetNBI begins a Get. Leave dst alone until the next Quiet.
func (s Symmetric[T]) GetNBI(pe, offset int, dst []T) error {
	return s.context.Get(pe, s.block, offset, elem.Bytes(dst), oshmem.NonBlocking)
}

// PutValue is a Put of one element.
func (s Symmetric[T]) PutValue(pe, offset int, v T) error {
	return s.context.PutValue(pe, s.block, offset, elem.Bytes([]T{v}))
}

// GetValue is a Get of one element.
func (s Symmetric[T]) GetValue(pe, offset int) (T, error) {
	var v [1]T
	err := s.context.GetValue(pe, s.block, offset, elem.Bytes(v[:]))
	return v[0], err
}

// PutStrided is a Put of every srcStride'th element of src, from its first, to
// every stride'th element from offset on.
func (s Symmetric[T]) PutStrided(pe, offset, stride int, src []T, srcStride int) error {
	return s.context.PutStrided(pe, s.block, offset, elem.Bytes(src), strides[T](spaced(src, srcStride), stride, srcStride))
}

// GetStrided fills every dstStride'th element of dst, from its first, with every
// stride'th element from offset on.
func (s Symmetric[T]) GetStrided(pe, offset, stride int, dst []T, dstStride int) error {
	return s.context.GetStrided(pe, s.block, offset, elem.Bytes(dst), strides[T](spaced(dst, dstStride), dstStride, stride))
}

// spaced counts the elements that a stride picks.
func spaced[T any](buf []T, stride int) int {
	if len(buf) == 0 || stride < 1 {
		return 0
	}
	return (len(buf)-1)/stride + 1
}

func strides[T any](count, dst, src int) oshmem.Strides {
	return oshmem.Strides{Count: count, Size: elem.Size[T](), Dst: dst, Src: src}
}

// Signal is an atomic update of a word, which tells a PE that a put has arrived.
type Signal struct{ core oshmem.Signal }

// SignalSet returns the signal that stores v at that offset of flags.
func SignalSet(flags Symmetric[uint64], offset int, v uint64) Signal {
	return Signal{oshmem.Signal{Block: flags.block, Index: offset, Op: spml.Swap, Value: v}}
}

// SignalAdd returns the signal that adds v at that offset of flags.
func SignalAdd(flags Symmetric[uint64], offset int, v uint64) Signal {
	return Signal{oshmem.Signal{Block: flags.block, Index: offset, Op: spml.Add, Value: v}}
}

// PutSignal is a Put, followed on the same PE by a signal that arrives after it.
func (s Symmetric[T]) PutSignal(pe, offset int, src []T, signal Signal) error {
	return s.context.PutSignal(pe, s.block, offset, elem.Bytes(src), signal.core, oshmem.Blocking)
}

// PutSignalNBI begins a PutSignal. Leave src unchanged until the next Quiet.
func (s Symmetric[T]) PutSignalNBI(pe, offset int, src []T, signal Signal) error {
	return s.context.PutSignal(pe, s.block, offset, elem.Bytes(src), signal.core, oshmem.NonBlocking)
}
