package oshmem

import (
	"cmp"
	"fmt"
	"math/bits"
	"sync"
	"sync/atomic"

	"github.com/gomca/gomca/internal/elem"
	"github.com/gomca/gomca/internal/intervals"
	"github.com/gomca/gomca/internal/runtime/observe"
	"github.com/gomca/gomca/mca/shm"
	"github.com/gomca/gomca/mca/spml"
)

const (
	// MaxAlign is the largest alignment of an allocation.
	MaxAlign = 16 << 20
	// minAlign keeps two objects out of one cache line.
	minAlign = 64
)

// heap hands out the same offsets on every PE, since all make the same calls.
// What is free is zero.
type heap struct {
	size   int
	recent atomic.Pointer[Block] // the last that Locate found

	sync.RWMutex
	free   shm.Spans
	blocks intervals.Tree[*Block]
	used   int
	device deviceHeap
}

func (h *heap) start(size int) {
	h.size = size
	h.free.Give(0, size)
}

// close makes every block unusable.
func (h *heap) close(others ...*Block) {
	h.Lock()
	defer h.Unlock()
	h.blocks.AtLeast(0, func(i intervals.Interval[*Block]) bool {
		i.Value.limit.Store(0)
		return true
	})
	for _, b := range others {
		if b != nil {
			b.limit.Store(0)
		}
	}
}

// footprint is what size bytes take of the heap. Even none get a place of their own.
func footprint(size int) int { return shm.AlignUp(max(size, 1), minAlign) }

// Alloc returns count zeroed units at a multiple of align, or of minAlign if that
// is 0. Like Realloc and Free it is collective, includes a barrier, and fails on
// every PE if it fails on one. Fault is an error that the caller has found.
func (w *World) Alloc(count, unit, align int, fault error) (*Block, error) {
	defer observe.Begin().End()
	if align < 0 || align > MaxAlign || align&(align-1) != 0 {
		fault = fmt.Errorf("%w: the alignment is %d, and must be a power of two up to %d", ErrArg, align, MaxAlign)
	}
	size, err := w.sizeOf(count, unit)
	if err := w.agreeOnHeap(cmp.Or(fault, err), callAlloc, term{"the size in bytes", size}, term{"the alignment", align}); err != nil {
		return nil, err
	}
	w.heap.Lock()
	defer w.heap.Unlock()
	start, ok := w.heap.free.Take(footprint(size), max(align, minAlign))
	if !ok {
		return nil, w.heap.errFull(size)
	}
	w.advise(start, size)
	return w.addBlock(start, size, unit), nil
}

// advise tells the spml of an allocation, which is as good if the advice is not taken.
func (w *World) advise(start, size int) {
	if adviser, ok := w.segments.Carrier.(spml.Adviser); ok {
		_ = adviser.Allocated(start, size)
	}
}

func (w *World) sizeOf(count, unit int) (int, error) {
	high, size := bits.Mul64(uint64(count), uint64(unit))
	switch {
	case count < 0 || unit < 1:
		return 0, fmt.Errorf("%w: cannot allocate %d elements of %d bytes", ErrArg, count, unit)
	case high > 0 || size > maxHeapSize:
		return 0, fmt.Errorf("%w: %d elements of %d bytes are more than SHMEM_SYMMETRIC_SIZE can be raised to; the heap has %d bytes", ErrNoMemory, count, unit, w.heap.size)
	}
	return int(size), nil
}

func (h *heap) errFull(size int) error {
	return fmt.Errorf("%w: cannot allocate %d bytes from a heap of %d, of which %d are in use: raise SHMEM_SYMMETRIC_SIZE, to %dM for example",
		ErrNoMemory, size, h.size, h.used, (h.size+size)>>20+1)
}

func (w *World) agreeOnHeap(fault error, c call, terms ...term) error {
	if err := w.context.Quiet(); err != nil {
		return err
	}
	return w.team.agree(fault, c, terms...)
}

func (w *World) addBlock(start, size, unit int) *Block {
	h, b := &w.heap, w.newBlock(start, unit, w.own.Bytes[start:][:size])
	h.blocks.Insert(intervals.Interval[*Block]{Start: start, Size: size, Value: b})
	h.used += footprint(size)
	return b
}

