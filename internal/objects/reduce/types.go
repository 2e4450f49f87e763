package reduce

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

func truth[T Integer](b bool) T {
	if b {
		return 1
	}
	return 0
}
