package elem

import "unsafe"

// BytesOf returns the memory of a Plain value, or nil if there is none.
func BytesOf[T any](v *T) []byte {
	if v == nil {
		return nil
	}
	return Bytes(unsafe.Slice(v, 1))
}

// Bits returns the representation of a number of 4 or 8 bytes.
func Bits[T any](v T) uint64 {
	if unsafe.Sizeof(v) == 4 {
		return uint64(*(*uint32)(unsafe.Pointer(&v)))
	}
	return *(*uint64)(unsafe.Pointer(&v))
}

// FromBits is the inverse of [Bits].
func FromBits[T any](bits uint64) T { return *(*T)(unsafe.Pointer(&bits)) }
