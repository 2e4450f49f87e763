package shm

import (
	"errors"
	"fmt"
	"os"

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
		return nil, errors.Join(fmt.Errorf("create %d bytes of shared memory: %w", size, err), f.Close())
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

// Unmap releases what [Map] returned.
func Unmap(mem []byte) error { return unix.Munmap(mem) }

// discard gives whole pages back to the system; they read as zero afterwards.
func discard(pages []byte) error { return unix.Madvise(pages, unix.MADV_REMOVE) }

// systemMemory is the most that could ever be committed.
func systemMemory() (int, error) {
	var info unix.Sysinfo_t
	err := unix.Sysinfo(&info)
	return int(info.Totalram+info.Totalswap) * int(info.Unit), err
}
