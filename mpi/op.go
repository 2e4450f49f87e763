package mpi

import (
	"fmt"
	"reflect"

	"github.com/gomca/gomca/internal/elem"
	"github.com/gomca/gomca/internal/objects/reduce"
)

// Number is the element types of the predefined operations.
type Number interface {
	Real | ~complex64 | ~complex128
}

// Real is the numbers that have an order.
type Real interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr | ~float32 | ~float64
}

// Op is a predefined operation of a reduction. For any other, use a [Func].
type Op uint8

// The predefined operations. Integers wrap around, as they do in Go.
const (
	Sum  = Op(reduce.Sum)
	Prod = Op(reduce.Prod)
	Min  = Op(reduce.Min)  // of a Real, like Go's min: a NaN wins
	Max  = Op(reduce.Max)  // of a Real, like Go's max: a NaN wins
	LAnd = Op(reduce.LAnd) // of integers: 1 if none is 0, and else 0
	LOr  = Op(reduce.LOr)  // of integers: 1 if any is not 0, and else 0
	LXor = Op(reduce.LXor) // of integers: 1 if an odd number are not 0, and else 0
	BAnd = Op(reduce.BAnd) // of integers, bit by bit
	BOr  = Op(reduce.BOr)  // of integers, bit by bit
	BXor = Op(reduce.BXor) // of integers, bit by bit
)

// String returns the operation's name.
func (op Op) String() string {
	switch op {
	case Replace:
		return "Replace"
	case NoOp:
		return "NoOp"
	}
	return reduce.Kind(op).String()
}

func operation[T Number](op Op) *reduce.Op {
	if op > BXor {
		return nil
	}
	return reduce.For(reduce.Kind(op), elem.Kind[T]())
}

func operationFault[T Number](op Op) error {
	if operation[T](op) != nil {
		return nil
	}
	return fmt.Errorf("%w: %v does not apply to %v", ErrOp, op, reflect.TypeFor[T]())
}

// Func is an operation on elements of any type, for [AllreduceFunc] and the like.
// The zero Func gives [ErrOp].
type Func[T any] struct{ op *reduce.Op }

// NewFunc makes an operation of f, which must be associative. Unless it is
// declared commutative, a always comes from lower ranks than b. It may run on any
// goroutine, and must not call this package. A panic in it ends the job. A Func
// needs no freeing.
func NewFunc[T any](f func(a, b T) T, commutative bool) Func[T] {
	if f == nil {
		return Func[T]{}
	}
	return Func[T]{reduce.Of(f, commutative)}
}

func (f Func[T]) fault() error {
	if f.op == nil {
		return fmt.Errorf("%w: the Func has no function", ErrOp)
	}
	return elementFault[T]()
}

// Loc is a value and where it was found, such as a rank.
type Loc[V Real] struct {
	Value V
	Index int
}

// MinLoc finds the smallest value, and the lowest index that has it. A NaN wins.
func MinLoc[V Real]() Func[Loc[V]] { return Func[Loc[V]]{reduce.For(reduce.MinLoc, elem.Kind[V]())} }

// MaxLoc finds the largest value, and the lowest index that has it. A NaN wins.
func MaxLoc[V Real]() Func[Loc[V]] { return Func[Loc[V]]{reduce.For(reduce.MaxLoc, elem.Kind[V]())} }
