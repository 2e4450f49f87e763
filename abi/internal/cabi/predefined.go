package cabi

import (
	"runtime"
	"slices"
	"sync"

	"github.com/gomca/gomca/internal/objects/base"
	"github.com/gomca/gomca/internal/objects/datatype"
	"github.com/gomca/gomca/internal/objects/reduce"
	"github.com/gomca/gomca/internal/objects/window"
)

// kernels are the predefined operations on a type, with nil for those that do not fit it.
type kernels [reduce.MaxLoc + 1]*reduce.Op

var (
	complexOps = []reduce.Kind{reduce.Sum, reduce.Prod}
	realOps    = []reduce.Kind{reduce.Sum, reduce.Prod, reduce.Min, reduce.Max}
	logicalOps = []reduce.Kind{reduce.LAnd, reduce.LOr, reduce.LXor}
	bitOps     = []reduce.Kind{reduce.BAnd, reduce.BOr, reduce.BXor}
	integerOps = slices.Concat(realOps, logicalOps, bitOps)
	pairOps    = []reduce.Kind{reduce.MinLoc, reduce.MaxLoc}
)

// These stand for types whose kernels are in C. A quad is one of Fortran's numbers of 16 bytes.
const (
	longDouble = reduce.Complex128 + 1 + iota
	quad
	half   // whose kernels are in Go, but not for Go programs
	bfloat // likewise
)

// The other ABIs have two types for which the standard's has no name. Their layers use these handles.
const (
	float16  handle = 0x2fe
	bfloat16 handle = 0x2ff
)

// basic describes predefined types of one element. Fortran's have gfortran's default sizes.
type basic struct {
	size, parts int // a complex number has two parts
	as          reduce.Type
	ops         []reduce.Kind
	handles     []handle
}

var basics = []basic{
	{1, 1, reduce.Int8, integerOps, []handle{mpiInt8T, mpiSignedChar, mpiChar, mpiInteger1}},
	{2, 1, reduce.Int16, integerOps, []handle{mpiInt16T, mpiShort, mpiInteger2}},
	{4, 1, reduce.Int32, integerOps, []handle{mpiInt32T, mpiInt, mpiInteger, mpiInteger4}},
	{8, 1, reduce.Int64, integerOps, []handle{mpiInt64T, mpiLong, mpiLongLong, mpiAint, mpiCount, mpiOffset, mpiInteger8}},
	{1, 1, reduce.Uint8, integerOps, []handle{mpiUint8T, mpiUnsignedChar}},
	{2, 1, reduce.Uint16, integerOps, []handle{mpiUint16T, mpiUnsignedShort}},
	{4, 1, reduce.Uint32, integerOps, []handle{mpiUint32T, mpiUnsigned}},
	{8, 1, reduce.Uint64, integerOps, []handle{mpiUint64T, mpiUnsignedLong, mpiUnsignedLongLong}},
	{4, 1, reduce.Float32, realOps, []handle{mpiFloat, mpiReal, mpiReal4}},
	{8, 1, reduce.Float64, realOps, []handle{mpiDouble, mpiDoublePrecision, mpiReal8}},
	{16, 1, longDouble, realOps, []handle{mpiLongDouble}},
	{8, 2, reduce.Complex64, complexOps, []handle{mpiCFloatComplex, mpiCxxFloatComplex, mpiComplex, mpiComplex8}},
	{16, 2, reduce.Complex128, complexOps, []handle{mpiCDoubleComplex, mpiCxxDoubleComplex, mpiDoubleComplex, mpiComplex16}},
	{32, 2, longDouble, complexOps, []handle{mpiCLongDoubleComplex, mpiCxxLongDoubleComplex}},
	{1, 1, reduce.Uint8, logicalOps, []handle{mpiCBool, mpiCxxBool, mpiLogical1}},
	{2, 1, reduce.Uint16, logicalOps, []handle{mpiLogical2}},
	{4, 1, reduce.Uint32, logicalOps, []handle{mpiLogical, mpiLogical4}},
	{8, 1, reduce.Uint64, logicalOps, []handle{mpiLogical8}},
	{1, 1, reduce.Uint8, bitOps, []handle{mpiByte}},
	{1, 1, 0, nil, []handle{mpiPacked, mpiCharacter}},
	{2, 1, half, realOps, []handle{mpiReal2, float16}},
	{2, 1, bfloat, realOps, []handle{bfloat16}},
	{4, 1, 0, nil, []handle{mpiWchar}},
	{4, 2, half, complexOps, []handle{mpiComplex4}},
	{16, 1, quad, integerOps, []handle{mpiInteger16}},
	{16, 1, quad, logicalOps, []handle{mpiLogical16}},
	{16, 1, quad, realOps, []handle{mpiReal16}},
	{32, 2, quad, complexOps, []handle{mpiComplex32}},
}

// externalSizes has the types that external32 keeps in fewer bytes.
var externalSizes = map[handle]int{mpiLong: 4, mpiUnsignedLong: 4, mpiWchar: 2}

func (b *basic) format(h handle) datatype.Format {
	return datatype.Format{
		Complex: b.parts == 2, ExternalSize: externalSizes[h], Signed: h == mpiLong,
		X87: b.as == longDouble && runtime.GOARCH == "amd64",
	}
}

// inGo is nil for an operation that C does.
func (b *basic) inGo(k reduce.Kind) *reduce.Op {
	switch {
	case b.as == bfloat:
		return reduce.BFloat(k)
	case b.as != half:
		return reduce.For(k, b.as)
	case b.parts == 2:
		return reduce.ComplexHalf(k)
	}
	return reduce.Half(k)
}

