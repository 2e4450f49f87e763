package oshmem

import (
	"fmt"
	"sync/atomic"
)

// Block is a symmetric object: an allocation, or the program's own variables. A
// place in it is an index, which counts the block's units. A nil block is safe to
// use, and gives errors.
type Block struct {
	limit atomic.Uint64 // the first index that is too large; 0 once freed
	start int           // in the segment
	unit  int
	local []byte
	world *World
}

func (w *World) newBlock(start, unit int, local []byte) *Block {
	b := &Block{start: start, unit: unit, local: local[:len(local):len(local)], world: w}
	b.limit.Store(uint64(len(local)/unit) + 1)
	return b
}

// Local is this PE's copy, or nil once it has been freed.
func (b *Block) Local() []byte {
	if b == nil || b.limit.Load() == 0 {
		return nil
	}
	return b.local
}

// place returns the offset in the segment of length bytes at index, if the block
// holds them.
func (b *Block) place(index, length int) (offset int, ok bool) {
	if b == nil || uint64(index) >= b.limit.Load() {
		return 0, false
	}
	offset = index * b.unit
	return b.start + offset, uint(length) <= uint(len(b.local)-offset)
}

// check says why the block cannot be used, or is nil.
func (b *Block) check() error {
	switch {
	case b == nil:
		return errNoBlock
	case b.world.finalized.Load():
		return ErrFinalized
	case b.limit.Load() == 0:
		return errFreed
	}
	return nil
}

// locate is place, for length bytes of words of that width, with a reason.
func (b *Block) locate(index, length, width int) (offset int, err error) {
	offset, ok := b.place(index, length)
	switch {
	case ok && offset&(width-1) == 0:
		return offset, nil
	case ok:
		return 0, fmt.Errorf("%w: a word of %d bytes cannot begin at byte %d of an object", ErrAlign, width, offset-b.start)
	case b.check() != nil:
		return 0, b.check()
	case b.unit == 1:
		return 0, fmt.Errorf("%w: %d bytes at offset %d, in an object of %d", ErrRange, length, index, len(b.local))
	}
	return 0, fmt.Errorf("%w: %d elements at offset %d, in an object of %d", ErrRange, length/b.unit, index, len(b.local)/b.unit)
}
