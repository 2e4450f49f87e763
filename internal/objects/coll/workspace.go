package coll

import (
	"slices"
	"sync"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/shm"
)

// workspace is the memory that a schedule needs until it ends. Once it has grown
// to a program's needs it allocates nothing.
type workspace struct {
	memory  *[]byte
	used    int
	parts   []buffer
	layouts []mca.Layout
	cuts    []int
	regions [][]byte // of memory, for the scratch buffers of a plan
}

// spareMemory lets communicators share scratch memory, and the collector take it.
var spareMemory = sync.Pool{New: func() any { return new([]byte) }}

const scratchAlignment = 64

// scratch returns n bytes with any content.
func (w *workspace) scratch(n int) []byte {
	if n == 0 {
		return nil
	}
	if w.memory == nil {
		w.memory = spareMemory.Get().(*[]byte)
	}
	start := w.used
	w.used += shm.AlignUp(n, scratchAlignment)
	if w.used > len(*w.memory) {
		*w.memory = make([]byte, w.used) // earlier slices keep the old memory
	}
	return (*w.memory)[start : start+n : start+n]
}

// newParts returns n empty buffers.
func (w *workspace) newParts(n int) []buffer {
	start := len(w.parts)
	w.parts = slices.Grow(w.parts, n+1)[:start+n]
	return w.parts[start:]
}

func (w *workspace) reset() {
	if w.memory != nil {
		spareMemory.Put(w.memory)
		w.memory, w.used = nil, 0
		clear(w.regions)
	}
	w.forgetParts()
}

func (w *workspace) forgetParts() {
	if len(w.parts)+len(w.layouts) > 0 {
		clear(w.parts)
		clear(w.layouts)
		w.parts, w.layouts = w.parts[:0], w.layouts[:0]
	}
}

// adopt takes one of the caller's buffers.
func (w *workspace) adopt(b *mca.Buffer) buffer {
	if b.Layout == nil {
		return plain(b.Bytes)
	}
	w.layouts = append(w.layouts, b.Layout)
	return buffer{b.Bytes, &w.layouts[len(w.layouts)-1]}
}
