package shm

import "sync/atomic"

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
