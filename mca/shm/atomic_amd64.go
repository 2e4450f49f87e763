package shm

import "sync/atomic"

// CompareExchange replaces the word with v if it equals expected, and returns
// its old value.
//
//go:noescape
func CompareExchange(word *uint64, expected, v uint64) uint64

// CompareExchange32 is CompareExchange for 32 bits.
//
//go:noescape
func CompareExchange32(word *uint32, expected, v uint32) uint32

// Xor flips bits of the word atomically.
//
//go:noescape
func Xor(word *uint64, mask uint64)

// Xor32 is Xor for 32 bits.
//
//go:noescape
func Xor32(word *uint32, mask uint32)

// Fence makes every earlier store visible before any later load or store.
func Fence() {
	var own uint32
	atomic.OrUint32(&own, 0) // any locked instruction is a fence, and quicker than MFENCE
}

// OrderStores makes every earlier store visible before any later store, as amd64
// does by itself.
func OrderStores() {}
