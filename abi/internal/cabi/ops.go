package cabi

import (
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gomca/gomca/internal/elem"
	"github.com/gomca/gomca/internal/objects/errclass"
	"github.com/gomca/gomca/internal/objects/reduce"
	"github.com/gomca/gomca/internal/runtime/core"
)

type operation struct {
	kind        reduce.Kind // of a predefined one that reductions can use
	function    address     // of the program's own
	commutative bool
	recent      atomic.Pointer[userKernel]
}

var ops = table[operation]{kind: opKind}

var predefinedOps = map[handle]reduce.Kind{
	mpiSum: reduce.Sum, mpiProd: reduce.Prod, mpiMin: reduce.Min, mpiMax: reduce.Max,
	mpiLand: reduce.LAnd, mpiLor: reduce.LOr, mpiLxor: reduce.LXor, mpiBand: reduce.BAnd, mpiBor: reduce.BOr, mpiBxor: reduce.BXor,
	mpiMinloc: reduce.MinLoc, mpiMaxloc: reduce.MaxLoc, mpiReplace: 0, mpiNoOp: 0,
}

func init() {
	for h, kind := range predefinedOps {
		ops.define(h, &operation{kind: kind, commutative: kind != 0})
	}
}

// opCreate serves both forms: the count goes by address, and is little-endian.
func opCreate(function address, commutative bool, out *handle) error {
	if function.null() {
		return nullArgument("user_fn")
	}
	*out = ops.add(&operation{function: function, commutative: commutative})
	return nil
}

func opFree(ref *handle) error { return ops.free(ref) }

func opCommutative(op *operation, flag *int32) error {
	*flag = truth(op.commutative)
	return nil
}

func kernelFor(opHandle, typeHandle handle) (*reduce.Op, error) {
	op, err := ops.get(opHandle)
	if err != nil {
		return nil, err
	}
	t, err := types.get(typeHandle)
	switch {
	case err != nil:
		return nil, err
	case op.function != 0:
		return op.on(t)
	case t.kernels[op.kind] != nil:
		return t.kernels[op.kind], nil
	case t.Size() == 0:
		return reduce.For(reduce.Sum, reduce.Uint8), nil // any will do for no data
	case op.kind == 0:
		return nil, errclass.Op.Errorf("%v: MPI_REPLACE and MPI_NO_OP are only for one-sided communication", core.ErrOp)
	}
	name := "this derived datatype"
	if t.Uniform() != nil {
		name = typeNames[handle(t.Uniform().ID())]
	}
	return nil, errclass.Op.Errorf("%v: %v is not defined on %s", core.ErrOp, op.kind, name)
}

// LongDouble is a predefined reduction of long doubles.
func LongDouble(kind reduce.Kind) *reduce.Op { return types.find(mpiLongDouble).kernels[kind] }

// userKernel gives the program's function, which wants items as the datatype
// lays them out, the packed items of a reduction.
type userKernel struct {
	*reduce.Op
	function address
	of       *dataType
}

// stageBytes is about how much is laid out at a time, and maxStage the limit for one item.
const stageBytes, maxStage = 256 << 10, 16 << 30

func (op *operation) on(t *dataType) (*reduce.Op, error) {
	if k := op.recent.Load(); k != nil && k.of == t {
		return k.Op, nil
	}
	if _, span := t.TrueExtent(); span > max(maxStage, t.Size()) {
		return nil, errclass.Type.Errorf("%v: one item spans %d bytes, which is too much to lay out for the operation", core.ErrType, span)
	}
	k := &userKernel{function: op.function, of: t}
	k.Op = reduce.New(max(t.Size(), 1), op.commutative, k.apply)
	op.recent.Store(k)
	return k.Op, nil
}

// stage is what one call of the function is given.
type stage struct {
	count     int
	datatype  handle
	in, inout []byte
}

var stages = sync.Pool{New: func() any { return new(stage) }}

func (k *userKernel) apply(dst, a, b []byte) {
	s := stages.Get().(*stage)
	defer stages.Put(s)
	// The program may free the datatype while the reduction runs.
	k.of.inUse.RLock()
	defer k.of.inUse.RUnlock()
	s.datatype = handleOf(k.of)
	if types.find(s.datatype) != k.of {
		s.datatype = types.add(k.of)
		defer types.remove(s.datatype)
	}
	_, extent := k.of.Extent()
	step := k.Size * max(1, stageBytes/max(extent, -extent, k.Size))
	if k.of.dense {
		step = max(step, min(len(dst), math.MaxInt32/k.Size*k.Size))
	}
	for done := 0; done < len(dst); done += step {
		end := min(done+step, len(dst))
		k.applyPiece(s, dst[done:end], a[done:end], b[done:end])
	}
}

func (k *userKernel) applyPiece(s *stage, dst, a, b []byte) {
	s.count = len(dst) / k.Size
	items, _ := k.of.Array(s.count) // the call's whole array was fine
	call := func(in, inout []byte) {
		host.Call(uintptr(k.function), [6]uintptr{elem.Address(in) - uintptr(items.Low), elem.Address(inout) - uintptr(items.Low),
			elem.Address(elem.BytesOf(&s.count)), elem.Address(elem.BytesOf(&s.datatype))})
		runtime.KeepAlive(in)
	}
	misaligned := (elem.Address(dst) | elem.Address(a)) & uintptr(min(k.Size&-k.Size, 16)-1)
	if k.of.dense && misaligned == 0 && elem.Address(dst) != elem.Address(a) {
		if elem.Address(dst) != elem.Address(b) {
			copy(dst, b)
		}
		call(a, dst)
		return
	}
	lay := func(room *[]byte) []byte { // so that the address of the first item is aligned
		pad := items.Low & 15
		*room = slices.Grow((*room)[:0], max(pad+items.High-items.Low, 64))
		return (*room)[pad : pad+items.High-items.Low]
	}
	in, inout := items.Buffer(lay(&s.in)), items.Buffer(lay(&s.inout))
	in.Write(a, 0)
	inout.Write(b, 0)
	call(in.Bytes, inout.Bytes)
	inout.Read(dst, 0)
}
