package datatype

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gomca/gomca/internal/runtime/core"
)

// The constructors are MPI's. Strides and displacements count extents of the old
// type, or bytes in Struct and in those whose names begin with H. No type may be nil.

func negative(what string, n int) error {
	if n < 0 {
		return fmt.Errorf("%w: the %s is %d", core.ErrCount, what, n)
	}
	return nil
}

// Dup returns a derived type that is like old.
func Dup(old *Type) *Type {
	t, _ := derive(old.typemap, ByDup.of(old), member{old, 1})
	return t
}

// Resized returns old with those bounds.
func Resized(old *Type, lower, extent int) (*Type, error) {
	return derive(old.resize(lower, extent), ByResized.of(old, addresses(lower, extent)), member{old, 1})
}

// Contiguous returns count items of old.
func Contiguous(count int, old *Type) (*Type, error) {
	if err := negative("count", count); err != nil {
		return nil, err
	}
	return derive(old.times(count), ByContiguous.of(old, counts(count)), member{old, count})
}

// Vector returns count blocks of length items, whose starts are stride apart.
func Vector(count, length, stride int, old *Type) (*Type, error) {
	return vector(count, length, stride, old.extent, old, ByVector.of(old, counts(count, length, stride)))
}

// Hvector is a Vector in bytes.
func Hvector(count, length, stride int, old *Type) (*Type, error) {
	return vector(count, length, stride, 1, old, ByHvector.of(old, counts(count, length), addresses(stride)))
}

func vector(count, length, stride, unit int, old *Type, r recipe) (*Type, error) {
	if err := cmp.Or(negative("count", count), negative("block length", length)); err != nil {
		return nil, err
	}
	block := old.times(length)
	stride = block.mul(stride, unit)
	return derive(block.repeat(count, stride), r, member{old, count * length})
}

// Indexed returns blocks of those lengths at those displacements.
func Indexed(lengths, displacements []int, old *Type) (*Type, error) {
	r := ByIndexed.of(old, counts(len(lengths)), counts(lengths...), counts(displacements...))
	return indexed(lengths, displacements, old.extent, r)
}

// Hindexed is an Indexed in bytes.
func Hindexed(lengths, displacements []int, old *Type) (*Type, error) {
	return indexed(lengths, displacements, 1, ByHindexed.of(old, counts(len(lengths)), counts(lengths...), addresses(displacements...)))
}

// IndexedBlock is an Indexed whose blocks have one length.
func IndexedBlock(length int, displacements []int, old *Type) (*Type, error) {
	r := ByIndexedBlock.of(old, counts(len(displacements), length), counts(displacements...))
	return indexedBlock(length, displacements, old.extent, r)
}

// HindexedBlock is an IndexedBlock in bytes.
func HindexedBlock(length int, displacements []int, old *Type) (*Type, error) {
	return indexedBlock(length, displacements, 1, ByHindexedBlock.of(old, counts(len(displacements), length), addresses(displacements...)))
}

func indexedBlock(length int, displacements []int, unit int, r recipe) (*Type, error) {
	if err := negative("block length", length); err != nil {
		return nil, err
	}
	return indexed(slices.Repeat([]int{length}, len(displacements)), displacements, unit, r)
}

// Struct is an Hindexed with a type for each block.
func Struct(lengths, displacements []int, types []*Type) (*Type, error) {
	if len(types) != len(lengths) {
		return nil, fmt.Errorf("%w: %d types for %d blocks", core.ErrCount, len(types), len(lengths))
	}
	arguments := []argument{counts(len(lengths)), counts(lengths...), addresses(displacements...)}
	return indexed(lengths, displacements, 1, recipe{ByStruct, slices.Clone(types), arguments})
}

// indexed takes from the recipe the type of each block, or the one type of all.
func indexed(lengths, displacements []int, unit int, r recipe) (*Type, error) {
	if len(displacements) != len(lengths) {
		return nil, fmt.Errorf("%w: %d displacements for %d block lengths", core.ErrCount, len(displacements), len(lengths))
	}
	s := sequence{parts: make([]part, 0, len(lengths))}
	var members []member
	var block typemap
	for i, length := range lengths {
		if err := negative("block length", length); err != nil {
			return nil, err
		}
		old := r.types[min(i, len(r.types)-1)]
		newType := i == 0 || old != members[len(members)-1].of
		if newType {
			members = append(members, member{of: old})
		}
		if newType || length != lengths[i-1] { // equal blocks share a body, which join looks for
			block = old.times(length)
		}
		members[len(members)-1].count += length
		s.append(block.shift(displacements[i], unit))
	}
	return derive(s.join(), r, members...)
}
