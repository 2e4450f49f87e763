package elem

import (
	"fmt"
	"reflect"
	"strings"
)

// DescribePointer says where a T that is not Plain holds its first pointer, as in
// "it holds a pointer, in the field Cells[0].Name (string)".
func DescribePointer[T any]() string {
	path, holder := findPointer(reflect.TypeFor[T]())
	if !strings.Contains(path, ".") {
		return "it holds a pointer"
	}
	return fmt.Sprintf("it holds a pointer, in the field %s (%v)", strings.TrimPrefix(path, "."), holder)
}

// findPointer returns the selectors that lead to the first pointer, and the type
// that they reach, which is nil if there is none.
func findPointer(t reflect.Type) (path string, holder reflect.Type) {
	switch t.Kind() {
	case reflect.Struct:
		for field := range t.Fields() {
			if path, holder := findPointer(field.Type); holder != nil {
				return "." + field.Name + path, holder
			}
		}
	case reflect.Array:
		if path, holder := findPointer(t.Elem()); holder != nil && t.Len() > 0 {
			return "[0]" + path, holder
		}
	case reflect.Chan, reflect.Func, reflect.Interface, reflect.Map, reflect.Pointer, reflect.Slice, reflect.String, reflect.UnsafePointer:
		return "", t
	}
	return "", nil
}
