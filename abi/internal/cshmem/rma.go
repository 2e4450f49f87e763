package cshmem

import (
	"fmt"
	"unsafe"

	"github.com/gomca/gomca/internal/objects/oshmem"
	"github.com/gomca/gomca/mca/spml"
)

// Put copies count elements to a PE. With none, the addresses do not matter.
func (r *Routine) Put(h Handle, dest, source unsafe.Pointer, count uint, pe int) {
	if c := r.context(h); count > 0 {
		b, offset := r.symmetric("dest", dest)
		r.must(c.Put(pe, b, offset, r.local("source", source, r.length(count)), r.mode()))
	}
}

// Get copies count elements from a PE.
func (r *Routine) Get(h Handle, dest, source unsafe.Pointer, count uint, pe int) {
	if c := r.context(h); count > 0 {
		b, offset := r.symmetric("source", source)
		r.must(c.Get(pe, b, offset, r.local("dest", dest, r.length(count)), r.mode()))
	}
}

func (r *Routine) strides(count uint, dst, src int) oshmem.Strides {
	s := oshmem.Strides{Count: r.length(count) / int(r.size), Size: int(r.size), Dst: dst, Src: src}
	if s.Span(max(dst, src)) > maxLength {
		r.must(fmt.Errorf("%w: the strides are %d and %d", oshmem.ErrArg, dst, src))
	}
	return s
}

// PutStrided is a Put of spaced elements.
func (r *Routine) PutStrided(h Handle, dest, source unsafe.Pointer, dst, sst int, count uint, pe int) {
	if c, s := r.context(h), r.strides(count, dst, sst); count > 0 {
		b, offset := r.symmetric("dest", dest)
		r.must(c.PutStrided(pe, b, offset, r.local("source", source, s.Span(sst)), s))
	}
}

// GetStrided is a Get of spaced elements.
func (r *Routine) GetStrided(h Handle, dest, source unsafe.Pointer, dst, sst int, count uint, pe int) {
	if c, s := r.context(h), r.strides(count, dst, sst); count > 0 {
		b, offset := r.symmetric("source", source)
		r.must(c.GetStrided(pe, b, offset, r.local("dest", dest, s.Span(dst)), s))
	}
}

// PutSignal is a Put and then a signal.
func (r *Routine) PutSignal(h Handle, dest, source unsafe.Pointer, count uint, word unsafe.Pointer, value uint64, op, pe int) {
	s := oshmem.Signal{Op: spml.AtomicOp(narrow(op)), Value: value}
	s.Block, s.Index = r.symmetric("sig_addr", word)
	b, offset := s.Block, s.Index
	if count > 0 {
		b, offset = r.symmetric("dest", dest)
	}
	r.must(r.context(h).PutSignal(pe, b, offset, r.local("source", source, r.length(count)), s, r.mode()))
}

// narrow keeps an invalid constant invalid.
func narrow(constant int) uint8 { return uint8(min(uint(constant), 255)) }

func (r *Routine) atomic(operand, compare uint64) spml.Atomic {
	return spml.Atomic{Op: spml.AtomicOp(r.op), Width: r.size, Operand: operand, Compare: compare}
}

// Fetch performs an atomic operation, and returns the word's old value.
func (r *Routine) Fetch(h Handle, word unsafe.Pointer, operand, compare uint64, pe int) uint64 {
	b, offset := r.symmetric("the address", word)
	old, err := r.context(h).Fetch(pe, b, offset, r.atomic(operand, compare))
	r.must(err)
	return old
}

// FetchInto is a non-blocking Fetch.
func (r *Routine) FetchInto(h Handle, old, word unsafe.Pointer, operand, compare uint64, pe int) {
	b, offset := r.symmetric("the address", word)
	r.must(r.context(h).FetchInto(r.local("fetch", old, int(r.size)), pe, b, offset, r.atomic(operand, compare)))
}

// Apply is a Fetch without a result.
func (r *Routine) Apply(h Handle, word unsafe.Pointer, operand uint64, pe int) {
	b, offset := r.symmetric("dest", word)
	r.must(r.context(h).Apply(pe, b, offset, r.atomic(operand, 0)))
}

// Fence orders a context's operations.
func (r *Routine) Fence(h Handle) {
	if h != ContextInvalid {
		r.must(r.context(h).Fence())
	}
}

// Quiet completes a context's operations.
func (r *Routine) Quiet(h Handle) {
	if h != ContextInvalid {
		r.must(r.context(h).Quiet())
	}
}
