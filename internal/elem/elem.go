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

// Kind is the kind of T.
func Kind[T any]() reflect.Kind { return reflect.Kind(describe[T]().kind & 31) }

// Plain reports whether a T holds no pointer, and so means the same in another
// process.
func Plain[T any]() bool { return describe[T]().pointerBytes == 0 }

// describe stands in for package reflect, which would take several calls.
func describe[T any]() *descriptor {
	var pointer any = (*T)(nil)
	return (*(**descriptor)(unsafe.Pointer(&pointer))).elem
}

// descriptor is the runtime's record of a type, as a test holds it to.
type descriptor struct {
	_, pointerBytes uintptr
	_               [7]byte
	kind            uint8
	_               [3]uintptr
	elem            *descriptor // of a pointer type only
}

// Bytes returns the memory of s, whose elements must be Plain.
func Bytes[T any](s []T) []byte {
	return *(*[]byte)(unsafe.Pointer(&header{unsafe.Pointer(unsafe.SliceData(s)), len(s) * Size[T](), len(s) * Size[T]()}))
}

// Slice returns the whole elements, which must be Plain and not empty, in b.
func Slice[T any](b []byte) []T {
	var zero *T
	n := len(b) / int(unsafe.Sizeof(*zero))
	return *(*[]T)(unsafe.Pointer(&header{unsafe.Pointer(unsafe.SliceData(b)), n, n}))
}

// header is a slice. Building one skips the checks of unsafe.Slice, which a
// valid slice always passes.
type header struct {
	data     unsafe.Pointer
	len, cap int
}

// Extend returns n bytes from the start of b, whose owner knows all of them to be valid.
func Extend(b []byte, n int) []byte {
	return *(*[]byte)(unsafe.Pointer(&header{unsafe.Pointer(unsafe.SliceData(b)), n, n}))
}
