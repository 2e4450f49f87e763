package shmem

import (
	"fmt"
	"reflect"

	"github.com/gomca/gomca/internal/elem"
	"github.com/gomca/gomca/internal/objects/reduce"
)

// Broadcast fills dst on every PE of the team from the root's src, which has the
// same length and may be dst. Elsewhere src is ignored. As in all collectives, the
// buffers need not be symmetric.
func Broadcast[T any](t *Team, dst, src []T, root int) error {
	return t.core().Broadcast(elem.Bytes(dst), elem.Bytes(src), root, checkType[T]())
}

// Fcollect joins every PE's src, all of one length, at the front of dst.
func Fcollect[T any](t *Team, dst, src []T) error {
	return t.core().Fcollect(elem.Bytes(dst), elem.Bytes(src), checkType[T]())
}

// Collect is an [Fcollect] of any lengths, and returns their sum.
func Collect[T any](t *Team, dst, src []T) (int, error) {
	size, err := t.core().Collect(elem.Bytes(dst), elem.Bytes(src), checkType[T]())
	return size / max(elem.Size[T](), 1), err
}

// Alltoall cuts src into an equal block for each PE, and stores the block from PE
// i as block i of dst.
func Alltoall[T any](t *Team, dst, src []T) error {
	return t.core().Alltoall(elem.Bytes(dst), elem.Bytes(src), elem.Size[T](), checkType[T]())
}

// AlltoallStrided is an [Alltoall] of every srcStride'th element of src, to every
// dstStride'th of dst.
func AlltoallStrided[T any](t *Team, dst []T, dstStride int, src []T, srcStride int) error {
	return t.core().AlltoallStrided(elem.Bytes(dst), elem.Bytes(src), strides[T](spaced(src, srcStride), dstStride, srcStride), checkType[T]())
}

// Number is the types that can be reduced.
type Number interface {
	reduce.Real | ~complex64 | ~complex128
}

// Op is the operation of a reduction.
type Op reduce.Kind

// The operations. Min and Max take no complex numbers, and the bitwise ones only
// integers.
const (
	Sum    = Op(reduce.Sum)
	Prod   = Op(reduce.Prod)
	Min    = Op(reduce.Min)
	Max    = Op(reduce.Max)
	BitAnd = Op(reduce.BAnd)
	BitOr  = Op(reduce.BOr)
	BitXor = Op(reduce.BXor)
)

// Reduce combines every PE's src, element by element, at the front of dst, which
// may be src. Every PE gets the same bits.
func Reduce[T Number](t *Team, dst, src []T, op Op) error {
	var fault error
	kernel := reduce.For(reduce.Kind(op), elem.Kind[T]())
	if kernel == nil {
		fault = fmt.Errorf("%w: %v does not apply to %v", ErrOp, reduce.Kind(op), reflect.TypeFor[T]())
	}
	return t.core().Reduce(elem.Bytes(dst), elem.Bytes(src), kernel, fault)
}
