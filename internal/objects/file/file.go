// Package file is MPI-IO, for every interface above the core.
//
// It needs only pread and pwrite of the file system: it takes no file lock, makes
// no side file, and never writes a byte that the program did not give it. What
// ranks share, the shared pointer and the locks of atomic mode, rank 0 serves by
// messages. No I/O runs with the engine locked.
//
// An error in a collective call, on any rank, fails it on all of them.
package file

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/gomca/gomca/internal/objects/comm"
	"github.com/gomca/gomca/internal/objects/errclass"
	"github.com/gomca/gomca/internal/objects/info"
	"github.com/gomca/gomca/internal/runtime/observe"
)

// File is a file that the ranks of a communicator have opened together. Any
// goroutine may call its methods; the collective ones need one order on all ranks.
type File struct {
	team
	path     string
	absolute string // the path, whatever the working directory becomes
	mode     Mode
	storage  storage
	hosts    []int // the rank within its host of each rank
	// local means that all ranks share one host's cache of one of its own disks, where
	// a request costs little.
	local       bool
	coordinator *coordinator // on rank 0
	replies     atomic.Uint32

	mu       sync.Mutex // guards the rest
	closed   bool
	view     *view
	position int // the individual pointer, in bytes of the view
	atomic   bool
	hints    hints
	split    *split
	// lastCollective is closed when the newest non-blocking collective has ended.
	lastCollective chan struct{}
	accesses       sync.WaitGroup // that have begun and not ended
}

var errClosed = errclass.File.Errorf("invalid file: it is nil, or has been closed")

// Open opens a file on every rank of c. A fault is an error that the caller has
// found in this rank's arguments.
func Open(c *comm.Comm, path string, mode Mode, given *info.Info, fault error) (*File, error) {
	defer observe.Begin().End()
	if err := c.Check(); err != nil {
		return nil, err
	}
	if c.Remote() != nil {
		return nil, errclass.Comm.Errorf("invalid communicator: a file needs an intracommunicator")
	}
	own, err := c.Dup()
	if err != nil {
		return nil, err
	}
	own.Guard(own.P2P()) // a rank may wait for one that has met a failure, or for a lock of the dead
	f := &File{team: team{own}, path: path, mode: mode, view: byteView}
	if err := f.open(given, fault); err != nil {
		f.release()
		return nil, err
	}
	return f, nil
}

func (f *File) open(given *info.Info, fault error) (err error) {
	f.absolute = absolute(f.path)
	permissions, badHint := permissionsOf(given)
	fault = cmp.Or(fault, f.mode.check(), badHint)
	// Rank 0 goes first, so that only it creates or empties the file.
	err = f.onRoot(fault, "the access mode", int(f.mode), func() error {
		return f.storage.open(f.path, f.mode.flags(), permissions)
	})
	if err != nil {
		return err
	}
	if f.rank() != 0 {
		fault = f.storage.open(f.path, f.mode.flags()&^(os.O_CREATE|os.O_EXCL|os.O_TRUNC), 0)
	}
	if fault == nil && f.mode&Append != 0 {
		f.position, fault = f.storage.size()
	}
	if err := f.survey(); err != nil {
		return err
	}
	if f.rank() == 0 {
		f.coordinator = startCoordinator(f.comm, f.position)
	}
	f.hints = f.defaultHints()
	if err := f.agree(fault); err != nil {
		return err
	}
	return f.SetInfo(given)
}

// absolute does not clean the path, since ".." after a link is not what it seems.
func absolute(path string) string {
	dir, err := os.Getwd()
	if err != nil || filepath.IsAbs(path) {
		return path
	}
	return dir + "/" + path
}

// survey learns where the ranks are, and what kind of file system they have.
func (f *File) survey() error {
	host, err := f.comm.SplitByHost(true, 0)
	if err != nil {
		return err
	}
	type site struct{ rankOnHost, remote int }
	mine := site{rankOnHost: host.Rank()}
	if host.Group().Size() < f.ranks() {
		mine.remote = 1
		f.storage.shareWithOtherHosts()
	} else if !f.storage.onOwnDisk() {
		mine.remote = 1
	}
	sites, err := allgather(f.team, mine)
	f.local = true
	for _, s := range sites {
		f.hosts = append(f.hosts, s.rankOnHost)
		f.local = f.local && s.remote == 0
	}
	return cmp.Or(err, host.Free())
}

// release follows a failure, or the last agreement.
func (f *File) release() {
	_ = f.storage.close()
	f.coordinator.stop()
	_ = f.comm.Free()
}

// Close waits for this rank's accesses, and for all data to be on disk. The file
// is closed even if there is an error.
func (f *File) Close() error {
	defer observe.Begin().End()
	if err := f.enterCollective(); err != nil {
		return err
	}
	f.mu.Lock()
	f.closed = true
	f.mu.Unlock()
	f.accesses.Wait()
	defer f.release()
	if f.mode&DeleteOnClose == 0 {
		return f.agree(cmp.Or(f.storage.sync(), f.storage.close()))
	}
	closing := f.storage.close()
	deleting := f.onRoot(nil, "", 0, func() error {
		if err := Delete(f.absolute); !errors.Is(err, errclass.NoSuchFile) {
			return err
		}
		return nil
	})
	return f.agree(cmp.Or(closing, deleting))
}

// lock takes f.mu, unless the file cannot be used.
func (f *File) lock() error {
	if f == nil {
		return errClosed
	}
	f.mu.Lock()
	if f.closed {
		f.mu.Unlock()
		return errClosed
	}
	return nil
}

// enterCollective waits for the non-blocking collectives that were begun earlier.
func (f *File) enterCollective() error {
	if err := f.lock(); err != nil {
		return err
	}
	last := f.lastCollective
	f.mu.Unlock()
	if last != nil {
		<-last
	}
	return nil
}

// Sync returns once every rank's writes are on disk.
func (f *File) Sync() error {
	defer observe.Begin().End()
	if err := f.enterCollective(); err != nil {
		return err
	}
	return f.agree(f.storage.sync())
}

// Size is the size of the file in bytes.
func (f *File) Size() (int, error) {
	if err := f.lock(); err != nil {
		return 0, err
	}
	f.mu.Unlock()
	return f.storage.size()
}

// SetSize cuts the file, or lengthens it with zeros.
func (f *File) SetSize(size int) error { return f.resize(size, (*storage).truncate) }

// Preallocate reserves space on disk for the first size bytes.
func (f *File) Preallocate(size int) error { return f.resize(size, (*storage).allocate) }

func (f *File) resize(size int, change func(*storage, int) error) error {
	defer observe.Begin().End()
	if err := f.enterCollective(); err != nil {
		return err
	}
	fault := cmp.Or(f.mode.allows(Writing, f.path), f.mode.allowsSeeking())
	if size < 0 {
		fault = errclass.Arg.Errorf("invalid argument: the size is %d", size)
	}
	return f.onRoot(fault, "the size", size, func() error { return change(&f.storage, size) })
}

// SetAtomic says whether accesses that overlap take effect one after the other.
func (f *File) SetAtomic(on bool) error {
	defer observe.Begin().End()
	if err := f.enterCollective(); err != nil {
		return err
	}
	flag := 0
	if on {
		flag = 1
	}
	if err := f.agreeOn(nil, "the atomicity", flag); err != nil {
		return err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.atomic = on
	return nil
}

// Atomic is what SetAtomic gave.
func (f *File) Atomic() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.atomic
}

// Mode is what the file was opened with.
func (f *File) Mode() Mode { return f.mode }

// Group is the ranks that opened the file.
func (f *File) Group() *comm.Group { return f.comm.Group() }
