// Package direct lets C call Go without cgo, at a tenth of the cost.
//
// A direct call runs on the C thread's own stack, and Go's runtime takes the thread to be
// still in C. So the code may use nothing of the scheduler or the allocator; package
// progress has the rules, and a test in abi/libmpi walks the built library's call graph.
//
// The collector cannot see such a call, so the two never run at once. A call holds the
// engine's lock, and then looks whether the entry is open. A collection, once it has
// stopped the world and before it marks anything, closes the entry, and then waits for
// a direct call to let go of the lock. The first cgo call after it opens the entry again.
//
// All this rests on details of Go's runtime, so it is built only for the releases and
// processors on which that test has passed. Elsewhere every call uses cgo.
package direct

import "sync/atomic"

// Func tries a call, and reports whether it has succeeded. It must take the engine's lock by
// LockDirect and find the entry Open, before it reads any pointer but that to the engine.
type Func func(id int, arguments uintptr) bool

// collections is odd while the entry is closed, and grows with each collection.
var collections atomic.Uint64

// Open reports that no collection is running, and that none will until the lock is free.
func Open() bool { return collections.Load()&1 == 0 }

// Reopen opens the entry if the collection that closed it has ended. It is for a goroutine.
func Reopen() {
	if seen := collections.Load(); seen&1 != 0 && !marking() {
		collections.CompareAndSwap(seen, seen+1) // which fails if another has begun
	}
}
