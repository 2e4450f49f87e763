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

// like returns the bytes of a plain buffer that has the target's count and type.
func (r remote) like(d data) ([]byte, bool) {
	if d.count != r.count || d.datatype != r.datatype {
		return nil, false
	}
	return d.plain()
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
	switch err = cmp.Or(fault, err); {
	case err != nil:
		return err
	case out != nil:
		return hand(&w.object, w.Request(a), out)
	}
	return w.Start(a)
}

func tryPut(origin data, target remote, w *win) bool {
	src, ok := target.like(origin)
	return ok && w.TryPut(target.rank, target.disp, src)
}

func put(origin data, target remote, w *win, out *handle) (err error) {
	if out == nil && tryPut(origin, target, w) {
		return nil
	}
	var a window.Access
	a.Origin, err = origin.buffer()
	return w.access(&a, target, err, out)
}

func tryGet(origin data, target remote, w *win) bool {
	dst, ok := target.like(origin)
	return ok && w.TryGet(target.rank, target.disp, dst)
}

func get(origin data, target remote, w *win, out *handle) (err error) {
	if out == nil && tryGet(origin, target, w) {
		return nil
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
	if op == nil {
		return kernelFor(opHandle, target.datatype) // which says why, unless the type is empty
	}
	t, theirs := types.find(origin.datatype), findAccumulation(opHandle, origin.datatype)
	if t != nil && t.Size() > 0 && origin.count > 0 && (theirs == nil || theirs.ID != op.ID) {
		return nil, errclass.Type.Errorf("%v: the origin's and the target's must be made of the same predefined type", core.ErrType)
	}
	return op, nil
}

func tryAccumulate(origin data, target remote, opHandle handle, w *win) bool {
	src, ok := target.like(origin)
	op := findAccumulation(opHandle, target.datatype)
	return ok && op != nil && w.TryAccumulate(target.rank, target.disp, src, op)
}

func accumulate(origin data, target remote, opHandle handle, w *win, out *handle) error {
	if out == nil && tryAccumulate(origin, target, opHandle, w) {
		return nil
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

func tryFetchAndOp(e element, opHandle handle, w *win) bool {
	op := findAccumulation(opHandle, e.datatype)
	old, ok := e.at(e.result).plain()
	var operand []byte
	if ok && op != window.NoOp {
		operand, ok = e.at(e.origin).plain()
	}
	return ok && op != nil && w.TryFetchAndOp(e.rank, e.disp, operand, old, op)
}

func fetchAndOp(e element, opHandle handle, w *win) error {
	if tryFetchAndOp(e, opHandle, w) {
		return nil
	}
	return getAccumulate(e.at(e.origin), e.at(e.result), remote{e.rank, e.disp, 1, e.datatype}, opHandle, w, nil)
}

func compareAndSwap(e element, compare address, w *win) error {
	t, err := types.get(e.datatype)
	if err != nil {
		return err
	}
	if !e.datatype.predefined() || t.kernels[reduce.BAnd] == nil && t.kernels[reduce.LAnd] == nil {
		return errclass.Type.Errorf("%v: it must be a predefined integer, a logical or MPI_BYTE", core.ErrType)
	}
	if e.origin.null() || e.result.null() || compare.null() {
		return errNullBuffer
	}
	var operand [2 * window.MaxElement]byte
	size := t.Size()
	copy(operand[:], array[byte](e.origin, size))
	copy(operand[size:], array[byte](compare, size))
	return w.FetchAndOp(e.rank, e.disp, operand[:2*size], array[byte](e.result, size), window.CompareSwap)
}

func winFlush(rank int, w *win, local bool) error {
	if w.TryFlush(rank) {
		return nil
	}
	return w.Flush(rank, local)
}

func winFlushAll(w *win, local bool) error {
	if w.TryFlushAll() {
		return nil
	}
	return w.FlushAll(local)
}
