// Package rma is remote memory access: operations on the regions of memory that
// ranks have registered. The spml and the osc frameworks both build on it. An spml
// has one region on each rank, and an osc has some for each window.
package rma

import (
	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/mca/shm"
)

// Within reports whether length bytes at offset lie in a region of that size.
func Within(offset, length uint64, size int) bool {
	return offset <= uint64(size) && length <= uint64(size)-offset
}

// Carrier performs operations on the regions of a job. They complete whatever
// the target's program is doing, provided that its engine is polled.
type Carrier interface {
	// NewContext is called with the engine unlocked, from any goroutine.
	NewContext() (Context, error)
}

// Context is a stream of operations that is fenced and quieted by itself.
type Context interface {
	// Post begins r, which lies within its region. It is called with the engine
	// locked, and never blocks. The context owns r and its data until it passes
	// r.Completion to the engine's Complete, which it may do before returning.
	// Requests may complete, and take effect, in any order.
	Post(r *Request)
	// Close is called with the engine unlocked, after a Quiet.
	Close() error
}

// Op is what a request asks for.
type Op uint8

const (
	// Put writes Data, and completes when Data may be reused. An aligned word that
	// is the whole of Data is never seen half written.
	Put Op = iota
	// Get fills Data.
	Get
	// Update applies Atomic. If Data is not empty it has the word's width, and takes
	// the word's old value. Otherwise the request may complete before its effect.
	Update
	// Fence makes the context's completed requests take effect, at each rank, before
	// those that are posted after the fence completes.
	Fence
	// Quiet completes when the context's requests that had completed before it was
	// posted have taken effect.
	Quiet
)

// Request is one operation. A completed request may be reset and posted again.
type Request struct {
	Completion progress.Completion
	Op         Op
	Rank       int
	Region     int // of that rank; always 0 for an spml
	Offset     int
	Data       []byte // not empty in a Put or a Get; it may be Go's memory, or part of a region
	Atomic     Atomic
	Result     []byte // only the framework uses it
}

// Perform does what r asks to a region that is mapped here. It does not complete r.
func (r *Request) Perform(region []byte) {
	switch {
	case r.Op == Put:
		copy(region[r.Offset:], r.Data)
	case r.Op == Get:
		copy(r.Data, region[r.Offset:])
	case r.Op == Update && len(r.Data) > 0:
		PutWord(r.Data, r.Atomic.Fetch(region, r.Offset))
	case r.Op == Update:
		r.Atomic.Apply(region, r.Offset)
	default:
		shm.Fence()
	}
}

// Memory is a region in one piece.
type Memory []byte

// Bytes returns length bytes at an offset, or nil unless it has them all.
func (m Memory) Bytes(offset, length uint64) []byte {
	if !Within(offset, length, len(m)) {
		return nil
	}
	return m[offset:][:length]
}
