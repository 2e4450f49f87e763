package cabi

import (
	"cmp"

	"github.com/gomca/gomca/internal/objects/datatype"
	"github.com/gomca/gomca/internal/objects/errclass"
	"github.com/gomca/gomca/internal/objects/reduce"
	"github.com/gomca/gomca/internal/objects/window"
	"github.com/gomca/gomca/internal/runtime/core"
)

// remote is the four arguments that give a target's buffer.
type remote struct {
	rank, disp, count int
	datatype          handle
}

func (r remote) items() (datatype.Array, error) {
	t, err := types.get(r.datatype)
	switch {
	case err != nil && r.count == 0 && r.datatype == mpiDatatypeNull:
		return datatype.Array{}, nil
	case err != nil:
		return datatype.Array{}, err
	case !t.committed:
		return datatype.Array{}, errclass.Type.Errorf("%v: the target's has not been committed", core.ErrType)
	}
	return t.Array(r.count)
}

// access starts a, or if out is not nil gives it a request. It does nothing after a fault.
func (w *win) access(a *window.Access, target remote, fault error, out *handle) (err error) {
	a.Rank, a.Disp = target.rank, target.disp
	a.Target, err = target.items()
	err = cmp.Or(fault, err)
	switch {
	case err != nil:
		return err
	case out != nil:
		return hand(&w.object, w.Request(a), out)
	}
	return w.Start(a)
}

func put(origin data, target remote, w *win, out *handle) (err error) {
	if src, ok := target.like(origin); ok && out == nil && w.TryPut(target.rank, target.disp, src) {
		return resumeDirectCalls(nil)
	}
	var a window.Access
	a.Origin, err = origin.buffer()
	return w.access(&a, target, err, out)
}

func get(origin data, target remote, w *win, out *handle) (err error) {
	if dst, ok := target.like(origin); ok && out == nil && w.TryGet(target.rank, target.disp, dst) {
		return resumeDirectCalls(nil)
	}
	a := window.Access{Fetches: true}
	a.Result, err = origin.buffer()
	return w.access(&a, target, err, out)
}

// findAccumulation returns nil unless op is predefined, and applies to the type.
func findAccumulation(opHandle, typeHandle handle) *reduce.Op {
	switch opHandle {
	case mpiReplace:
		return window.Replace
	case mpiNoOp:
		return window.NoOp
	}
	op, t := ops.find(opHandle), types.find(typeHandle)
	if op == nil || t == nil {
		return nil
	}
	return t.kernels[op.kind]
}

// accumulation also holds the target's elements to those of the origin.
func accumulation(opHandle handle, origin data, target remote) (*reduce.Op, error) {
	if op := ops.find(opHandle); op != nil && op.function != 0 {
		return nil, errclass.Op.Errorf("%v: one-sided communication takes only the predefined ones", core.ErrOp)
	}
	op := findAccumulation(opHandle, target.datatype)
	if op == nil && target.count == 0 && ops.find(opHandle) != nil {
		return reduce.For(reduce.Sum, reduce.Uint8), nil // any will do for no items
	}
	if op == nil {
		return kernelFor(opHandle, target.datatype) // which says why, unless the type is empty
	}
	t, theirs := types.find(origin.datatype), findAccumulation(opHandle, origin.datatype)
	if t != nil && t.Size() > 0 && origin.count > 0 && (theirs == nil || theirs.ID != op.ID) {
		return nil, errclass.Type.Errorf("%v: the origin's and the target's must be made of the same predefined type", core.ErrType)
	}
	return op, nil
}

func accumulate(origin data, target remote, opHandle handle, w *win, out *handle) error {
	op := findAccumulation(opHandle, target.datatype)
	if src, ok := target.like(origin); ok && op != nil && out == nil && w.TryAccumulate(target.rank, target.disp, src, op) {
		return resumeDirectCalls(nil)
	}
	var a window.Access
	return w.access(&a, target, setOperand(&a, origin, target, opHandle), out)
}

func setOperand(a *window.Access, origin data, target remote, opHandle handle) (err error) {
	a.Op, err = accumulation(opHandle, origin, target)
	if err == nil && a.Op != window.NoOp {
		a.Origin, err = origin.buffer()
	}
	return err
}

func getAccumulate(origin, result data, target remote, opHandle handle, w *win, out *handle) (err error) {
	a := window.Access{Fetches: true}
	a.Result, err = result.buffer()
	return w.access(&a, target, cmp.Or(err, setOperand(&a, origin, target, opHandle)), out)
}

// element is the arguments of a call that works on one element of a predefined type.
type element struct {
	origin, result address
	datatype       handle
	rank, disp     int
}

func (e element) at(a address) data { return data{a, 1, e.datatype} }

func fetchAndOp(e element, opHandle handle, w *win) error {
	op := findAccumulation(opHandle, e.datatype)
	if operand, old, ok := e.buffers(op); ok && w.TryFetchAndOp(e.rank, e.disp, operand, old, op) {
		return resumeDirectCalls(nil)
	}
	return getAccumulate(e.at(e.origin), e.at(e.result), remote{e.rank, e.disp, 1, e.datatype}, opHandle, w, nil)
}

func (e element) swappable() bool {
	t := types.find(e.datatype)
	return t != nil && e.datatype.predefined() && (t.kernels[reduce.BAnd] != nil || t.kernels[reduce.LAnd] != nil)
}

// swap puts the operand of a swappable element together in room.
func (e element) swap(compare address, room *[2 * window.MaxElement]byte) (operand, old []byte, ok bool) {
	value, hasValue := e.at(e.origin).plain()
	expected, hasExpected := e.at(compare).plain()
	old, ok = e.at(e.result).plain()
	n := copy(room[:], value)
	n += copy(room[n:], expected)
	return room[:n], old, ok && hasValue && hasExpected
}

func compareAndSwap(e element, compare address, w *win) error {
	if !e.swappable() {
		return errclass.Type.Errorf("%v: it must be a predefined integer, a logical or MPI_BYTE", core.ErrType)
	}
	var room [2 * window.MaxElement]byte
	operand, old, ok := e.swap(compare, &room)
	if !ok {
		return errNullBuffer
	}
	return resumeDirectCalls(w.StartSwap(e.rank, e.disp, operand, old))
}

func winFlush(rank int, w *win, local bool) error {
	if w.TryFlush(rank) {
		return resumeDirectCalls(nil)
	}
	return w.Flush(rank, local)
}

func winFlushAll(w *win, local bool) error {
	if w.TryFlushAll() {
		return resumeDirectCalls(nil)
	}
	return w.FlushAll(local)
}
