// Package elem views slices of plain elements as bytes, and back.
package elem

import (
	"reflect"
	"unsafe"
)

// Size is the size of a T in bytes.
func Size[T any]() int {
	var zero *T
	return int(unsafe.Sizeof(*zero))
}

// Plain reports whether a T holds no pointer, and so means the same in another
// process.
func Plain[T any]() bool {
	// Package reflect would walk the type at each call. The runtime's descriptor
	// has the answer in its second word, as a test holds it to.
	type descriptor struct{ size, pointerBytes uintptr }
	t := reflect.TypeFor[T]()
	return (*[2]*descriptor)(unsafe.Pointer(&t))[1].pointerBytes == 0
}

// Bytes returns the memory of s, whose elements must be Plain.
func Bytes[T any](s []T) []byte {
	return *(*[]byte)(unsafe.Pointer(&header{unsafe.Pointer(unsafe.SliceData(s)), len(s) * Size[T](), len(s) * Size[T]()}))
}

// Slice returns the whole elements, which must be Plain and not empty, in b.
func Slice[T any](b []byte) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(b))), len(b)/Size[T]())
}

// header is a slice. Building one skips the checks of unsafe.Slice, which a
// valid slice always passes.
type header struct {
	data     unsafe.Pointer
	len, cap int
}
