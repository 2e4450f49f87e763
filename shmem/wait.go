package shmem

import (
	"github.com/gomca/gomca/internal/elem"
	"github.com/gomca/gomca/internal/objects/oshmem"
)

// Comparison is how an element, on the left, is compared with a value.
type Comparison = oshmem.Comparison

// The comparisons.
const (
	EQ = oshmem.EQ
	NE = oshmem.NE
	LT = oshmem.LT
	LE = oshmem.LE
	GT = oshmem.GT
	GE = oshmem.GE
)

// WaitUntil waits until an element of this PE's copy compares with v as asked, and
// returns the element. It sees puts, atomics, signals and plain stores.
func WaitUntil[T Integer](s Symmetric[T], offset int, cmp Comparison, v T) (T, error) {
	found, err := oshmem.WaitWord(s.block, offset, predicate[T](cmp), uint64(v))
	return T(found), err
}

func predicate[T Integer](cmp Comparison) oshmem.Predicate {
	return oshmem.Predicate{Width: elem.Size[T](), Signed: ^T(0) < 0, Cmp: cmp}
}

// Test reports whether [WaitUntil] would return at once.
func Test[T Integer](s Symmetric[T], offset int, cmp Comparison, v T) (bool, error) {
	return Flags[T]{Of: s, Offset: offset, Count: 1, Cmp: cmp, Value: v}.TestAll()
}

// Flags is Count elements of this PE's copy of an array, from Offset on. A flag is
// raised when it compares with its value as Cmp asks. Indices count from Offset.
type Flags[T Integer] struct {
	Of            Symmetric[T]
	Offset, Count int
	Cmp           Comparison
	Value         T
	Values        []T    // if not nil, a value for each flag in place of Value
	Skip          []bool // if not nil, true for each flag that takes no part
}

func (f *Flags[T]) look(quorum oshmem.Quorum, indices []int, mode oshmem.Mode) (oshmem.Outcome, error) {
	return oshmem.Look(&oshmem.Flags{
		Block: f.Of.block, Index: f.Offset, Count: f.Count, Predicate: predicate[T](f.Cmp),
		Value: uint64(f.Value), Values: elem.Bytes(f.Values), Skip: elem.Bytes(f.Skip), SkipWidth: 1,
	}, quorum, indices, mode)
}

// WaitAll waits until every flag has been raised.
func (f Flags[T]) WaitAll() error {
	_, err := f.look(oshmem.All, nil, oshmem.Blocking)
	return err
}

// WaitAny waits for a raised flag and returns its index, taking turns among
// several. It returns -1 if no flag takes part.
func (f Flags[T]) WaitAny() (int, error) {
	found, err := f.look(oshmem.Any, nil, oshmem.Blocking)
	return found.Index, err
}

// WaitSome waits for a raised flag, and appends the indices of all that are to
// indices. It appends none if no flag takes part.
func (f Flags[T]) WaitSome(indices []int) ([]int, error) {
	found, err := f.look(oshmem.Some, indices, oshmem.Blocking)
	return found.Indices, err
}

// TestAll reports whether every flag is raised.
func (f Flags[T]) TestAll() (bool, error) {
	found, err := f.look(oshmem.All, nil, oshmem.NonBlocking)
	return found.Met, err
}

// TestAny is a WaitAny that returns -1 instead of waiting.
func (f Flags[T]) TestAny() (int, error) {
	found, err := f.look(oshmem.Any, nil, oshmem.NonBlocking)
	return found.Index, err
}

// TestSome is a WaitSome that appends nothing instead of waiting.
func (f Flags[T]) TestSome(indices []int) ([]int, error) {
	found, err := f.look(oshmem.Some, indices, oshmem.NonBlocking)
	return found.Indices, err
}
