package mpi

import (
	"cmp"
	"fmt"
	"math"
	"reflect"

	"github.com/gomca/gomca/internal/elem"
	"github.com/gomca/gomca/internal/objects/datatype"
	"github.com/gomca/gomca/internal/objects/reduce"
	"github.com/gomca/gomca/internal/objects/window"
	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/mca"
)

// The operations that only windows have.
const (
	Replace = Op(reduce.MaxLoc + 1) // stores the value
	NoOp    = Op(reduce.MaxLoc + 2) // only reads
)

// shape says which of a target's elements an access reaches.
type shape struct {
	base     Address        // of a dynamic window's elements
	elements datatype.Array // from the index, if picked
	picked   bool
	err      error
}

// At returns the same dynamic window, with its indices counted from an address that the
// target's Attach has given.
func (w Win[T]) At(address Address) Win[T] {
	s := *cmp.Or(w.shape, &shape{})
	s.base = address
	if w.win != nil && w.win.Flavor() != window.Dynamic {
		s.err = fmt.Errorf("%w: only a dynamic window has addresses", ErrRMAFlavor)
	}
	return Win[T]{w.win, &s}
}

// Strided returns the same window, with each access reaching the elements that
// [Strided] would pick from the target's array at the index. Slices must have that many.
//
//	err := grid.Strided(rows, 1, columns).Put(column, rank, j)
func (w Win[T]) Strided(count, length, stride int) Win[T] {
	return w.pick(datatype.Vector(count, length, stride, elementType[T]()))
}

// Indexed is to [Indexed] as [Win.Strided] is to [Strided].
func (w Win[T]) Indexed(lengths, offsets []int) Win[T] {
	if lengths == nil {
		return w.pick(datatype.IndexedBlock(1, offsets, elementType[T]()))
	}
	return w.pick(datatype.Indexed(lengths, offsets, elementType[T]()))
}

// Subarray is to [Subarray] as [Win.Strided] is to [Strided].
func (w Win[T]) Subarray(sizes, subsizes, starts []int) Win[T] {
	return w.pick(datatype.Subarray(sizes, subsizes, starts, datatype.OrderC, elementType[T]()))
}

func elementType[T any]() *datatype.Type { return datatype.Basic(0, elem.Size[T](), 1) }

func (w Win[T]) pick(t *datatype.Type, err error) Win[T] {
	s := *cmp.Or(w.shape, &shape{})
	if err == nil {
		s.elements, err = t.Array(1)
	}
	s.picked, s.err = true, cmp.Or(s.err, err)
	return Win[T]{w.win, &s}
}

// access is a call's arguments, or what is wrong with them.
type access struct {
	window.Access
	win *window.Win
	err error
}

// aim returns an access to size bytes of a target.
func (w Win[T]) aim(rank, index, size int) access {
	a := access{win: w.win, Access: window.Access{Rank: rank, Disp: index, Target: datatype.Bytes(size)}}
	s, unit := w.shape, max(elem.Size[T](), 1)
	if s == nil {
		return a
	}
	a.err = cmp.Or(s.err, w.win.Check())
	if a.err == nil && w.win.Flavor() == window.Dynamic {
		a.Disp = int(s.base) + index*unit
		if index < 0 || index > math.MaxInt/4/unit {
			a.err = fmt.Errorf("%w: the index is %d", ErrDisp, index)
		}
	}
	if s.picked {
		a.Target = s.elements
	}
	if a.err == nil && a.Target.Size != size {
		a.err = fmt.Errorf("%w: the target has %d elements, and the buffer %d", ErrCount, a.Target.Size/unit, size/unit)
	}
	return a
}

func (a access) start() error {
	if a.err != nil {
		return a.err
	}
	return a.win.Start(&a.Access)
}

func (a access) request() Request {
	if a.err != nil {
		return Request(core.Failed(a.err))
	}
	return Request(a.win.Request(&a.Access))
}

// plain reports whether the short ways to mapped memory may be tried.
func (w Win[T]) plain() bool { return w.shape == nil && w.win != nil }

func (w Win[T]) put(src View, rank, index int) access {
	a := w.aim(rank, index, src.buffer.Size())
	a.Origin, a.err = src.buffer, cmp.Or(src.err, w.fits(src), a.err)
	return a
}

func (w Win[T]) get(dst View, rank, index int) access {
	a := w.aim(rank, index, dst.buffer.Size())
	a.Fetches, a.Result, a.err = true, dst.buffer, cmp.Or(dst.err, w.fits(dst), a.err)
	return a
}

func (Win[T]) fits(v View) error {
	if v.unit != 0 && v.unit != elem.Size[T]() {
		return fmt.Errorf("%w: the view's elements have %d bytes, and the window's %d", ErrType, v.unit, elem.Size[T]())
	}
	return nil
}

// Put copies src into a rank's array, from index on.
func (w Win[T]) Put(src []T, rank, index int) error {
	if w.plain() && w.win.TryPut(rank, index, elem.Bytes(src)) {
		return nil
	}
	return w.PutView(ViewOf(src), rank, index)
}

// Get fills dst from a rank's array, from index on.
func (w Win[T]) Get(dst []T, rank, index int) error {
	if w.plain() && w.win.TryGet(rank, index, elem.Bytes(dst)) {
		return nil
	}
	return w.GetView(ViewOf(dst), rank, index)
}

