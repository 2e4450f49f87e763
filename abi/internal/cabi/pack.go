package cabi

import (
	"cmp"
	"encoding/binary"
	"math"
	"runtime"
	"slices"

	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/mca"
)

// advance returns the next n bytes of a buffer of packed data, and moves its position past them.
func advance(packed address, size int, position number, n int) ([]byte, error) {
	switch from := position.get(); {
	case size < 0:
		return nil, negativeCount(size)
	case from < 0 || from > size:
		return nil, badArgument("the position %d is outside the %d packed bytes", from, size)
	case n > size-from:
		return nil, failf(mpiErrTruncate, "%v: the data has %d bytes, and the packed buffer has %d left", core.ErrTruncate, n, size-from)
	case n > 0 && packed.null():
		return nil, errNullBuffer
	default:
		position.set(from + n)
		return array[byte](packed+address(from), n), nil
	}
}

func transfer(d data, packed address, size int, position number, move func(*mca.Buffer, []byte, int)) error {
	buf, err := d.buffer()
	if err != nil {
		return err
	}
	bytes, err := advance(packed, size, position, buf.Size())
	if err == nil {
		move(&buf, bytes, 0)
	}
	return err
}

func pack(d data, packed address, size int, position number) error {
	return transfer(d, packed, size, position, (*mca.Buffer).Read)
}

func unpack(packed address, size int, position number, d data) error {
	return transfer(d, packed, size, position, (*mca.Buffer).Write)
}

func packSize(count int, t *dataType, size number) error {
	items, err := t.Array(count)
	if err == nil && !size.wide && items.Size > math.MaxInt32 {
		return failf(mpiErrValueTooLarge, "the size %d does not fit an int: use MPI_Pack_size_c", items.Size)
	}
	size.set(items.Size)
	return err
}

// externalSizes has the types that external32 keeps in fewer bytes.
var externalSizes = map[handle]int{mpiLong: 4, mpiUnsignedLong: 4, mpiWchar: 2}

func externalSize(representation string, count int, t *dataType) (size int, err error) {
	if representation != "external32" {
		return 0, failf(mpiErrUnsupportedDatarep, "the data representation %q is unknown: there is only \"external32\"", representation)
	}
	if _, err := t.Array(count); err != nil {
		return 0, err
	}
	for base, n := range t.Signature(1) {
		size += n * cmp.Or(externalSizes[handle(base.ID())], base.Size())
	}
	return count * size, nil
}

func packExternalSize(representation string, count int, t *dataType, out number) error {
	size, err := externalSize(representation, count, t)
	out.set(size)
	return err
}

func packExternal(representation string, d data, packed address, size int, position number) error {
	return convert(representation, d, packed, size, position, true)
}

func unpackExternal(representation string, packed address, size int, position number, d data) error {
	return convert(representation, d, packed, size, position, false)
}

// convert moves data to external32, which is big-endian, or from it.
func convert(representation string, d data, packed address, size int, position number, outward bool) error {
	buf, bufferErr := d.buffer()
	t, err := types.get(d.datatype)
	if err = cmp.Or(err, bufferErr); err != nil {
		return err
	}
	length, err := externalSize(representation, d.count, t)
	if err != nil {
		return err
	}
	external, err := advance(packed, size, position, length)
	if err != nil {
		return err
	}
	native, convertNumber := make([]byte, buf.Size()), importNumber
	if outward {
		buf.Read(native, 0)
		convertNumber = exportNumber
	}
	rest := native
	for base, n := range t.Signature(d.count) {
		b := basicOf[handle(base.ID())]
		here := b.size / b.parts
		there := cmp.Or(externalSizes[handle(base.ID())], here)
		for range n * b.parts {
			convertNumber(b, rest[:here], external[:there])
			rest, external = rest[here:], external[there:]
		}
	}
	if !outward {
		buf.Write(native, 0)
	}
	return nil
}

// extended reports x87's format, whose 64-bit mantissa shows its leading 1. The
// external one is IEEE's quadruple precision, with the same sign and exponent.
func (b *basic) extended() bool { return b.as == longDouble && runtime.GOARCH == "amd64" }

func exportNumber(b *basic, native, external []byte) {
	if b.extended() {
		clear(external)
		binary.BigEndian.PutUint16(external, binary.LittleEndian.Uint16(native[8:]))
		binary.BigEndian.PutUint64(external[2:], binary.LittleEndian.Uint64(native)<<1)
		return
	}
	copy(external, native)
	slices.Reverse(external)
}

// importNumber fills bytes that are zero.
func importNumber(b *basic, native, external []byte) {
	if b.extended() {
		top, mantissa := binary.BigEndian.Uint16(external), binary.BigEndian.Uint64(external[2:])>>1
		if top<<1 != 0 {
			mantissa |= 1 << 63
		}
		binary.LittleEndian.PutUint64(native, mantissa)
		binary.LittleEndian.PutUint16(native[8:], top)
		return
	}
	slices.Reverse(native[:copy(native, external)])
	for i := len(external); i < len(native) && b.as == basicOf[mpiLong].as && external[0] >= 0x80; i++ {
		native[i] = 0xff
	}
}
