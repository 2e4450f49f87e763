package signature

import (
	"fmt"
	"reflect"
	"sync"
)

// Go is the element type of a Go slice. It takes no memory, even in an interface.
type Go[T any] struct{}

var goTypes sync.Map // from reflect.Type to *Signature

// Signature is that of a T. Bytes, and arrays of them, are untyped.
func (Go[T]) Signature() *Signature {
	t := reflect.TypeFor[T]()
	s, known := goTypes.Load(t)
	if !known {
		s, _ = goTypes.LoadOrStore(t, ofElement(t))
	}
	return s.(*Signature)
}

func ofElement(t reflect.Type) *Signature {
	innermost := t
	for innermost.Kind() == reflect.Array {
		innermost = innermost.Elem()
	}
	if innermost.Kind() == reflect.Uint8 {
		return Untyped(t.String())
	}
	return ofType(t)
}

// padding travels with a Go structure.
var padding = Basic("padding", "padding", 1)

func ofType(t reflect.Type) *Signature {
	class := t.Kind().String()
	switch t.Kind() {
	case reflect.Array:
		return Sequence(t.String(), Part{ofType(t.Elem()), t.Len()})
	case reflect.Struct:
		return ofStruct(t)
	case reflect.Int:
		class = fmt.Sprint("int", t.Bits())
	case reflect.Uint, reflect.Uintptr:
		class = fmt.Sprint("uint", t.Bits())
	}
	return Basic(t.String(), class, int(t.Size()))
}

func ofStruct(t reflect.Type) *Signature {
	var parts []Part
	var end uintptr
	for field := range t.Fields() {
		parts = append(parts, Part{padding, int(field.Offset - end)}, Part{ofType(field.Type), 1})
		end = field.Offset + field.Type.Size()
	}
	return Sequence(t.String(), append(parts, Part{padding, int(t.Size() - end)})...)
}
