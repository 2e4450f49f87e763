package mpi

import (
	"fmt"
	"slices"

	"github.com/gomca/gomca/internal/elem"
	"github.com/gomca/gomca/internal/objects/datatype"
	"github.com/gomca/gomca/internal/runtime/signature"
	"github.com/gomca/gomca/mca"
)

// View is some of the elements of a slice, in order: MPI's buffer, count and
// datatype in one. Its elements are packed straight into the transport, and the
// other rank may use any view or slice of as many. A view is ordinary Go memory,
// and is worth keeping if it is used again. The zero View is empty.
//
//	column := mpi.Strided(grid[j:], rows, 1, columns)
//	err := column.Send(c, dest, tag)
//
// Offsets and lengths count elements. A view to receive into must not hold an
// element twice.
type View struct {
	buffer   mca.Buffer
	unit     int // the bytes in an element, or 0
	elements signature.Source
	err      error
}

// ViewOf views all of buf.
func ViewOf[T any](buf []T) View {
	if !elem.Plain[T]() {
		return View{err: pointerError[T]()}
	}
	return View{buffer: mca.Buffer{Bytes: elem.Bytes(buf)}, unit: elem.Size[T](), elements: signature.Go[T]{}}
}

// Strided views count blocks of length elements, the first at the start of buf and
// each stride after the last.
func Strided[T any](buf []T, count, length, stride int) View {
	return ViewOf(buf).pick(func(e *datatype.Type) (*datatype.Type, error) { return datatype.Vector(count, length, stride, e) })
}

// Indexed views blocks of those lengths at those offsets. If lengths is nil, each
// block is one element.
func Indexed[T any](buf []T, lengths, offsets []int) View {
	return ViewOf(buf).pick(func(e *datatype.Type) (*datatype.Type, error) { return indexedType(lengths, offsets, e) })
}

func indexedType(lengths, offsets []int, element *datatype.Type) (*datatype.Type, error) {
	if lengths == nil {
		return datatype.IndexedBlock(1, offsets, element)
	}
	return datatype.Indexed(lengths, offsets, element)
}

// Subarray views a box of subsizes elements, from starts on, in an array of sizes
// whose last index changes fastest.
func Subarray[T any](buf []T, sizes, subsizes, starts []int) View {
	return ViewOf(buf).pick(func(e *datatype.Type) (*datatype.Type, error) {
		return datatype.Subarray(sizes, subsizes, starts, datatype.OrderC, e)
	})
}

// pick narrows a whole slice to a datatype of its elements.
func (v View) pick(construct func(element *datatype.Type) (*datatype.Type, error)) View {
	if v.err != nil {
		return v
	}
	t, err := construct(datatype.Basic(0, v.unit, 1))
	if err != nil {
		return View{err: err}
	}
	array, _ := t.Array(1)
	if array.Low < 0 || array.High > len(v.buffer.Bytes) {
		return View{err: fmt.Errorf("%w: the view reaches from element %d to %d of a slice of %d", ErrBuffer, array.Low/v.unit, array.High/v.unit-1, v.Len())}
	}
	return View{buffer: array.Buffer(v.buffer.Bytes[array.Low:array.High]), unit: v.unit, elements: v.elements}
}

// Err says why the view could not be made. Each use of it returns that too.
func (v View) Err() error { return v.err }

// Len is the number of elements in the view.
func (v View) Len() int { return v.buffer.Size() / max(v.unit, 1) }

// Pack appends the view's bytes to packed, as a message would hold them.
func (v View) Pack(packed []byte) ([]byte, error) {
	start, size := len(packed), v.buffer.Size()
	packed = slices.Grow(packed, size)[:start+size]
	v.buffer.Read(packed[start:], 0)
	return packed, v.err
}

// Unpack fills the view from the start of packed, and returns the rest.
func (v View) Unpack(packed []byte) (rest []byte, err error) {
	size := v.buffer.Size()
	if len(packed) < size {
		return packed, fmt.Errorf("%w: the view needs %d bytes, and %d are left", ErrCount, size, len(packed))
	}
	v.buffer.Write(packed[:size], 0)
	return packed[size:], v.err
}
