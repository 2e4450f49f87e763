package mpi

import (
	"cmp"
	"fmt"
	"math"

	"github.com/gomca/gomca/internal/objects/datatype"
	"github.com/gomca/gomca/internal/objects/file"
)

// These take the place of an offset in a file.
const (
	// OwnPointer is where this rank's last access at it ended.
	OwnPointer = math.MinInt64 + iota
	// SharedPointer is where any rank's last access at it ended. The ranks of a
	// collective go in their order. All must have the same view.
	SharedPointer
)

// FileRead fills buf from a file, for this rank alone, and returns the number of
// elements read, which is short only at the end of the file. The offset counts
// elements in the view, or is [OwnPointer] or [SharedPointer].
func FileRead[T any](f *File, buf []T, offset int64) (int, error) {
	return ViewOf(buf).FileRead(f, offset)
}

// FileWrite is the like of [FileRead], for writing.
func FileWrite[T any](f *File, buf []T, offset int64) (int, error) {
	return ViewOf(buf).FileWrite(f, offset)
}

// FileReadAll is the collective [FileRead], which joins the ranks' small pieces into
// large requests.
func FileReadAll[T any](f *File, buf []T, offset int64) (int, error) {
	return ViewOf(buf).FileReadAll(f, offset)
}

// FileWriteAll is the collective [FileWrite].
func FileWriteAll[T any](f *File, buf []T, offset int64) (int, error) {
	return ViewOf(buf).FileWriteAll(f, offset)
}

// FileIread is the non-blocking [FileRead]. The status has the count.
func FileIread[T any](f *File, buf []T, offset int64) Request {
	return ViewOf(buf).FileIread(f, offset)
}

// FileIwrite is the non-blocking [FileWrite].
func FileIwrite[T any](f *File, buf []T, offset int64) Request {
	return ViewOf(buf).FileIwrite(f, offset)
}

// FileIreadAll is the non-blocking [FileReadAll].
func FileIreadAll[T any](f *File, buf []T, offset int64) Request {
	return ViewOf(buf).FileIreadAll(f, offset)
}

// FileIwriteAll is the non-blocking [FileWriteAll].
func FileIwriteAll[T any](f *File, buf []T, offset int64) Request {
	return ViewOf(buf).FileIwriteAll(f, offset)
}

// FileRead is [FileRead] for a view of memory.
func (v View) FileRead(f *File, offset int64) (int, error) {
	return f.do(file.Reading, false, v, offset)
}

// FileWrite is [FileWrite] for a view of memory.
func (v View) FileWrite(f *File, offset int64) (int, error) {
	return f.do(file.Writing, false, v, offset)
}

// FileReadAll is [FileReadAll] for a view of memory.
func (v View) FileReadAll(f *File, offset int64) (int, error) {
	return f.do(file.Reading, true, v, offset)
}

// FileWriteAll is [FileWriteAll] for a view of memory.
func (v View) FileWriteAll(f *File, offset int64) (int, error) {
	return f.do(file.Writing, true, v, offset)
}

// FileIread is [FileIread] for a view of memory.
func (v View) FileIread(f *File, offset int64) Request {
	return f.begin(file.Reading, false, v, offset)
}

// FileIwrite is [FileIwrite] for a view of memory.
func (v View) FileIwrite(f *File, offset int64) Request {
	return f.begin(file.Writing, false, v, offset)
}

// FileIreadAll is [FileIreadAll] for a view of memory.
func (v View) FileIreadAll(f *File, offset int64) Request {
	return f.begin(file.Reading, true, v, offset)
}

// FileIwriteAll is [FileIwriteAll] for a view of memory.
func (v View) FileIwriteAll(f *File, offset int64) Request {
	return f.begin(file.Writing, true, v, offset)
}

func (f *File) do(d file.Direction, collective bool, v View, offset int64) (int, error) {
	moved, err := f.inner().Do(f.access(d, collective, v, offset))
	return moved / max(v.unit, 1), err
}

func (f *File) begin(d file.Direction, collective bool, v View, offset int64) Request {
	return Request(f.inner().Begin(f.access(d, collective, v, offset), max(v.unit, 1)))
}

func (f *File) access(d file.Direction, collective bool, v View, offset int64) file.Access {
	pointer := file.Explicit
	switch offset {
	case OwnPointer:
		pointer, offset = file.Individual, 0
	case SharedPointer:
		pointer, offset = file.Shared, 0
	}
	a := f.accessAt(d, v, offset)
	a.Pointer, a.Collective = pointer, collective
	return a
}

// accessAt counts in bytes, which are the etype of every view that Go sets.
func (f *File) accessAt(d file.Direction, v View, offset int64) file.Access {
	unit := max(v.unit, 1)
	a := file.Access{Kind: file.Kind{Direction: d}, Offset: int(offset) * unit, Data: file.Data{Buffer: v.buffer}, Fault: v.err}
	if offset < 0 || offset > math.MaxInt64/int64(unit) {
		a.Fault = fmt.Errorf("%w: the offset is %d", ErrArg, offset)
	}
	if element := f.externalElement(); element != nil {
		size := element.Size()
		a.Data.Type = element
		a.Data.Count = v.buffer.Size() / size
		if v.buffer.Size()%size != 0 || a.Offset%size != 0 {
			a.Fault = cmp.Or(a.Fault, fmt.Errorf("%w: an external32 view moves whole elements of %d bytes", ErrType, size))
		}
	}
	return a
}

func (f *File) externalElement() *datatype.Type {
	if f == nil {
		return nil
	}
	return f.external.Load()
}
