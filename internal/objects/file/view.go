package file

import (
	"cmp"
	"io"
	"sort"

	"github.com/gomca/gomca/internal/objects/datatype"
	"github.com/gomca/gomca/internal/objects/errclass"
	"github.com/gomca/gomca/internal/objects/info"
	"github.com/gomca/gomca/internal/runtime/observe"
)

// View is the part of a file that a rank sees: Filetype, repeated from
// Displacement on. Offsets and pointers count its Etypes.
type View struct {
	Displacement    int
	Etype, Filetype *datatype.Type
	Representation  *Representation
}

// DisplacementCurrent, for a sequential file, is the place of the shared pointer.
const DisplacementCurrent = -1

// maxOffset leaves room to add a displacement to an offset in a tiling.
const maxOffset = 1 << 61

// view is a View as it lies in the file. A position counts its bytes, and an
// offset those of the file. It never changes.
type view struct {
	View
	tiling datatype.Tiling
	unit   int // the size of an etype in the file
}

// Byte is the etype and the filetype of a file that has just been opened.
var Byte = datatype.Basic(0, 1, 1)

var byteView = &view{View{0, Byte, Byte, Native}, Byte.Tile(), 1}

func newView(v View, mode Mode) (*view, error) {
	etype, err := v.Representation.inFile(v.Etype)
	if err != nil {
		return nil, err
	}
	filetype, err := v.Representation.inFile(v.Filetype)
	if err != nil {
		return nil, err
	}
	switch {
	case v.Displacement < 0 || v.Displacement > maxOffset:
		return nil, errclass.Arg.Errorf("invalid argument: the displacement is %d", v.Displacement)
	case filetype.Size()%max(etype.Size(), 1) != 0 || etype.Size() == 0 && filetype.Size() > 0:
		return nil, errclass.Type.Errorf("invalid type: the filetype has %d bytes, which is no whole number of etypes of %d", filetype.Size(), etype.Size())
	}
	if err := cmp.Or(checkOrder("etype", etype, mode), checkOrder("filetype", filetype, mode)); err != nil {
		return nil, err
	}
	return &view{v, filetype.Tile(), max(etype.Size(), 1)}, nil
}

// checkOrder holds a type to the standard's rules, with the class that ROMIO's users know.
func checkOrder(what string, t *datatype.Type, mode Mode) error {
	switch low, _ := t.TrueExtent(); {
	case low < 0:
		return errclass.IO.Errorf("invalid view: the %s has the displacement %d, and none may be negative", what, low)
	case !t.Monotonic():
		return errclass.IO.Errorf("invalid view: the blocks of the %s are out of order: sort them, and reorder the data in memory instead", what)
	case mode&ReadOnly == 0 && !t.Ascending():
		return errclass.IO.Errorf("invalid view: the blocks of the %s overlap, which needs a read-only file", what)
	}
	return nil
}

// offset is where the byte at a position lies.
func (v *view) offset(position int) int {
	return v.Displacement + v.tiling.Offset(position)
}

// search returns the first position in a range that lies at or after offset, or
// else the end of the range. The view must ascend.
func (v *view) search(from, to, offset int) int {
	if from == to || v.offset(from) >= offset {
		return from
	}
	// No position is further on than it would be in a view without gaps.
	to = from + min(to-from, offset-v.offset(from))
	return from + sort.Search(to-from, func(i int) bool { return v.offset(from+i) >= offset })
}

// appendRuns lists the places of a range of positions, counted from origin.
func (v *view) appendRuns(runs []datatype.Run, from, to, origin int) []datatype.Run {
	return v.tiling.AppendRuns(runs, from, to, v.Displacement-origin)
}

// position is that of a number of etypes after base.
func (v *view) position(base, etypes int) (int, error) {
	switch {
	case etypes < -base/v.unit:
		return 0, errclass.Arg.Errorf("invalid argument: the offset %d is before the start of the view", etypes)
	case etypes > (maxOffset-base)/v.unit:
		return 0, errclass.Arg.Errorf("invalid argument: the offset %d is beyond any file", etypes)
	}
	return base + etypes*v.unit, nil
}

