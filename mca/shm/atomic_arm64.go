package shm

import "sync/atomic"

// Xor flips bits of the word atomically.
func Xor(word *uint64, mask uint64) {
	for old := atomic.LoadUint64(word); !atomic.CompareAndSwapUint64(word, old, old^mask); {
		old = atomic.LoadUint64(word)
	}
}

// Xor32 is Xor for 32 bits.
func Xor32(word *uint32, mask uint32) {
	for old := atomic.LoadUint32(word); !atomic.CompareAndSwapUint32(word, old, old^mask); {
		old = atomic.LoadUint32(word)
	}
}

// Fence makes every earlier store visible before any later load or store.
func Fence()

// OrderStores makes every earlier store visible before any later store.
func OrderStores() { Fence() }
