package reduce

import "github.com/gomca/gomca/internal/elem"

// Integer is the types that every predefined operation fits.
type Integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

// Real is the types that have an order.
type Real interface {
	Integer | ~float32 | ~float64
}

type number interface {
	Real | ~complex64 | ~complex128
}

func operands[T any](dst, a, b []byte) (d, x, y []T) {
	d = elem.Slice[T](dst)
	return d, elem.Slice[T](a)[:len(d)], elem.Slice[T](b)[:len(d)]
}

func truth[T Integer](b bool) T {
	if b {
		return 1
	}
	return 0
}
