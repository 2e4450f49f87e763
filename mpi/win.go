package mpi

import (
	"fmt"
	"math"

	"github.com/gomca/gomca/internal/elem"
	"github.com/gomca/gomca/internal/objects/errclass"
	"github.com/gomca/gomca/internal/objects/window"
	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/mca/shm"
)

// The classes of error that only windows have, for [errors.Is].
var (
	ErrWin       error = errclass.Win       // a zero or freed window
	ErrDisp      error = errclass.Disp      // a negative index
	ErrRMARange  error = errclass.RMARange  // an access outside the target's memory
	ErrRMASync   error = errclass.RMASync   // an access outside an epoch, or epochs in the wrong order
	ErrRMAAttach error = errclass.RMAAttach // memory that overlaps what is attached
	ErrRMAShared error = errclass.RMAShared // a shared window over several hosts
	ErrRMAFlavor error = errclass.RMAFlavor // a call that this kind of window does not have
)

// Win is a window: an array on each rank, which the others read and write without
// that rank's help. It is a small handle, to be passed by value, and any goroutine may
// use it. The ranks' arrays may differ in length.
//
// Every access lies in an epoch: between two calls of [Win.Fence], between [Win.Start]
// and [Win.Complete], or under a lock. It has taken effect, and its slices are free,
// when the epoch ends or after a flush.
//
// The functions that make a window are collective. An argument that is bad on one rank
// fails the call on all of them.
type Win[T any] struct {
	win   *window.Win
	shape *shape // nil if a target is plain elements from an index on
}

// AllocateWin returns a window of n zeroed elements. It is the quickest kind, since
// the ranks of a host map each other's. The memory lasts until Free.
func AllocateWin[T any](c *Comm, n int) (Win[T], error) {
	return allocateWin[T](c, window.Allocated, n)
}

// AllocateSharedWin is an [AllocateWin] among ranks of one host, whose arrays follow
// each other in rank order. [Win.Shared] gives each of them as a slice.
func AllocateSharedWin[T any](c *Comm, n int) (Win[T], error) {
	return allocateWin[T](c, window.Shared, n)
}

func allocateWin[T any](c *Comm, flavor window.Flavor, n int) (Win[T], error) {
	options := window.Options{Flavor: flavor, Size: n * elem.Size[T]()}
	if n < 0 || n > math.MaxInt/max(elem.Size[T](), 1) {
		options.Fault = fmt.Errorf("%w: cannot allocate %d elements of %d bytes", ErrCount, n, elem.Size[T]())
	}
	return newWin[T](c, options)
}

// CreateWin returns a window of the program's own slice, which it holds until Free.
func CreateWin[T any](c *Comm, buf []T) (Win[T], error) {
	return newWin[T](c, window.Options{Flavor: window.Created, Memory: elem.Bytes(buf)})
}

// CreateDynamicWin returns a window without memory. Each rank adds its own with
// [Win.Attach], and the others reach that through [Win.At].
func CreateDynamicWin[T any](c *Comm) (Win[T], error) {
	w, err := newWin[T](c, window.Options{Flavor: window.Dynamic})
	return w.At(0), err
}

func newWin[T any](c *Comm, options window.Options) (Win[T], error) {
	options.Unit = max(elem.Size[T](), 1)
	if options.Flavor == window.Dynamic {
		options.Unit = 1
	}
	if !elem.Plain[T]() {
		options.Fault = pointerError[T]()
	}
	w, err := window.New(c.inner(), options)
	return Win[T]{win: w}, err
}

// Free waits for every rank, and releases the window. This rank's epochs must have
// ended. Slices of memory that MPI allocated must not be used again. In a deferred
// function that a panic runs, it waits for nobody and does nothing.
func (w Win[T]) Free() error {
	if core.Panicking() {
		return nil
	}
	return w.win.Free()
}

// Local is this rank's array, or nil once the window has been freed.
func (w Win[T]) Local() []T {
	if w.win.Check() != nil {
		return nil
	}
	return elementsOf[T](w.win.Local())
}

