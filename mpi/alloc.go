package mpi

import (
	"fmt"
	"math"

	"github.com/gomca/gomca/internal/elem"
	"github.com/gomca/gomca/internal/runtime/core"
)

// Alloc returns n zeroed elements in shared memory. A large message from or to
// such memory is copied once, directly, where an ordinary one is copied twice.
// The garbage collector does not manage it: it lasts until [Free] or exit.
func Alloc[T any](n int) ([]T, error) {
	size := elem.Size[T]()
	switch {
	case !elem.Plain[T]():
		return nil, pointerError[T]()
	case n < 0 || size > 0 && n > math.MaxInt/size:
		return nil, fmt.Errorf("%w: cannot allocate %d elements of %d bytes", ErrCount, n, size)
	case n == 0 || size == 0:
		return make([]T, n), nil
	}
	block, err := core.Arena.Alloc(n * size)
	if err != nil {
		return nil, err
	}
	return elem.Slice[T](block), nil
}

// Free gives back a slice that [Alloc] returned. No operation may be using it.
func Free[T any](buf []T) error {
	block := elem.Bytes(buf[:cap(buf)])
	if len(block) == 0 {
		return nil
	}
	if err := core.Arena.Free(block); err != nil {
		return fmt.Errorf("%w: %w", ErrBuffer, err)
	}
	return nil
}