// SetView changes the view, and sets the pointers to its start. It is collective.
func (f *File) SetView(wanted View, given *info.Info, fault error) error {
	defer observe.Begin().End()
	if err := f.enterCollective(); err != nil {
		return err
	}
	if f.mode&Sequential != 0 {
		// Every rank's accesses come before the look at the pointer.
		if err := f.agree(fault); err != nil {
			return err
		}
		if wanted.Displacement == DisplacementCurrent {
			wanted.Displacement, fault = f.sharedOffset()
		} else {
			fault = errclass.Arg.Errorf("invalid argument: the displacement of a sequential file must be MPI_DISPLACEMENT_CURRENT")
		}
	}
	var v *view
	if fault == nil {
		v, fault = newView(wanted, f.mode)
	}
	representation := 0
	if fault == nil {
		representation = v.Representation.digest()
	}
	err := f.onRoot(fault, "the data representation", representation, func() error {
		f.coordinator.pointer.Store(0)
		return nil
	})
	if err != nil {
		return err
	}
	f.mu.Lock()
	f.view, f.position = v, 0
	f.mu.Unlock()
	return f.SetInfo(given)
}

func (f *File) sharedOffset() (int, error) {
	etypes, err := f.SharedPosition()
	if err != nil {
		return 0, err
	}
	return f.ByteOffset(etypes)
}

func (f *File) currentView() (*view, error) {
	if err := f.lock(); err != nil {
		return nil, err
	}
	defer f.mu.Unlock()
	return f.view, nil
}

// View is what SetView gave.
func (f *File) View() (View, error) {
	v, err := f.currentView()
	if err != nil {
		return View{}, err
	}
	return v.View, nil
}

// TypeExtent is the extent of a type in the file.
func (f *File) TypeExtent(t *datatype.Type) (int, error) {
	v, err := f.currentView()
	if err != nil {
		return 0, err
	}
	inFile, err := v.Representation.inFile(t)
	if err != nil {
		return 0, err
	}
	_, extent := inFile.Extent()
	return extent, nil
}

// ByteOffset is where an etype of the view lies in the file.
func (f *File) ByteOffset(etypes int) (int, error) {
	v, err := f.currentView()
	if err != nil {
		return 0, err
	}
	position, err := v.position(0, etypes)
	switch {
	case err != nil:
		return 0, err
	case v.tiling.Size() == 0:
		return v.Displacement, nil
	case position >= v.tiling.Size():
		return 0, errclass.Arg.Errorf("invalid argument: the offset %d is beyond any file", etypes)
	}
	return v.offset(position), nil
}

// Seek moves the individual pointer, and returns its new place. Whence is one of package io's.
func (f *File) Seek(etypes int64, whence int) (int64, error) {
	if err := f.lock(); err != nil {
		return 0, err
	}
	defer f.mu.Unlock()
	position, err := f.destination(f.view, f.position, int(etypes), whence)
	if err != nil {
		return 0, err
	}
	f.position = position
	return int64(position / f.view.unit), nil
}

// SeekShared is a Seek of the shared pointer. It is collective.
func (f *File) SeekShared(etypes, whence int) error {
	defer observe.Begin().End()
	if err := f.enterCollective(); err != nil {
		return err
	}
	v, err := f.currentView()
	return f.onRoot(err, "the offset or whence", 4*etypes+whence, func() error {
		position, err := f.destination(v, int(f.coordinator.pointer.Load()), etypes, whence)
		if err == nil {
			f.coordinator.pointer.Store(int64(position))
		}
		return err
	})
}

func (f *File) destination(v *view, current, etypes, whence int) (int, error) {
	if err := f.mode.allowsSeeking(); err != nil {
		return 0, err
	}
	switch whence {
	case io.SeekStart:
		return v.position(0, etypes)
	case io.SeekCurrent:
		return v.position(current, etypes)
	case io.SeekEnd:
		size, err := f.storage.size()
		if err != nil {
			return 0, err
		}
		end := v.search(0, v.tiling.Size(), size)
		return v.position((end+v.unit-1)/v.unit*v.unit, etypes)
	}
	return 0, errclass.Arg.Errorf("invalid argument: whence is not the start, the current place or the end")
}

// Position is the individual pointer.
func (f *File) Position() (int, error) {
	etypes, err := f.Seek(0, io.SeekCurrent)
	return int(etypes), err
}

// SharedPosition is the shared pointer.
func (f *File) SharedPosition() (int, error) {
	defer observe.Begin().End()
	v, err := f.currentView()
	if err != nil {
		return 0, err
	}
	position, err := f.advanceShared(0)
	return position / v.unit, err
}
