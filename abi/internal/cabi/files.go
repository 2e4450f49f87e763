package cabi

import (
	"cmp"
	"io"
	"strings"
	"sync/atomic"

	"github.com/gomca/gomca/internal/objects/base"
	"github.com/gomca/gomca/internal/objects/errclass"
	"github.com/gomca/gomca/internal/objects/file"
	"github.com/gomca/gomca/internal/objects/info"
	"github.com/gomca/gomca/internal/runtime/core"
)

type openFile struct {
	*file.File
	object
	session *session
	view    atomic.Pointer[viewTypes] // nil until the program sets a view
}

// viewTypes are those of a view, as the program made them.
type viewTypes struct{ etype, filetype *dataType }

var files = table[openFile]{kind: fileKind}

// nullFile takes the errors of calls that have no open file.
var nullFile = func() *object {
	o := base.New(base.File, "", base.ErrorsReturn)
	o.Handle = mpiFileNull
	return &o
}()

func fileSubject(h handle) *object { return cmp.Or(subjectIn(&files, h), nullFile) }

func fileOrNull(h handle) (base.Owner, error) {
	if h == mpiFileNull {
		return nullFile, nil
	}
	return files.get(h)
}

// pathOf drops a prefix with which ROMIO's users name the file system.
func pathOf(name string) string {
	for _, prefix := range []string{"ufs:", "nfs:", "lustre:", "gpfs:", "xfs:", "panfs:"} {
		if path, found := strings.CutPrefix(name, prefix); found {
			return path
		}
	}
	return name
}

func fileOpen(commHandle handle, name string, mode int, hintsHandle handle, out *handle) error {
	*out = mpiFileNull
	c, err := commOf(commHandle)
	if err != nil {
		return nullFile.Blame(err)
	}
	hints, fault := hintsOf(hintsHandle)
	if file.Mode(mode)&^file.Standard != 0 {
		fault = errclass.Amode.Errorf("invalid access mode %#x: it has an unknown flag", mode)
	}
	inner, err := file.Open(c.Comm, pathOf(name), file.Mode(mode), hints, fault)
	if err != nil {
		return nullFile.Blame(err)
	}
	*out = publish(&files, &openFile{File: inner, object: base.New(base.File, "", nullFile.Handler()), session: c.session})
	return nil
}

func fileClose(ref *handle) error {
	f, err := files.get(*ref)
	if err != nil {
		return nullFile.Blame(err)
	}
	return f.Blame(cmp.Or(f.Close(), files.free(ref)))
}

func fileDelete(name string, hintsHandle handle) error {
	if _, err := hintsOf(hintsHandle); err != nil {
		return nullFile.Blame(err)
	}
	return nullFile.Blame(file.Delete(pathOf(name)))
}

// result stores the value of a call that has not failed.
func (n number) result(value int, err error) error {
	if err == nil {
		n.set(value)
	}
	return err
}

func fileSync(f *openFile) error                          { return f.Sync() }
func filePreallocate(f *openFile, size int) error         { return f.Preallocate(size) }
func fileSetSize(f *openFile, size int) error             { return f.SetSize(size) }
func fileGetSize(f *openFile, out number) error           { return out.result(f.Size()) }
func fileGetGroup(f *openFile, out *handle) error         { return newGroup(f.Group(), f.session, out) }
func fileSetInfo(f *openFile, hints *info.Info) error     { return f.SetInfo(hints) }
func fileSetAtomicity(f *openFile, on bool) error         { return f.SetAtomic(on) }
func fileGetPosition(f *openFile, out number) error       { return out.result(f.Position()) }
func fileGetPositionShared(f *openFile, out number) error { return out.result(f.SharedPosition()) }

func fileGetByteOffset(f *openFile, offset int, out number) error {
	return out.result(f.ByteOffset(offset))
}

func fileGetTypeExtent(f *openFile, t *dataType, out number) error {
	return out.result(f.TypeExtent(t.Type))
}

func fileGetAmode(f *openFile, out *int32) error {
	*out = int32(f.Mode())
	return nil
}

func fileGetAtomicity(f *openFile, out *int32) error {
	*out = truth(f.Atomic())
	return nil
}

func fileGetInfo(f *openFile, out *handle) error {
	entries, err := f.Info()
	if err != nil {
		return err
	}
	for i, e := range entries {
		entries[i].Value = e.Value[:min(len(e.Value), mpiMaxInfoVal-1)] // a path may be longer
	}
	return newInfo(out, entries...)
}

func committedType(h handle) (*dataType, error) {
	t, err := types.get(h)
	if err == nil && !t.committed {
		return nil, errclass.Type.Errorf("%v: it has not been committed", core.ErrType)
	}
	return t, err
}

func fileSetView(f *openFile, displacement int, etypeHandle, filetypeHandle handle, name string, hints *info.Info) error {
	etype, badEtype := committedType(etypeHandle)
	filetype, badFiletype := committedType(filetypeHandle)
	representation, badName := file.RepresentationNamed(name)
	if fault := cmp.Or(badEtype, badFiletype, badName); fault != nil {
		return f.SetView(file.View{}, nil, fault)
	}
	view := file.View{Displacement: displacement, Etype: etype.Type, Filetype: filetype.Type, Representation: representation}
	if err := f.SetView(view, hints, nil); err != nil {
		return err
	}
	f.view.Store(&viewTypes{etype, filetype})
	return nil
}

func fileGetView(f *openFile, displacement number, etype, filetype *handle, name address) error {
	view, err := f.View()
	if err != nil {
		return err
	}
	displacement.set(view.Displacement)
	name.put(view.Representation.Name, mpiMaxDatarepString)
	*etype, *filetype = mpiByte, mpiByte
	if given := f.view.Load(); given != nil {
		*etype, *filetype = given.etype.newHandle(), given.filetype.newHandle()
	}
	return nil
}

// whenceOf gives package io's constant, or a number that is none of them.
func whenceOf(whence int) int {
	switch whence {
	case mpiSeekSet:
		return io.SeekStart
	case mpiSeekCur:
		return io.SeekCurrent
	case mpiSeekEnd:
		return io.SeekEnd
	}
	return -1
}

func fileSeek(f *openFile, offset, whence int) error {
	_, err := f.Seek(int64(offset), whenceOf(whence))
	return err
}

func fileSeekShared(f *openFile, offset, whence int) error {
	return f.SeekShared(offset, whenceOf(whence))
}

func accessOf(kind file.Kind, offset int, d data) file.Access {
	a := file.Access{Kind: kind, Offset: offset, Data: file.Data{Count: d.count, Address: uintptr(d.at), Handle: uintptr(d.datatype)}}
	a.Data.Buffer, a.Fault = d.buffer()
	if t := types.find(d.datatype); t != nil {
		a.Data.Type = t.Type
	}
	return a
}

func fileAccess(f *openFile, kind file.Kind, offset int, d data, s *status) (err error) {
	got := emptyStatus
	got.Count, err = f.Do(accessOf(kind, offset, d))
	return s.take(got, err)
}

func fileBegin(f *openFile, kind file.Kind, offset int, d data, out *handle) error {
	return hand(&f.object, f.Begin(accessOf(kind, offset, d), 1), out)
}

func fileBeginSplit(f *openFile, kind file.Kind, offset int, d data) error {
	return f.BeginSplit(accessOf(kind, offset, d))
}

func fileEndSplit(f *openFile, kind file.Kind, s *status) error { return s.take(f.EndSplit(kind)) }
