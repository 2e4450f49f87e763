package file

import (
	"os"

	"golang.org/x/sys/unix"

	"github.com/gomca/gomca/internal/objects/datatype"
)

const (
	// A mapping pays for itself with this many blocks, if they are at most this far apart.
	minMappedBlocks, maxMappedSpacing = 32, 2 << 10
	// maxVectors is Linux's IOV_MAX.
	maxVectors = 1024
)

// writeMapped stores many small blocks, which ascend, through a mapping of a local
// file. Like a request for each, it touches no other byte. After a false the blocks
// must be written that way, which also finds the cause of an error.
func (s *storage) writeMapped(packed []byte, runs []datatype.Run, origin int) bool {
	blocks, span := countBlocks(runs), runs[len(runs)-1].End()
	if !s.regular || blocks < minMappedBlocks || span > blocks*maxMappedSpacing {
		return false
	}
	// The last byte goes first, which makes the file long enough without ever cutting it.
	if _, err := s.write(packed[len(packed)-1:], origin+span-1); err != nil {
		return false
	}
	defer s.changed.Store(true)
	skip := origin % os.Getpagesize()
	mapping, err := unix.Mmap(s.descriptor(), int64(origin-skip), skip+span, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return false
	}
	copied := copyInKernel(mapping[skip:], runs, packed)
	return unix.Munmap(mapping) == nil && copied
}

// copyInKernel scatters packed bytes by reading them from a file in memory. On a full
// disk that fails, where a store of our own would kill the process with SIGBUS.
func copyInKernel(memory []byte, runs []datatype.Run, packed []byte) bool {
	source, err := unix.MemfdCreate("gomca-write", unix.MFD_CLOEXEC)
	if err != nil {
		return false
	}
	defer unix.Close(source)
	if n, _ := unix.Pwrite(source, packed, 0); n < len(packed) {
		return false
	}
	batch := make([][]byte, 0, maxVectors)
	done, end := 0, 0
	for _, r := range runs {
		for i := range r.Count {
			batch = append(batch, memory[r.Offset+i*r.Stride:][:r.Length])
			end += r.Length
			if len(batch) < maxVectors && end < len(packed) {
				continue
			}
			if n, _ := unix.Preadv(source, batch, int64(done)); done+n != end {
				return false
			}
			batch, done = batch[:0], end
		}
	}
	return true
}
