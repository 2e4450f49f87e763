package relay

import (
	"errors"
	"math/bits"

	"github.com/gomca/gomca/mca/shm"
)

const (
	// Blocks have sizes that are powers of two. Those under slabSize are cut from
	// slabs, which are kept.
	slabSize = 256 << 10
	// maxIdle bounds the larger blocks that are kept for reuse, which spares the
	// cost of faulting their pages in.
	maxIdle = 128 << 20
)

// Staging lends blocks of a rank's arena, for buffers that a plugin cannot reach
// where they are. Its methods are not for concurrent use.
type Staging struct {
	arena *shm.Arena
	free  [bits.UintSize][][]byte // by the logarithm of their size
	idle  int
	slabs [][]byte
}

// NewStaging returns staging that takes nothing from arena until it is used.
func NewStaging(arena *shm.Arena) *Staging { return &Staging{arena: arena} }

func classOf(n int) int { return bits.Len(uint(max(n, shm.CacheLine) - 1)) }

// Get returns a block of n bytes, n > 0, that hold anything.
func (s *Staging) Get(n int) ([]byte, error) {
	if n > maxIdle {
		return s.arena.Alloc(n)
	}
	class := classOf(n)
	if len(s.free[class]) == 0 {
		if err := s.refill(class); err != nil {
			return nil, err
		}
	}
	last := len(s.free[class]) - 1
	block := s.free[class][last]
	s.free[class] = s.free[class][:last]
	if cap(block) >= slabSize {
		s.idle -= cap(block)
	}
	return block[:n], nil
}

func (s *Staging) refill(class int) error {
	size := 1 << class
	slab, err := s.arena.Alloc(max(size, slabSize))
	if err != nil {
		return err
	}
	if size < slabSize {
		s.slabs = append(s.slabs, slab)
	} else {
		s.idle += size
	}
	for end := len(slab); end > 0; end -= size {
		s.free[class] = append(s.free[class], slab[end-size:end:end])
	}
	return nil
}

// Put takes back what Get returned.
func (s *Staging) Put(block []byte) error {
	size := cap(block)
	if size >= slabSize {
		if s.idle+size > maxIdle {
			return s.arena.Free(block)
		}
		s.idle += size
	}
	s.free[classOf(size)] = append(s.free[classOf(size)], block)
	return nil
}

// Close gives the arena its memory back, once nothing uses any block.
func (s *Staging) Close() (err error) {
	for _, blocks := range append(s.free[classOf(slabSize):], s.slabs) {
		for _, block := range blocks {
			err = errors.Join(err, s.arena.Free(block))
		}
	}
	*s = Staging{arena: s.arena}
	return err
}
