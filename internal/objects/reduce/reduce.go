// Package reduce holds the operations of reductions, as functions on bytes.
package reduce

//go:generate go run ./gen

import (
	"fmt"
	"os"
	"reflect"
	"runtime/debug"

	"github.com/gomca/gomca/internal/elem"
	"github.com/gomca/gomca/mca/shm"
)

// Kind is a predefined operation. The zero Kind is none.
type Kind uint8

// The predefined operations.
const (
	Sum Kind = iota + 1
	Prod
	Min
	Max
	LAnd
	LOr
	LXor
	BAnd
	BOr
	BXor
	// MinLoc and MaxLoc work on a [Loc] of the type.
	MinLoc
	MaxLoc
	kinds
)

var kindNames = [kinds]string{"", "Sum", "Prod", "Min", "Max", "LAnd", "LOr", "LXor", "BAnd", "BOr", "BXor", "MinLoc", "MaxLoc"}

func (k Kind) String() string {
	if k == 0 || k >= kinds {
		return fmt.Sprintf("Op(%d)", uint8(k))
	}
	return kindNames[k]
}

// Type is an element type that predefined operations apply to.
type Type = reflect.Kind

// The types. A C bool is a Uint8.
const (
	Int8       = reflect.Int8
	Int16      = reflect.Int16
	Int32      = reflect.Int32
	Int64      = reflect.Int64
	Uint8      = reflect.Uint8
	Uint16     = reflect.Uint16
	Uint32     = reflect.Uint32
	Uint64     = reflect.Uint64
	Float32    = reflect.Float32
	Float64    = reflect.Float64
	Complex64  = reflect.Complex64
	Complex128 = reflect.Complex128
	types      = Complex128 + 1
)

// Kernel sets dst[i] = a[i] op b[i], where a comes from the lower ranks. The
// three have the same length, which is not zero. Dst may be a or b itself, and
// otherwise overlaps neither. A kernel runs with the engine locked.
type Kernel func(dst, a, b []byte)

// Op is an associative operation on elements of one type.
type Op struct {
	Size        int // of an element, in bytes
	Commutative bool
	// ID is the same on every rank. Predefined operations share one only if they
	// make the same bytes of the same bytes. Of the others it tells only whether
	// they commute.
	ID     uint16
	kernel Kernel
	vector vectorKernel
	direct bool
}

// vectorKernel is a Kernel for n bytes, a positive multiple of vectorStep.
type vectorKernel func(dst, a, b *byte, n int)

const vectorStep = 128

// New returns an operation on elements of size bytes.
func New(size int, commutative bool, kernel Kernel) *Op {
	op := &Op{Size: size, Commutative: commutative, kernel: kernel}
	if commutative {
		op.ID = 1 << kindBits
	}
	return op
}

// Predefined returns a predefined operation on a type that Go lacks. Class is a
// number below 1024 that tells that type from the others of its sort.
func Predefined(k Kind, class, size int, kernel Kernel) *Op {
	op := New(size, true, kernel)
	op.ID = idOf(k, foreignClasses+class)
	return op
}

// An ID is a class of types and then a Kind. The first classes are the Types.
const (
	kindBits       = 4
	foreignClasses = 1 << 10
	pairClasses    = 2 << 10
)

func idOf(k Kind, class int) uint16 { return uint16(class)<<kindBits | uint16(k) }

// classOf returns one of the types on which k has the same effect as on t.
func classOf(k Kind, t Type) Type {
	switch {
	case k >= BAnd && k <= BXor:
		return Uint8
	case k == Sum && t == Complex64:
		return Float32
	case k == Sum && t == Complex128:
		return Float64
	case t >= Uint8 && t <= Uint64 && k != Min && k != Max && k != MinLoc && k != MaxLoc:
		return t - Uint8 + Int8
	}
	return t
}

// Grain is the length at whose multiples data is cut into blocks. Operations with
// one ID have one grain, although their elements may differ.
func (o *Op) Grain() int {
	const widestNumber = 16
	if widestNumber%o.Size == 0 {
		return widestNumber
	}
	return o.Size
}

// Of returns the operation that applies f to each pair of elements.
func Of[T any](f func(a, b T) T, commutative bool) *Op {
	return New(elem.Size[T](), commutative, func(dst, a, b []byte) {
		defer exitOnPanic()
		d, x, y := elem.Slice[T](dst), elem.Slice[T](a), elem.Slice[T](b)
		for i := range d {
			d[i] = f(x[i], y[i])
		}
	})
}

// exitOnPanic keeps a panic from unwinding with the engine locked, which would
// hang the first deferred call that needs it.
func exitOnPanic() {
	if cause := recover(); cause != nil {
		fmt.Fprintf(os.Stderr, "panic in the function of a reduction: %v\n\n%s", cause, debug.Stack())
		os.Exit(2)
	}
}

// For returns a predefined operation, or nil if it does not fit the type.
func For(k Kind, t Type) *Op {
	if k >= kinds || t >= types {
		return nil
	}
	return predefined[t][k]
}

// Direct reports whether a direct call can apply the operation: its kernel is in kernels.go.
func (o *Op) Direct() bool { return o.direct }

// Whole reports whether size bytes are a whole number of elements.
func (o *Op) Whole(size int) bool {
	if o.Size&(o.Size-1) == 0 {
		return size&(o.Size-1) == 0
	}
	return size%o.Size == 0
}

// Apply is a [Kernel] that also takes empty slices.
func (o *Op) Apply(dst, a, b []byte) {
	a, b = a[:len(dst)], b[:len(dst)]
	if n := len(dst) &^ (vectorStep - 1); n > 0 && o.vector != nil {
		o.vector(&dst[0], &a[0], &b[0], n)
		dst, a, b = dst[n:], a[n:], b[n:]
	}
	if len(dst) > 0 {
		o.kernel(dst, a, b)
	}
}

var predefined [types][kinds]*Op

func init() {
	defineInteger[int8]()
	defineInteger[int16]()
	defineInteger[int32]()
	defineInteger[int64]()
	defineInteger[uint8]()
	defineInteger[uint16]()
	defineInteger[uint32]()
	defineInteger[uint64]()
	defineReal[float32]()
	defineReal[float64]()
	defineNumber[complex64]()
	defineNumber[complex128]()
	// gomca runs on 64-bit processors only.
	predefined[reflect.Int] = predefined[Int64]
	predefined[reflect.Uint] = predefined[Uint64]
	predefined[reflect.Uintptr] = predefined[Uint64]
}

func define[T number](k Kind, kernel Kernel) {
	op := New(elem.Size[T](), true, kernel)
	op.direct = true
	register[T](k, op)
}

func register[T number](k Kind, op *Op) {
	t := elem.Kind[T]()
	op.ID, op.vector = idOf(k, int(classOf(k, t))), vectorFor(k, t, shm.Wide())
	predefined[t][k] = op
}

func defineNumber[T number]() {
	define[T](Sum, sum[T])
	define[T](Prod, product[T])
}

func defineReal[T Real]() {
	defineNumber[T]()
	define[T](Min, minimum[T])
	define[T](Max, maximum[T])
	register[T](MinLoc, located[T](false))
	register[T](MaxLoc, located[T](true))
}

func defineInteger[T Integer]() {
	defineReal[T]()
	define[T](LAnd, logicalAnd[T])
	define[T](LOr, logicalOr[T])
	define[T](LXor, logicalXor[T])
	define[T](BAnd, bitAnd[T])
	define[T](BOr, bitOr[T])
	define[T](BXor, bitXor[T])
}
