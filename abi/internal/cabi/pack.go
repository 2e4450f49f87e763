package cabi

import (
	"cmp"
	"math"

	"github.com/gomca/gomca/internal/objects/errclass"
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
		return nil, errclass.Truncate.Errorf("%v: the data has %d bytes, and the packed buffer has %d left", core.ErrTruncate, n, size-from)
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
		return errclass.ValueTooLarge.Errorf("the size %d does not fit an int: use MPI_Pack_size_c", items.Size)
	}
	size.set(items.Size)
	return err
}

func externalSize(representation string, count int, t *dataType) (int, error) {
	if representation != "external32" {
		return 0, errclass.UnsupportedDatarep.Errorf("the data representation %q is unknown: there is only \"external32\"", representation)
	}
	if _, err := t.Array(count); err != nil {
		return 0, err
	}
	return count * t.ExternalSize(), nil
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
	err = cmp.Or(err, bufferErr)
	if err != nil {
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
	native := make([]byte, buf.Size())
	if outward {
		buf.Read(native, 0)
		t.ToExternal(external, native, d.count)
	} else {
		t.FromExternal(native, external, d.count)
		buf.Write(native, 0)
	}
	return nil
}
