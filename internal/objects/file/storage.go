package file

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"github.com/gomca/gomca/internal/objects/errclass"
	"github.com/gomca/gomca/internal/runtime/core"
)

// storage is one rank's descriptor of the file. Its errors have a class, the path
// and the cause.
type storage struct {
	file    *os.File
	regular bool
	system  int64 // the magic number of the file system
	changed atomic.Bool

	syncing   sync.Mutex // guards the rest
	directory string     // whose entry for the file may not be on disk yet
	// lost is the error of a sync. Linux reports it once and drops the data, so a
	// later sync would acknowledge what is not on disk.
	lost error
}

var classes = map[unix.Errno]errclass.Code{
	unix.ENOENT: errclass.NoSuchFile, unix.EEXIST: errclass.FileExists, unix.EACCES: errclass.Access, unix.EPERM: errclass.Access,
	unix.ENOSPC: errclass.NoSpace, unix.EDQUOT: errclass.Quota, unix.EROFS: errclass.ReadOnly,
	unix.EBUSY: errclass.FileInUse, unix.ETXTBSY: errclass.FileInUse,
	unix.ENAMETOOLONG: errclass.BadFile, unix.ENOTDIR: errclass.BadFile, unix.EISDIR: errclass.BadFile, unix.ELOOP: errclass.BadFile,
}

// classify gives an error of the system its class.
func classify(err error) error {
	if err == nil {
		return nil
	}
	errno, _ := errors.AsType[unix.Errno](err)
	class, known := classes[errno]
	if !known {
		class = errclass.IO
	}
	return class.Errorf("%w", err)
}

func pathError(op, path string, err error) error {
	if err == nil {
		return nil
	}
	return classify(&fs.PathError{Op: op, Path: path, Err: err})
}

// Delete removes a file. It is not collective.
func Delete(path string) error { return pathError("delete", path, unix.Unlink(path)) }

func (s *storage) open(path string, flags int, permissions fs.FileMode) error {
	// Without O_NONBLOCK a named pipe would wait for its other end. A mapping needs the right to read.
	preferred := flags | unix.O_NONBLOCK
	if flags&os.O_WRONLY != 0 {
		preferred = preferred&^os.O_WRONLY | os.O_RDWR
	}
	file, err := os.OpenFile(path, preferred, permissions)
	if errors.Is(err, unix.EACCES) && flags&os.O_WRONLY != 0 {
		file, err = os.OpenFile(path, flags|unix.O_NONBLOCK, permissions)
	}
	if errors.Is(err, unix.EWOULDBLOCK) { // a file server holds a lease
		file, err = os.OpenFile(path, flags, permissions)
	}
	if err != nil {
		return classify(err)
	}
	s.file = file
	about, err := file.Stat()
	switch {
	case err != nil:
		return classify(err)
	case about.IsDir():
		return pathError("open", path, unix.EISDIR)
	case about.Mode()&fs.ModeNamedPipe != 0:
		return errclass.BadFile.Errorf("open %s: it is a pipe, which ranks cannot share: use a file", path)
	}
	s.regular = about.Mode().IsRegular()
	var system unix.Statfs_t
	if unix.Fstatfs(s.descriptor(), &system) == nil {
		s.system = system.Type
	}
	if flags&os.O_CREATE != 0 && about.Size() == 0 {
		dir, _ := filepath.Split(absolute(path))
		s.directory = dir
	}
	s.changed.Store(flags&(os.O_CREATE|os.O_TRUNC) != 0 && about.Size() == 0)
	return nil
}

func (s *storage) descriptor() int { return int(s.file.Fd()) }

func (s *storage) onOwnDisk() bool {
	const zfs = 0x2fc12fc1
	switch s.system {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC, unix.TMPFS_MAGIC,
		unix.OVERLAYFS_SUPER_MAGIC, zfs:
		return true
	}
	return false
}

// shareWithOtherHosts bypasses the cache of an NFS client, which writes whole pages
// back over the bytes of other hosts, and reads stale ones. NFS asks no alignment
// of direct I/O.
func (s *storage) shareWithOtherHosts() {
	if s.system == unix.NFS_SUPER_MAGIC {
		_, _ = unix.FcntlInt(s.file.Fd(), unix.F_SETFL, unix.O_DIRECT) // Linux refuses it only with O_APPEND
	}
}

// read is short only at the end of the file, or with an error.
func (s *storage) read(data []byte, offset int) (int, error) {
	core.KernelCopies.RLock()
	defer core.KernelCopies.RUnlock()
	n, err := s.file.ReadAt(data, int64(offset))
	if errors.Is(err, io.EOF) {
		return n, nil
	}
	return n, classify(err)
}

// write goes on after a short write, and so learns its cause.
func (s *storage) write(data []byte, offset int) (int, error) {
	n, err := s.file.WriteAt(data, int64(offset))
	s.changed.Store(true)
	return n, classify(err)
}

func (s *storage) size() (int, error) {
	if s.system == unix.NFS_SUPER_MAGIC {
		// The client would otherwise answer from its cache of attributes.
		_ = unix.Statx(s.descriptor(), "", unix.AT_EMPTY_PATH|unix.AT_STATX_FORCE_SYNC, unix.STATX_SIZE, new(unix.Statx_t))
	}
	size, err := s.file.Seek(0, io.SeekEnd)
	return int(size), classify(err)
}

func (s *storage) truncate(size int) error {
	defer s.changed.Store(true)
	return classify(s.file.Truncate(int64(size)))
}

func (s *storage) allocate(size int) error {
	if size == 0 {
		return nil
	}
	defer s.changed.Store(true)
	err := error(unix.EINTR)
	for errors.Is(err, unix.EINTR) {
		err = unix.Fallocate(s.descriptor(), 0, 0, int64(size))
	}
	if !errors.Is(err, unix.EOPNOTSUPP) {
		return pathError("preallocate", s.file.Name(), err)
	}
	// The holes in the file stay, since filling them would mean writing back what was read.
	end, err := s.size()
	zeros := make([]byte, 1<<20)
	for ; end < size && err == nil; end += len(zeros) {
		_, err = s.write(zeros[:min(len(zeros), size-end)], end)
	}
	return err
}

// sync puts this rank's changes on disk, with the name of a file that it has created.
func (s *storage) sync() error {
	s.syncing.Lock()
	defer s.syncing.Unlock()
	if s.lost != nil || !s.changed.Swap(false) {
		return s.lost
	}
	err := s.file.Sync()
	if !s.regular && errors.Is(err, unix.EINVAL) { // a device that keeps nothing
		return nil
	}
	if err == nil && s.directory != "" {
		err = syncDirectory(s.directory)
		s.directory = ""
	}
	s.lost = classify(err)
	return s.lost
}

// syncDirectory does nothing where the user may not read the directory, or its
// file system has no such call.
func syncDirectory(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer dir.Close()
	if err := dir.Sync(); !errors.Is(err, unix.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}

func (s *storage) close() error {
	if s.file == nil {
		return nil
	}
	return classify(s.file.Close())
}