var pairs = []struct {
	handle, value, index handle
	located              func(largest bool) *reduce.Op // nil for long double
}{
	{mpiFloatInt, mpiFloat, mpiInt, reduce.Located[float32, int32]},
	{mpiDoubleInt, mpiDouble, mpiInt, reduce.Located[float64, int32]},
	{mpiLongInt, mpiLong, mpiInt, reduce.Located[int64, int32]},
	{mpi2int, mpiInt, mpiInt, reduce.Located[int32, int32]},
	{mpiShortInt, mpiShort, mpiInt, reduce.Located[int16, int32]},
	{mpiLongDoubleInt, mpiLongDouble, mpiInt, nil},
	{mpi2real, mpiReal, mpiReal, reduce.Located[float32, float32]},
	{mpi2doublePrecision, mpiDoublePrecision, mpiDoublePrecision, reduce.Located[float64, float64]},
	{mpi2integer, mpiInteger, mpiInteger, reduce.Located[int32, int32]},
}

const firstType = mpiDatatypeNull

var (
	// plainSizes is the shortest way to the commonest buffers. It is 0 for a type with padding.
	plainSizes [256]uint8
	basicOf    = map[handle]*basic{}
)

func init() {
	typeNames[float16], typeNames[bfloat16] = "MPIX_C_FLOAT16", "MPIX_BFLOAT16"
	for i := range basics {
		b := &basics[i]
		for _, h := range b.handles {
			basicOf[h] = b
			defineType(h, datatype.Basic(int(h), b.size, b.size/b.parts).WithFormat(b.format(h)), b.ops, b.inGo)
		}
	}
	for _, p := range pairs {
		defineType(p.handle, datatype.Pair(int(p.handle), types.find(p.value).Type, types.find(p.index).Type), pairOps, func(k reduce.Kind) *reduce.Op {
			if p.located == nil {
				return nil
			}
			return p.located(k == reduce.MaxLoc)
		})
	}
}

// defineType takes from C the kernels that inGo does not give.
func defineType(h handle, inner *datatype.Type, fitting []reduce.Kind, inGo func(reduce.Kind) *reduce.Op) {
	t := &dataType{Type: inner, object: base.New(base.Datatype, typeNames[h], nil), committed: true, dense: isDense(inner), kernels: new(kernels)}
	t.Handle = uintptr(h)
	for op, kind := range predefinedOps {
		if !slices.Contains(fitting, kind) {
			continue
		}
		t.kernels[kind] = inGo(kind)
		if t.kernels[kind] == nil {
			t.kernels[kind] = reduce.Predefined(kind, t.Size(), t.Size(), func(dst, a, b []byte) { host.ReduceWide(uintptr(op), uintptr(h), dst, a, b) })
		}
		window.Define(t.kernels[kind])
	}
	types.define(h, t)
	if t.dense {
		plainSizes[h-firstType] = uint8(t.Size())
	}
}

func typeGetValueIndex(value, index *dataType, out *handle) error {
	*out = mpiDatatypeNull
	for _, p := range pairs {
		if p.value == handleOf(value) && p.index == handleOf(index) {
			*out = p.handle
		}
	}
	return nil
}

var sizedTypes = map[int][]handle{
	mpiTypeclassInteger: {mpiInteger1, mpiInteger2, mpiInteger4, mpiInteger8, mpiInteger16},
	mpiTypeclassReal:    {mpiReal2, mpiReal4, mpiReal8, mpiReal16},
	mpiTypeclassComplex: {mpiComplex4, mpiComplex8, mpiComplex16, mpiComplex32},
}

func typeMatchSize(class, size int, out *handle) error {
	for _, h := range sizedTypes[class] {
		if basicOf[h].size == size {
			*out = h
			return nil
		}
	}
	return badArgument("the class %d has no type of %d bytes", class, size)
}

// fortranKind is the call that made one of Fortran's parameterised types.
type fortranKind struct{ combiner, precision, exponent int }

var (
	fortranTypes = map[fortranKind]handle{}
	fortranLock  sync.Mutex
)

func (k fortranKind) as(like handle, out *handle) error {
	fortranLock.Lock()
	defer fortranLock.Unlock()
	if fortranTypes[k] == 0 {
		t := wrap(types.find(like).Type)
		t.fortran, t.committed = k, true
		fortranTypes[k] = t.publish()
	}
	*out = fortranTypes[k]
	return nil
}

func typeCreateF90Integer(digits int, out *handle) error {
	for i, most := range []int{2, 4, 9, 18, 38} {
		if digits <= most {
			return fortranKind{mpiCombinerF90Integer, 0, digits}.as(sizedTypes[mpiTypeclassInteger][i], out)
		}
	}
	return badArgument("no integer has %d digits", digits)
}

// fortranReals are gfortran's kinds of real number.
var fortranReals = []struct {
	precision, exponent int
	real, complex       handle
}{
	{6, 37, mpiReal4, mpiComplex8},
	{15, 307, mpiReal8, mpiComplex16},
	{18, 4931, mpiLongDouble, mpiCLongDoubleComplex},
	{33, 4931, mpiReal16, mpiComplex32},
}

func typeCreateF90Real(combiner, precision, exponent int, out *handle) error {
	for _, k := range fortranReals {
		if precision > k.precision || exponent > k.exponent {
			continue
		}
		like := k.real
		if combiner == mpiCombinerF90Complex {
			like = k.complex
		}
		return fortranKind{combiner, precision, exponent}.as(like, out)
	}
	return badArgument("no real number has %d digits and exponents up to %d", precision, exponent)
}
