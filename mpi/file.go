package mpi

import (
	"cmp"
	"io"
	"sync/atomic"

	"github.com/gomca/gomca/internal/objects/datatype"
	"github.com/gomca/gomca/internal/objects/errclass"
	"github.com/gomca/gomca/internal/objects/file"
	"github.com/gomca/gomca/internal/objects/info"
)

// The classes of error that files add. An error of the system also wraps its cause,
// on every rank, so that errors.Is finds [io/fs.ErrNotExist] or [syscall.ENOSPC].
var (
	ErrFile       error = errclass.File       // a nil or closed file
	ErrFileMode   error = errclass.Amode      // flags that do not go together
	ErrNoSuchFile error = errclass.NoSuchFile // a file or directory that is missing
	ErrFileExists error = errclass.FileExists // a file that is there, against ModeExclusive
	ErrBadFile    error = errclass.BadFile    // a path that cannot name a file
	ErrAccess     error = errclass.Access     // no permission, or a read of a write-only file
	ErrReadOnly   error = errclass.ReadOnly   // a write to a read-only file or file system
	ErrNoSpace    error = errclass.NoSpace    // a full disk
	ErrQuota      error = errclass.Quota      // a quota that is used up
	ErrIO         error = errclass.IO         // any other failure of the file system
	ErrNotSame    error = errclass.NotSame    // an argument that must be the same on all ranks, and is not
)

// FileMode says how to open a file. It has exactly one of the first three flags.
type FileMode int

// The flags.
const (
	ModeReadOnly      = FileMode(file.ReadOnly)
	ModeWriteOnly     = FileMode(file.WriteOnly)
	ModeReadWrite     = FileMode(file.ReadWrite)
	ModeCreate        = FileMode(file.Create)        // create the file if it is missing
	ModeExclusive     = FileMode(file.Exclusive)     // with ModeCreate, fail if it is not
	ModeTruncate      = FileMode(file.Truncate)      // empty it
	ModeAppend        = FileMode(file.Append)        // start the pointers at its end
	ModeDeleteOnClose = FileMode(file.DeleteOnClose) // remove it when it is closed
)

// File is a file that the ranks of a communicator have opened together. Each rank
// sees the bytes of its own [FileView], at first all of them, and offsets and
// pointers count within that.
//
// The methods of package io move bytes for one rank. [FileRead], [FileWrite] and their
// collective and non-blocking forms move slices of any type.
//
// A collective call that fails on one rank fails on all.
type File struct {
	file     *file.File
	external atomic.Pointer[datatype.Type] // the element of an external32 view
}

var _ interface {
	io.ReaderAt
	io.WriterAt
	io.ReadWriteSeeker
	io.Closer
} = (*File)(nil)

// OpenFile opens a file on every rank. It is collective, with one mode for all.
func (c *Comm) OpenFile(path string, mode FileMode) (*File, error) {
	f, err := file.Open(c.inner(), path, file.Mode(mode), nil, nil)
	if err != nil {
		return nil, err
	}
	return &File{file: f}, nil
}

func (f *File) inner() *file.File {
	if f == nil {
		return nil
	}
	return f.file
}

// Close returns when every rank's data is on disk. It is collective.
func (f *File) Close() error { return f.inner().Close() }

// Sync returns when every rank's data is on disk, and visible to the others. It is collective.
func (f *File) Sync() error { return f.inner().Sync() }

// Size is the size of the whole file, in bytes.
func (f *File) Size() (int64, error) {
	size, err := f.inner().Size()
	return int64(size), err
}

// SetSize cuts the file, or lengthens it with zeros. It is collective.
func (f *File) SetSize(size int64) error { return f.inner().SetSize(int(size)) }

// Preallocate reserves space on disk for the first size bytes. It is collective.
func (f *File) Preallocate(size int64) error { return f.inner().Preallocate(int(size)) }

// SetAtomic turns atomic mode on or off. In it, accesses that overlap take effect
// whole, one after the other. It is collective.
func (f *File) SetAtomic(on bool) error { return f.inner().SetAtomic(on) }

// SetHints tunes collective accesses, as docs/files.md describes. It is collective,
// and rank 0's hints count.
func (f *File) SetHints(hints map[string]string) error {
	given := info.New()
	for key, value := range hints {
		given.Set(key, value)
	}
	return f.inner().SetInfo(given)
}

// Hints returns the hints that are in use.
func (f *File) Hints() (map[string]string, error) {
	entries, err := f.inner().Info()
	hints := map[string]string{}
	for _, e := range entries {
		hints[e.Key] = e.Value
	}
	return hints, err
}

// ReadAt is [io.ReaderAt], on the bytes of the view.
func (f *File) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.inner().Do(f.accessAt(file.Reading, ViewOf(p), offset))
	if n < len(p) {
		err = cmp.Or(err, io.EOF)
	}
	return n, err
}

// WriteAt is [io.WriterAt], on the bytes of the view.
func (f *File) WriteAt(p []byte, offset int64) (int, error) {
	return f.inner().Do(f.accessAt(file.Writing, ViewOf(p), offset))
}

// Read is [io.Reader], at this rank's own pointer.
func (f *File) Read(p []byte) (int, error) {
	n, err := FileRead(f, p, OwnPointer)
	if n == 0 && len(p) > 0 {
		err = cmp.Or(err, io.EOF)
	}
	return n, err
}

// Write is [io.Writer], at this rank's own pointer.
func (f *File) Write(p []byte) (int, error) { return FileWrite(f, p, OwnPointer) }

// Seek is [io.Seeker], for this rank's own pointer.
func (f *File) Seek(offset int64, whence int) (int64, error) { return f.inner().Seek(offset, whence) }

// SeekShared is a Seek of the shared pointer. It is collective, with the same arguments on all ranks.
func (f *File) SeekShared(offset int64, whence int) error {
	return f.inner().SeekShared(int(offset), whence)
}

// SharedPosition is where the shared pointer is, in bytes of the view.
func (f *File) SharedPosition() (int64, error) {
	position, err := f.inner().SharedPosition()
	return int64(position), err
}
