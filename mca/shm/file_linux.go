package shm

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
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
	err = f.Truncate(size)
	if err == nil {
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
// back to the system if that can take them.
func Discard(f *os.File, offset int, mem []byte) error {
	if len(mem) < os.Getpagesize() {
		clear(mem)
		return nil
	}
	if unix.Fallocate(int(f.Fd()), unix.FALLOC_FL_PUNCH_HOLE|unix.FALLOC_FL_KEEP_SIZE, int64(offset), int64(len(mem))) == nil {
		return nil
	}
	return clearWritten(f, offset, mem) // sandboxes such as gVisor punch no holes
}

// clearWritten zeroes the pages that are not zero yet. It looks at them through
// the file, since even a load from the mapping would commit an untouched page.
func clearWritten(f *os.File, offset int, mem []byte) error {
	page := os.Getpagesize()
	buf, zeros := make([]byte, min(len(mem), 64*page)), make([]byte, page)
	for done := 0; done < len(mem); {
		batch := buf[:min(len(buf), len(mem)-done)]
		if _, err := f.ReadAt(batch, int64(offset+done)); err != nil {
			return fmt.Errorf("read shared memory to zero it: %w", err)
		}
		for part := range slices.Chunk(batch, page) {
			if !bytes.Equal(part, zeros[:len(part)]) {
				clear(mem[done:][:len(part)])
			}
			done += len(part)
		}
	}
	return nil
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