// PutView is a Put of a view's elements.
func (w Win[T]) PutView(src View, rank, index int) error { return w.put(src, rank, index).start() }

// GetView is a Get into a view's elements.
func (w Win[T]) GetView(dst View, rank, index int) error { return w.get(dst, rank, index).start() }

// Rput is a Put whose request ends when src may be reused.
func (w Win[T]) Rput(src []T, rank, index int) Request {
	return w.put(ViewOf(src), rank, index).request()
}

// Rget is a Get whose request ends when dst is filled.
func (w Win[T]) Rget(dst []T, rank, index int) Request {
	return w.get(ViewOf(dst), rank, index).request()
}

// accumulation returns nil if op does not apply to T.
func accumulation[T Number](op Op) *reduce.Op {
	switch op {
	case Replace:
		return window.Replace
	case NoOp:
		return window.NoOp
	}
	return operation[T](op)
}

// accumulate has no old if fetches is false.
func (w Win[T]) accumulate(src, old []T, fetches bool, rank, index int, op *reduce.Op, fault error) access {
	a := w.put(ViewOf(src), rank, index)
	if fetches {
		a = w.get(ViewOf(old), rank, index)
		a.Origin = mca.Buffer{Bytes: elem.Bytes(src)}
	}
	a.Op = op
	switch {
	case fault != nil:
		a.err = fault
	case op == window.NoOp:
		a.Origin = mca.Buffer{}
	case fetches && len(src) != len(old):
		a.err = fmt.Errorf("%w: there are %d values, and room for %d old ones", ErrCount, len(src), len(old))
	}
	return a
}

func accumulateNumbers[T Number](w Win[T], src, old []T, fetches bool, rank, index int, op Op) access {
	kernel := accumulation[T](op)
	if kernel == nil {
		return access{err: operationFault[T](op)}
	}
	return w.accumulate(src, old, fetches, rank, index, kernel, nil)
}

// Accumulate combines src into a rank's array, from index on. Each element changes
// atomically, with respect to all other calls that accumulate, fetch or swap. Those of
// one rank take effect in order.
func Accumulate[T Number](w Win[T], src []T, rank, index int, op Op) error {
	kernel := accumulation[T](op)
	if kernel != nil && w.plain() && w.win.TryAccumulate(rank, index, elem.Bytes(src), kernel) {
		return nil
	}
	return accumulateNumbers(w, src, nil, false, rank, index, op).start()
}

// GetAccumulate is an [Accumulate] that also fills old with the values that it found.
// With [NoOp] it ignores src.
func GetAccumulate[T Number](w Win[T], src, old []T, rank, index int, op Op) error {
	return accumulateNumbers(w, src, old, true, rank, index, op).start()
}

// Raccumulate is an [Accumulate] whose request ends when src may be reused.
func Raccumulate[T Number](w Win[T], src []T, rank, index int, op Op) Request {
	return accumulateNumbers(w, src, nil, false, rank, index, op).request()
}

// RgetAccumulate is a [GetAccumulate] whose request ends when old is filled.
func RgetAccumulate[T Number](w Win[T], src, old []T, rank, index int, op Op) Request {
	return accumulateNumbers(w, src, old, true, rank, index, op).request()
}

// AccumulateLoc is an [Accumulate] with [MinLoc] or [MaxLoc]. If old is not nil it is a
// [GetAccumulate].
func AccumulateLoc[V Real](w Win[Loc[V]], src, old []Loc[V], rank, index int, f Func[Loc[V]]) error {
	var fault error
	if f != MinLoc[V]() && f != MaxLoc[V]() {
		fault = fmt.Errorf("%w: a window of %v takes only MinLoc and MaxLoc", ErrOp, reflect.TypeFor[Loc[V]]())
	}
	return w.accumulate(src, old, old != nil, rank, index, f.op, fault).start()
}

// FetchAndOp combines value into one element atomically, and returns what that held. It
// needs no flush.
func FetchAndOp[T Number](w Win[T], value T, rank, index int, op Op) (old T, err error) {
	kernel, operand := accumulation[T](op), elem.BytesOf(&value)
	switch {
	case kernel == nil:
		return old, operationFault[T](op)
	case op == NoOp:
		operand = nil
	}
	err = w.fetchAndOp(rank, index, operand, elem.BytesOf(&old), kernel)
	return old, err
}

// CompareAndSwap stores value in one element if that has the same bits as expected, and
// returns what it held. It needs no flush.
func CompareAndSwap[T Number](w Win[T], expected, value T, rank, index int) (old T, err error) {
	operand := [2]T{value, expected}
	err = w.fetchAndOp(rank, index, elem.BytesOf(&operand), elem.BytesOf(&old), window.CompareSwap)
	return old, err
}

func (w Win[T]) fetchAndOp(rank, index int, operand, old []byte, op *reduce.Op) error {
	if w.shape != nil {
		a := w.aim(rank, index, len(old))
		if a.err != nil {
			return a.err
		}
		index = a.Disp + a.Target.Low/w.win.Unit()
	}
	return w.win.FetchAndOp(rank, index, operand, old, op)
}
