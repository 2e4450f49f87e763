package datatype

import (
	"cmp"
	"encoding/binary"
	"slices"
)

// Format says how a basic type differs in external32, which is big-endian. The
// zero value is one number, of the same size there.
type Format struct {
	Complex bool // it is two numbers
	// ExternalSize, if not 0, is the smaller size of an integer there.
	ExternalSize int
	Signed       bool
	// X87 numbers have a mantissa of 64 bits that shows its leading 1. In
	// external32 they have IEEE's quadruple precision, with the same sign and exponent.
	X87 bool
}

// WithFormat completes a type that Basic has just returned.
func (t *Type) WithFormat(f Format) *Type {
	t.format = f
	return t
}

// ExternalSize is the size of one item in external32.
func (t *Type) ExternalSize() (size int) {
	for basic, n := range t.Signature(1) {
		size += n * cmp.Or(basic.format.ExternalSize, basic.size)
	}
	return size
}

// ToExternal converts count packed items to external32.
func (t *Type) ToExternal(external, packed []byte, count int) {
	t.eachNumber(packed, external, count, Format.toExternal)
}

// FromExternal converts count items in external32 to packed ones.
func (t *Type) FromExternal(packed, external []byte, count int) {
	t.eachNumber(packed, external, count, Format.fromExternal)
}

func (t *Type) eachNumber(packed, external []byte, count int, convert func(f Format, native, external []byte)) {
	for basic, n := range t.Signature(count) {
		here := basic.size
		if basic.format.Complex {
			here, n = here/2, 2*n
		}
		there := cmp.Or(basic.format.ExternalSize, here)
		for range n {
			convert(basic.format, packed[:here], external[:there])
			packed, external = packed[here:], external[there:]
		}
	}
}

func (f Format) toExternal(native, external []byte) {
	if f.X87 {
		clear(external)
		binary.BigEndian.PutUint16(external, binary.LittleEndian.Uint16(native[8:]))
		binary.BigEndian.PutUint64(external[2:], binary.LittleEndian.Uint64(native)<<1)
		return
	}
	copy(external, native)
	slices.Reverse(external)
}

func (f Format) fromExternal(native, external []byte) {
	clear(native)
	if f.X87 {
		top, mantissa := binary.BigEndian.Uint16(external), binary.BigEndian.Uint64(external[2:])>>1
		if top<<1 != 0 {
			mantissa |= 1 << 63
		}
		binary.LittleEndian.PutUint64(native, mantissa)
		binary.LittleEndian.PutUint16(native[8:], top)
		return
	}
	slices.Reverse(native[:copy(native, external)])
	if f.Signed && external[0] >= 0x80 {
		for i := len(external); i < len(native); i++ {
			native[i] = 0xff
		}
	}
}
