package shm

import (
	"errors"
	"fmt"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Create returns size bytes of zeroed memory that has no name, so that it ends
// with its last user. Pages are committed when touched. The file can grow but
// never shrink, so a mapping of it cannot fault.
func Create(label string, size int64) (*os.File, error) {
	fd, err := unix.MemfdCreate(label, unix.MFD_CLOEXEC|unix.MFD_ALLOW_SEALING)
	if err != nil {
		return nil, fmt.Errorf("create shared memory: %w", err)
	}
	f := os.NewFile(uintptr(fd), label)
	if err = f.Truncate(size); err == nil {
		_, err = unix.FcntlInt(f.Fd(), unix.F_ADD_SEALS, unix.F_SEAL_SHRINK|unix.F_SEAL_SEAL)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("create %d bytes of shared memory (see ulimit -f): %w", size, err), f.Close())
	}
	return f, nil
}

// Map maps part of a file from [Create], whoever made it. It refuses a range
// that could fault.
func Map(f *os.File, offset int64, size int) ([]byte, error) {
	seals, err := unix.FcntlInt(f.Fd(), unix.F_GET_SEALS, 0)
	if err != nil || seals&unix.F_SEAL_SHRINK == 0 {
		return nil, errors.New("shared memory must be a memfd sealed with F_SEAL_SHRINK")
	}
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	if offset < 0 || size <= 0 || int64(size) > info.Size()-offset {
		return nil, fmt.Errorf("shared memory has %d bytes, but %d are needed at offset %d", info.Size(), size, offset)
	}
	mem, err := unix.Mmap(int(f.Fd()), offset, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return nil, fmt.Errorf("map %d bytes of shared memory (see ulimit -v): %w", size, err)
	}
	return mem, nil
}

// MapAligned maps the first size bytes of a file of our own at a multiple of
// align, for the life of the process.
func MapAligned(f *os.File, size, align int) ([]byte, error) {
	room, err := unix.MmapPtr(-1, 0, nil, uintptr(size+align), unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_NORESERVE)
	if err == nil {
		start := unsafe.Add(room, -uintptr(room)&uintptr(align-1))
		room, err = unix.MmapPtr(int(f.Fd()), 0, start, uintptr(size), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED|unix.MAP_FIXED)
	}
	if err != nil {
		return nil, fmt.Errorf("map %d bytes of shared memory (see ulimit -v): %w", size, err)
	}
	return unsafe.Slice((*byte)(room), size), nil
}

// Unmap releases what [Map] returned.
func Unmap(mem []byte) error { return unix.Munmap(mem) }

// Discard zeroes mem, which maps f from offset on, and gives its whole pages
// back to the system.
func Discard(f *os.File, offset int, mem []byte) error {
	if len(mem) < os.Getpagesize() {
		clear(mem)
		return nil
	}
	return unix.Fallocate(int(f.Fd()), unix.FALLOC_FL_PUNCH_HOLE|unix.FALLOC_FL_KEEP_SIZE, int64(offset), int64(len(mem)))
}

// CheckSize refuses more bytes than could ever be committed.
func CheckSize(n int) error {
	var info unix.Sysinfo_t
	if err := unix.Sysinfo(&info); err != nil {
		return err
	}
	if limit := int(info.Totalram+info.Totalswap) * int(info.Unit); n > limit {
		return fmt.Errorf("cannot allocate %d bytes: this host has %d", n, limit)
	}
	return nil
}
