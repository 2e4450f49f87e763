package shmem

import (
	"github.com/gomca/gomca/internal/elem"
	"github.com/gomca/gomca/internal/objects/oshmem"
	"github.com/gomca/gomca/internal/runtime/core"
)

// Symmetric is an array of which every PE has a copy. It is a small handle, to be
// passed by value. Its operations use the default context unless it came from On.
type Symmetric[T any] struct {
	block   *oshmem.Block
	context *oshmem.Context
}

// MaxAlign is the largest alignment that [AllocAligned] takes.
const MaxAlign = oshmem.MaxAlign

// Alloc returns n zeroed elements on every PE, all of which call it with the same
// n. It includes a barrier. Memory is committed as it is touched, and lasts until
// Free: the garbage collector does not manage it.
func Alloc[T any](w *World, n int) (Symmetric[T], error) { return AllocAligned[T](w, n, 0) }

// AllocAligned is an [Alloc] at an address that is a multiple of align, a power of two.
func AllocAligned[T any](w *World, n, align int) (Symmetric[T], error) {
	b, err := w.core().Alloc(n, elem.Size[T](), align, checkType[T]())
	return Symmetric[T]{b, w.core().Context()}, err
}

// Realloc returns an array of n elements that begins with the data of s and is
// zero beyond it, and frees s. Every PE calls it. After an error it returns s,
// which is as it was.
func (s Symmetric[T]) Realloc(n int) (Symmetric[T], error) {
	b, err := s.block.Realloc(n)
	if err != nil {
		return s, err
	}
	return Symmetric[T]{b, s.context}, nil
}

// Free gives the array back, after a barrier. Every PE calls it. Slices from
// Local and Pointer must not be used again. In a deferred function that a panic
// runs, and that does not recover, it waits for nobody and does nothing.
func (s Symmetric[T]) Free() error {
	if core.Panicking() {
		return nil
	}
	return s.block.Free()
}

// On returns the same array, with its operations on c. They then number PEs as
// c's team does.
func (s Symmetric[T]) On(c *Context) Symmetric[T] { return Symmetric[T]{s.block, c.core()} }

// Local is this PE's copy, or nil once it has been freed. To watch it for another
// PE's write, use [WaitUntil] or [Test]: a loop of plain loads may never see it.
func (s Symmetric[T]) Local() []T { return elements[T](s.block.Local()) }

// Pointer is a PE's copy, for plain loads and stores. It is nil if that PE is not
// in [World.Shared].
func (s Symmetric[T]) Pointer(pe int) ([]T, error) {
	memory, err := s.context.Pointer(pe, s.block)
	return elements[T](memory), err
}

func elements[T any](memory []byte) []T {
	if memory == nil {
		return nil
	}
	return elem.Slice[T](memory)
}
