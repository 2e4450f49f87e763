package mpi

import (
	"fmt"
	"reflect"

	"github.com/gomca/gomca/internal/elem"
	"github.com/gomca/gomca/internal/objects/datatype"
	"github.com/gomca/gomca/internal/objects/file"
)

// FileView is the elements of a file that a rank sees: a pattern, which repeats to
// the end of the file. Its offsets and lengths count elements. The zero FileView is
// every byte.
//
//	// This rank's tile of a matrix that follows a header of 64 bytes.
//	err := f.SetView(64, mpi.FileSubarray[float64](matrix, tile, corner))
type FileView struct {
	pattern, element *datatype.Type
	kind             reflect.Kind
	external         bool
	err              error
}

// FileOf views every element.
func FileOf[T any]() FileView {
	return fileView[T](func(e *datatype.Type) (*datatype.Type, error) { return e, nil })
}

// FileStrided views blocks of length elements, each stride after the last.
func FileStrided[T any](length, stride int) FileView {
	return FileIndexed[T]([]int{length}, []int{0}, stride)
}

// FileIndexed views blocks of those lengths at those offsets, in each period of
// elements. If lengths is nil, each block is one element. The blocks ascend, and
// may overlap only in a read-only file.
func FileIndexed[T any](lengths, offsets []int, period int) FileView {
	return fileView[T](func(e *datatype.Type) (*datatype.Type, error) {
		blocks, err := indexedType(lengths, offsets, e)
		if err != nil {
			return nil, err
		}
		whole, err := datatype.Contiguous(period, e)
		if err != nil {
			return nil, err
		}
		if low, span := blocks.TrueExtent(); low < 0 || low+span > whole.Size() {
			return nil, fmt.Errorf("%w: the blocks reach from element %d to %d of a period of %d", ErrArg, low/e.Size(), (low+span)/e.Size()-1, period)
		}
		return datatype.Resized(blocks, 0, whole.Size())
	})
}

// FileSubarray views a box of subsizes elements, from starts on, in an array of sizes
// whose last index changes fastest.
func FileSubarray[T any](sizes, subsizes, starts []int) FileView {
	return fileView[T](func(e *datatype.Type) (*datatype.Type, error) {
		return datatype.Subarray(sizes, subsizes, starts, datatype.OrderC, e)
	})
}

func fileView[T any](construct func(element *datatype.Type) (*datatype.Type, error)) FileView {
	if !elem.Plain[T]() {
		return FileView{err: pointerError[T]()}
	}
	kind := elem.Kind[T]()
	element := datatype.Basic(0, elem.Size[T](), 1).WithFormat(datatype.Format{Complex: kind == reflect.Complex64 || kind == reflect.Complex128})
	pattern, err := construct(element)
	return FileView{pattern: pattern, element: element, kind: kind, err: err}
}

// External32 is the same view of a file whose numbers are big-endian, as any MPI on
// any processor reads them. The elements must be numbers.
func (v FileView) External32() FileView {
	if v.err == nil && (v.kind < reflect.Bool || v.kind > reflect.Complex128) {
		v.err = fmt.Errorf("%w: external32 needs a view of numbers", ErrType)
	}
	v.external = true
	return v
}

// Err says why the view could not be made. SetView returns that too.
func (v FileView) Err() error { return v.err }

// SetView has this rank see the view, laid from a displacement in bytes on, and
// sets both pointers to its start. It is collective, with a view for each rank.
func (f *File) SetView(displacement int64, v FileView) error {
	view := file.View{Displacement: int(displacement), Etype: file.Byte, Filetype: file.Byte, Representation: file.Native}
	if v.pattern != nil {
		view.Filetype = v.pattern
	}
	var external *datatype.Type
	if v.external {
		view.Representation, external = file.External32, v.element
	}
	if err := f.inner().SetView(view, nil, v.err); err != nil {
		return err
	}
	f.external.Store(external)
	return nil
}