func (h *heap) removeBlock(b *Block) {
	b.limit.Store(0)
	h.blocks.Delete(b.start)
	h.used -= footprint(len(b.local))
}

// which names a block for an agreement.
func (b *Block) which() (term, error) {
	err := b.check()
	if err == nil && b.start >= b.world.heap.size && !b.world.heap.device.holds(b.start) {
		err = errNoBlock
	}
	if err != nil {
		return term{}, err
	}
	return term{"the object's offset in the heap", b.start}, nil
}

// Free gives the block back.
func (b *Block) Free() error {
	defer observe.Begin().End()
	if b == nil {
		return errNoBlock
	}
	w := b.world
	which, fault := b.which()
	if err := w.agreeOnHeap(fault, callFree, which); err != nil {
		return err
	}
	w.heap.Lock()
	defer w.heap.Unlock()
	if w.heap.device.holds(b.start) {
		w.heap.freeOnDevice(b)
		return nil
	}
	w.heap.removeBlock(b)
	w.heap.free.Give(b.start, footprint(len(b.local)))
	return w.zero(b.start, b.start+len(b.local)) // before the barrier of the next Alloc
}

func (w *World) zero(begin, end int) error {
	if begin >= end {
		return nil
	}
	if w.segments.Registered {
		clear(w.own.Bytes[begin:end])
		return nil
	}
	return shm.Discard(w.own.File, begin, w.own.Bytes[begin:end])
}

// Realloc replaces b with a block of count units that begins with the same data,
// and is zero beyond it. After an error b is as it was.
func (b *Block) Realloc(count int) (*Block, error) {
	defer observe.Begin().End()
	if b == nil {
		return nil, errNoBlock
	}
	w, size := b.world, 0
	which, fault := b.which()
	if fault == nil {
		size, fault = w.sizeOf(count, b.unit)
	}
	if err := w.agreeOnHeap(fault, callRealloc, which, term{"the size in bytes", size}); err != nil {
		return nil, err
	}
	if w.heap.device.holds(b.start) {
		return w.moveOffDevice(b, size)
	}
	moved, err := w.move(b, size)
	if err != nil {
		return nil, err
	}
	return moved, w.team.Sync() // nobody may write to a PE that is still copying
}

func (w *World) move(b *Block, size int) (*Block, error) {
	h := &w.heap
	h.Lock()
	defer h.Unlock()
	start, ok := h.free.Exchange(b.start, footprint(len(b.local)), footprint(size), minAlign)
	if !ok {
		return nil, h.errFull(size)
	}
	h.removeBlock(b)
	w.advise(start, size)
	moved, kept, end := w.addBlock(start, size, b.unit), min(size, len(b.local)), b.start+len(b.local)
	if start != b.start {
		copy(moved.local, b.local)
	}
	return moved, cmp.Or(w.zero(b.start, min(start, end)), w.zero(max(start+kept, b.start), end))
}

// Locate returns the block that holds an address of this PE's, and the offset of
// the address in it, which is an index if the block's unit is 1. The block is nil
// if the address is not symmetric.
func (w *World) Locate(address uintptr) (b *Block, offset int) {
	h := &w.heap
	for _, b := range [...]*Block{h.recent.Load(), w.variables} {
		if offset := address - elem.Address(b.Local()); offset < uintptr(len(b.Local())) {
			return b, int(offset)
		}
	}
	place := int(address - elem.Address(w.own.Bytes))
	if offset := address - elem.Address(h.device.memory); offset < uintptr(len(h.device.memory)) {
		place = h.device.start + int(offset)
	} else if !w.InHeap(address) {
		return nil, 0
	}
	h.RLock()
	defer h.RUnlock()
	holder, found := h.blocks.Floor(place)
	if !found || place > holder.End() {
		return nil, 0
	}
	h.recent.Store(holder.Value)
	return holder.Value, place - holder.Start
}

// InHeap reports whether an address lies in this PE's heap, in a block or not.
func (w *World) InHeap(address uintptr) bool {
	return address-elem.Address(w.own.Bytes) < uintptr(w.heap.size)
}