// Shared is a rank's array, for plain loads and stores. It is nil if that is not mapped
// here, as it always is in a window from [AllocateSharedWin].
func (w Win[T]) Shared(rank int) ([]T, error) {
	memory, _, err := w.win.Query(rank)
	return elementsOf[T](memory), err
}

func elementsOf[T any](memory []byte) []T {
	if len(memory) == 0 {
		return nil
	}
	return elem.Slice[T](memory)
}

// Group has the window's ranks.
func (w Win[T]) Group() *Group {
	if w.win.Check() != nil {
		return nil
	}
	return newGroup(w.win.Group())
}

// Component names the osc that serves the window.
func (w Win[T]) Component() string {
	if w.win.Check() != nil {
		return ""
	}
	return w.win.Component()
}

// Address is where a rank has attached a slice. It can be sent to other ranks, and
// stored in a window.
type Address uint64

// Attach adds a slice to a dynamic window, which holds it until Detach or Free.
func (w Win[T]) Attach(buf []T) (Address, error) {
	memory := elem.Bytes(buf)
	return Address(shm.Address(memory)), w.win.Attach(shm.Address(memory), memory)
}

// Detach undoes an Attach.
func (w Win[T]) Detach(at Address) error { return w.win.Detach(uint64(at)) }

// Fence returns when every rank has called it, and all earlier accesses have taken
// effect. Accesses may follow, up to the next Fence.
func (w Win[T]) Fence() error { return w.win.Fence(0) }

// Post lets a group reach this rank's array, until Wait. It does not wait.
func (w Win[T]) Post(origins *Group) error { return w.win.Post(origins.inner(), 0) }

// Wait returns when each rank of the Post's group has called Complete.
func (w Win[T]) Wait() error { return w.win.Wait() }

// Test is a Wait that returns false if it would have to wait.
func (w Win[T]) Test() (bool, error) { return w.win.Test() }

// Start gives access to a group, and returns when all of its ranks have called Post.
func (w Win[T]) Start(targets *Group) error { return w.win.StartAccess(targets.inner(), 0) }

// Complete ends the epoch of Start.
func (w Win[T]) Complete() error { return w.win.Complete() }

// Lock gives this rank alone access to a rank, which takes no part. Locks are granted
// in the order in which they were asked for. A lock belongs to the whole rank, and so
// does not keep its goroutines from each other.
func (w Win[T]) Lock(rank int) error { return w.win.Lock(rank, true, 0) }

// LockShared is a Lock that other ranks may hold at the same time.
func (w Win[T]) LockShared(rank int) error { return w.win.Lock(rank, false, 0) }

// Unlock ends the epoch of Lock or LockShared.
func (w Win[T]) Unlock(rank int) error { return w.win.Unlock(rank) }

// LockAll is a LockShared of every rank. It is not collective.
func (w Win[T]) LockAll() error { return w.win.LockAll(0) }

// UnlockAll ends the epoch of LockAll.
func (w Win[T]) UnlockAll() error { return w.win.UnlockAll() }

// Flush returns when the accesses to a locked rank have taken effect.
func (w Win[T]) Flush(rank int) error { return flush(w.win, rank, false) }

// FlushLocal returns when the slices of the accesses to a locked rank are free.
func (w Win[T]) FlushLocal(rank int) error { return flush(w.win, rank, true) }

func flush(w *window.Win, rank int, local bool) error {
	if w != nil && w.TryFlush(rank) {
		return nil
	}
	return w.Flush(rank, local)
}

// FlushAll is a Flush of every locked rank.
func (w Win[T]) FlushAll() error { return flushAll(w.win, false) }

// FlushLocalAll is a FlushLocal of every locked rank.
func (w Win[T]) FlushLocalAll() error { return flushAll(w.win, true) }

func flushAll(w *window.Win, local bool) error {
	if w != nil && w.TryFlushAll() {
		return nil
	}
	return w.FlushAll(local)
}

// Sync orders this rank's plain loads and stores with the accesses of others. A loop
// that watches Local or Shared for a change must call it.
func (w Win[T]) Sync() error { return w.win.Sync() }
