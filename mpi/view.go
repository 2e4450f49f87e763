package mpi

import (
	"github.com/gomca/gomca/internal/elem"
	"github.com/gomca/gomca/mca"
)

// View is some of the elements of a slice, in order: MPI's buffer, count and
// datatype in one. The zero View is empty.
type View struct {
	buffer mca.Buffer
	unit   int // the bytes in an element, or 0
	err    error
}

// ViewOf views all of buf.
func ViewOf[T any](buf []T) View {
	if !elem.Plain[T]() {
		return View{err: pointerError[T]()}
	}
	return View{buffer: mca.Buffer{Bytes: elem.Bytes(buf)}, unit: elem.Size[T]()}
}

// Err says why the view could not be made. Each use of it returns that too.
func (v View) Err() error { return v.err }

// Len is the number of elements in the view.
func (v View) Len() int { return v.buffer.Size() / max(v.unit, 1) }
