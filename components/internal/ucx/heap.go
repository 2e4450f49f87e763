//go:build ucx && cgo

package ucx

// #include "glue.h"
import "C"

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/errkey"
	"github.com/gomca/gomca/mca/spml"
)

// Heap is the symmetric memory that UCX has allocated, with the context that knows it.
type Heap struct {
	context    *Context
	deviceSize int
	main       allocation
	device     allocation
}

type allocation struct {
	memory []byte // nil if there is none
	key    uintptr
}

// OpenHeap returns a heap without memory. It will ask the card for deviceSize bytes.
func OpenHeap(env mca.Env, deviceSize int) (*Heap, error) {
	c, err := Open(env, Memory)
	return &Heap{context: c, deviceSize: deviceSize}, err
}

// UCXHeap lets spml/ucx find the heap in the module of sshmem/ucx.
func (h *Heap) UCXHeap() *Heap { return h }

// Context belongs to the heap, and outlasts the spml.
func (h *Heap) Context() *Context { return h.context }

func (h *Heap) String() string { return h.context.String() }

// Allocate is that of an sshmem.
func (h *Heap) Allocate(heap []byte) (err error) {
	if len(heap) > 0 {
		h.main, err = h.context.allocate(unsafe.Pointer(&heap[0]), len(heap))
	}
	if err == nil && h.deviceSize > 0 && minorVersion() >= 16 && h.context.HasFabric() {
		h.device, _ = h.context.allocate(nil, h.deviceSize) // a hint may be ignored
	}
	return err
}

// allocate takes the host's memory for that address or, without one, the card's.
func (c *Context) allocate(at unsafe.Pointer, size int) (allocation, error) {
	call := fmt.Sprintf("ucp_mem_map, to allocate %d bytes (see ulimit -l, and the room in /dev/shm)", size)
	var key C.uintptr_t
	if err := check(errkey.UCXMemMap, call, C.ucx_allocate(c.handle, at, C.size_t(size), &key)); err != nil {
		return allocation{}, err
	}
	var found unsafe.Pointer
	err := check(errkey.UCXMemMap, "ucp_mem_query", C.ucx_locate(key, &found))
	if err == nil && at != nil && found != at {
		err = errkey.UCXMemMap.Errorf("%s: it has put them at %p, and not at %p", call, found, at)
	}
	if err != nil {
		return allocation{}, errors.Join(err, c.deregister(uintptr(key)))
	}
	return allocation{unsafe.Slice((*byte)(found), size), uintptr(key)}, nil
}

// Part is a range of a segment's offsets that has a key of its own.
type Part struct {
	Place
	Offset, Size int
	OnDevice     bool
}

// Parts are what a rank publishes of its heap.
func (h *Heap) Parts() (parts []Part, err error) {
	for _, a := range []*allocation{&h.main, &h.device} {
		if a.memory == nil {
			continue
		}
		part := Part{Size: len(a.memory), OnDevice: a == &h.device}
		if part.OnDevice {
			part.Offset = len(h.main.memory) + spml.DeviceMemoryOffset
		}
		part.Place, err = h.context.placeOf(a.key, a.memory)
		if err != nil {
			return nil, err
		}
		parts = append(parts, part)
	}
	return parts, nil
}

// Close gives the card's memory back. The heap, and so the context, last as long as the
// process, since a program may read it after Finalize.
func (h *Heap) Close() (err error) {
	if h.device.memory != nil {
		err = h.context.deregister(h.device.key)
	}
	if h.main.memory != nil {
		return err
	}
	return errors.Join(err, h.context.Close())
}

// part is a Part of every rank.
type part struct {
	offset, size int
	onDevice     bool
	regions      []*region // by rank
}

// UseHeap is given the Parts of each rank, before Start. It uses those that all have alike.
func (p *Pool) UseHeap(h *Heap, all [][]Part) {
	for i, first := range all[0] {
		var places []Place
		for _, theirs := range all {
			if i < len(theirs) && theirs[i].Offset == first.Offset && theirs[i].Size == first.Size {
				places = append(places, theirs[i].Place)
			}
		}
		if len(places) < len(all) {
			continue
		}
		shared := part{offset: first.Offset, size: first.Size, onDevice: first.OnDevice}
		for _, place := range places {
			number := p.Import(place)
			shared.regions = append(shared.regions, p.regions[number])
		}
		p.parts = append(p.parts, shared)
		if first.OnDevice {
			p.deviceMemory = h.device.memory
		}
	}
}

// DeviceMemory makes the pool an [spml.DeviceCarrier].
func (p *Pool) DeviceMemory() []byte { return p.deviceMemory }

// partAt returns the part that holds an offset of the segment, or nil.
func (p *Pool) partAt(offset int) *part {
	for i := range p.parts {
		if found := &p.parts[i]; uint(offset-found.offset) < uint(found.size) {
			return found
		}
	}
	return nil
}
