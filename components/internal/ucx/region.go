//go:build ucx && cgo

package ucx

/*
#include <stdlib.h>
#include "glue.h"
*/
import "C"

import (
	"errors"
	"runtime"
	"unsafe"
)

// region is memory other than a segment: a peer's, or this rank's own.
type region struct {
	c    []C.struct_region // one, in C's memory
	keys []C.ucp_rkey_h

	// Only this rank's own have these.
	memory       []byte
	registration uintptr
	pinner       runtime.Pinner
}

func (r *region) handle() uint64 { return uint64(uintptr(unsafe.Pointer(&r.c[0]))) }

// Register makes memory a region. Its place has no address.
func (p *Pool) Register(memory []byte) (number int, place Place, err error) {
	p.engine.Lock()
	defer p.engine.Unlock()
	registration, err := p.context.register(memory, true)
	if err != nil {
		return 0, Place{}, err
	}
	place, err = p.context.placeOf(registration, memory)
	if err != nil {
		return 0, Place{}, errors.Join(err, p.context.deregister(registration))
	}
	number = p.addRegion(place)
	r := p.regions[number]
	r.memory, r.registration = memory, registration
	r.pinner.Pin(&memory[0])
	return number, place, nil
}

// Import returns a number for the region that a peer has registered.
func (p *Pool) Import(place Place) int {
	p.engine.Lock()
	defer p.engine.Unlock()
	return p.addRegion(place)
}

func (p *Pool) addRegion(place Place) (number int) {
	r := &region{c: allocate[C.struct_region](1), keys: allocate[C.ucp_rkey_h](MaxWorkers.Get(p.options.Params))}
	r.c[0] = C.struct_region{packed_key: C.CBytes(place.Key), base: C.uint64_t(place.Base), keys: &r.keys[0]}
	if last := len(p.vacant) - 1; last >= 0 {
		number, p.vacant = p.vacant[last], p.vacant[:last]
		p.regions[number] = r
		return number
	}
	p.regions = append(p.regions, r)
	return len(p.regions) - 1
}

// Release undoes Register or Import.
func (p *Pool) Release(number int) error {
	p.engine.Lock()
	defer p.engine.Unlock()
	r := p.regions[number]
	p.regions[number] = nil
	p.vacant = append(p.vacant, number)
	r.destroyKeys()
	return r.release(p.context)
}

// destroyKeys comes before the endpoints close.
func (r *region) destroyKeys() {
	for _, key := range r.keys {
		if key != nil {
			C.ucx_destroy_key(key)
		}
	}
}

func (r *region) release(c *Context) error {
	C.free(r.c[0].packed_key)
	release(r.keys)
	release(r.c)
	if r.memory == nil {
		return nil
	}
	defer r.pinner.Unpin()
	return c.deregister(r.registration)
}
