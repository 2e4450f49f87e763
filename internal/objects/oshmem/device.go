package oshmem

import (
	"cmp"
	"fmt"

	"github.com/gomca/gomca/internal/intervals"
	"github.com/gomca/gomca/mca/shm"
	"github.com/gomca/gomca/mca/spml"
)

// deviceHeap is memory in the network card, where atomic operations need not cross the
// bus. The processor cannot load from it. It has offsets among the control words, and
// shares the heap's lock and its tree of blocks.
type deviceHeap struct {
	start  int
	memory []byte
	free   shm.Spans
}

var errWaitOnDevice = fmt.Errorf("%w: an object with the hint SHMEM_MALLOC_ATOMICS_REMOTE is for atomic operations, and cannot be waited on", ErrArg)

func (d *deviceHeap) open(carrier spml.Carrier, heapSize int) {
	if owner, ok := carrier.(spml.DeviceCarrier); ok {
		d.start, d.memory = heapSize+spml.DeviceMemoryOffset, owner.DeviceMemory()
		d.free.Give(d.start, len(d.memory))
	}
}

func (d *deviceHeap) holds(offset int) bool { return uint(offset-d.start) < uint(len(d.memory)) }

// AllocForAtomics is Alloc for bytes that only atomic operations will touch. They lie in
// the card's memory, if that has room.
func (w *World) AllocForAtomics(size int) (*Block, error) {
	h, d := &w.heap, &w.heap.device
	if uint(size) > uint(len(d.memory)) {
		return w.Alloc(size, 1, 0, nil)
	}
	if err := w.agreeOnHeap(nil, callAlloc, term{"the size in bytes", size}, term{"the alignment", -1}); err != nil {
		return nil, err
	}
	h.Lock()
	start, ok := d.free.Take(footprint(size), minAlign)
	if !ok {
		h.Unlock()
		return w.Alloc(size, 1, 0, nil)
	}
	b := w.newBlock(start, 1, d.memory[start-d.start:][:size])
	h.blocks.Insert(intervals.Interval[*Block]{Start: start, Size: size, Value: b})
	h.Unlock()
	if err := w.context.Put(w.PE(), b, 0, make([]byte, size), Blocking); err != nil {
		return nil, err
	}
	return b, w.team.Barrier()
}

// freeOnDevice needs the heap's lock.
func (h *heap) freeOnDevice(b *Block) {
	b.limit.Store(0)
	h.blocks.Delete(b.start)
	h.device.free.Give(b.start, footprint(len(b.local)))
}

// moveOffDevice is Realloc, whose result is an ordinary block.
func (w *World) moveOffDevice(b *Block, size int) (*Block, error) {
	moved, err := w.Alloc(size, 1, 0, nil)
	if err != nil {
		return nil, err
	}
	err = w.context.Get(w.PE(), b, 0, moved.local[:min(size, len(b.local))], Blocking)
	return moved, cmp.Or(err, b.Free())
}
