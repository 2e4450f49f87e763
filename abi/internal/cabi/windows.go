package cabi

import (
	"sync/atomic"

	"github.com/gomca/gomca/internal/elem"
	"github.com/gomca/gomca/internal/objects/base"
	"github.com/gomca/gomca/internal/objects/errclass"
	"github.com/gomca/gomca/internal/objects/info"
	"github.com/gomca/gomca/internal/objects/window"
	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/internal/runtime/observe"
)

type win struct {
	*window.Win
	object
	session *session // that it derives from, if any

	// The predefined attributes.
	address             address
	size                int
	unit, flavor, model int32
}

var windows = table[win]{kind: winKind}

func winSubject(h handle) *object { return subjectIn(&windows, h) }

var flavors = [...]int32{
	window.Created: mpiWinFlavorCreate, window.Allocated: mpiWinFlavorAllocate,
	window.Shared: mpiWinFlavorShared, window.Dynamic: mpiWinFlavorDynamic,
}

func newWin(c *communicator, options window.Options, out *handle) (*win, error) {
	*out = mpiWinNull
	inner, err := window.New(c.Comm, options)
	if err != nil {
		return nil, err
	}
	w := &win{
		Win: inner, object: base.New(base.Win, "", nil), session: c.session,
		address: address(elem.Address(inner.Local())), size: len(inner.Local()),
		unit: int32(options.Unit), flavor: flavors[options.Flavor], model: mpiWinUnified,
	}
	*out = publish(&windows, w)
	return w, nil
}

// memory is size bytes of the program's, for a window.
func (a address) memory(size int) ([]byte, error) {
	switch {
	case size < 0 || size >= maxCount:
		return nil, errclass.Size.Errorf("invalid size: a window cannot have %d bytes", size)
	case size > 0 && a.null():
		return nil, errclass.Base.Errorf("invalid base: it is a null pointer, and the size is %d", size)
	}
	return array[byte](a, size), nil
}

func winCreate(at address, size, unit int, hints *info.Info, c *communicator, out *handle) error {
	memory, fault := at.memory(size)
	w, err := newWin(c, window.Options{Flavor: window.Created, Memory: memory, Unit: unit, Hints: hints, Fault: fault}, out)
	if err == nil {
		w.address = at
	}
	return err
}

func winAllocate(shared bool, size, unit int, hints *info.Info, c *communicator, at *address, out *handle) error {
	options := window.Options{Flavor: window.Allocated, Size: size, Unit: unit, Hints: hints}
	if shared {
		options.Flavor = window.Shared
	}
	w, err := newWin(c, options, out)
	if err != nil {
		return err
	}
	*at = w.address
	if mapping, offset := core.Arena.Mapping(w.Local()); mapping != nil {
		return UnshareAtFork(mapping, core.Arena.File(), offset)
	}
	return nil
}

func winCreateDynamic(hints *info.Info, c *communicator, out *handle) error {
	_, err := newWin(c, window.Options{Flavor: window.Dynamic, Unit: 1, Hints: hints}, out)
	return err
}

func winSharedQuery(w *win, rank int, size, unit number, at *address) error {
	memory, itsUnit, err := w.Query(rank)
	if err != nil {
		return err
	}
	*at = address(elem.Address(memory))
	size.set(len(memory))
	unit.set(itsUnit)
	return nil
}

func winAttach(w *win, at address, size int) error {
	memory, err := at.memory(size)
	if err != nil {
		return err
	}
	return w.Attach(uint64(at), memory)
}

func winDetach(w *win, at address) error { return w.Detach(uint64(at)) }

func winFree(ref *handle) error {
	w, err := windows.freeable(*ref)
	if err != nil {
		return err
	}
	for _, step := range []func() error{w.CheckIdle, w.DeleteAttributes, w.Free} {
		if err := step(); err != nil {
			return w.Blame(err)
		}
	}
	return windows.free(ref)
}

func winGetGroup(w *win, out *handle) error { return newGroup(w.Group(), w.session, out) }

func winSetInfo(w *win, hints *info.Info) error {
	w.SetHints(hints)
	return nil
}

func winGetInfo(w *win, out *handle) error {
	return newInfo(out, append(w.Hints().All(), memoryKinds)...)
}

func winGetAttr(w *win, number int, out *address, flag *int32) error {
	switch number {
	case mpiWinBase:
		*out = w.address
	case mpiWinSize:
		*out = addressOf(&w.size)
	case mpiWinDispUnit:
		*out = addressOf(&w.unit)
	case mpiWinCreateFlavor:
		*out = addressOf(&w.flavor)
	case mpiWinModel:
		*out = addressOf(&w.model)
	default:
		return getAttr(w, number, out, flag)
	}
	*flag = 1
	return nil
}

// assertionsOf takes any of the standard's with any call, as other libraries do.
func assertionsOf(bits int) (a window.Assertions, ok bool) {
	const known = mpiModeNocheck | mpiModeNoprecede | mpiModeNoput | mpiModeNostore | mpiModeNosucceed
	if bits&mpiModeNocheck != 0 {
		a |= window.NoCheck
	}
	if bits&mpiModeNosucceed != 0 {
		a |= window.NoSucceed
	}
	return a, bits&^known == 0
}

// asserting makes a call whose only argument is its assertions.
func asserting(bits int, call func(window.Assertions) error) error {
	a, ok := assertionsOf(bits)
	if !ok {
		return errclass.Assert.Errorf("invalid assertion: %#x is not made of the MPI_MODE_NO constants", bits)
	}
	return call(a)
}

func winStart(g *group, bits int, w *win) error {
	return asserting(bits, func(a window.Assertions) error { return w.StartAccess(g.Group, a) })
}

func winPost(g *group, bits int, w *win) error {
	return asserting(bits, func(a window.Assertions) error { return w.Post(g.Group, a) })
}

func winTest(w *win, flag *int32) error {
	ended, err := w.Test()
	*flag = truth(ended)
	return err
}

func winLock(lockType, rank, bits int, w *win) error {
	if lockType != mpiLockExclusive && lockType != mpiLockShared {
		return errclass.Locktype.Errorf("invalid type of lock: %d is neither MPI_LOCK_EXCLUSIVE nor MPI_LOCK_SHARED", lockType)
	}
	return asserting(bits, func(a window.Assertions) error { return w.Lock(rank, lockType == mpiLockExclusive, a) })
}

// flushable has a window's handle in its high half, and its number of ranks in the low,
// while all of those are locked and a flush is only the processor's fence.
type flushable = atomic.Uint64

func (w *win) flushable() *flushable { return &facts.flushable[int(w.Handle)%len(facts.flushable)] }

func winLockAll(bits int, w *win) error {
	err := asserting(bits, w.LockAll)
	if err == nil && w.FlushIsFence() && !observe.On {
		w.flushable().Store(uint64(w.Handle)<<32 | uint64(w.Group().Size()))
	}
	return err
}

func winUnlockAll(w *win) error {
	w.flushable().Store(0) // if that was another window's, its flushes only take longer
	return w.UnlockAll()
}

func winFence(bits int, w *win) error  { return asserting(bits, w.Fence) }
func winUnlock(rank int, w *win) error { return w.Unlock(rank) }
func winComplete(w *win) error         { return w.Complete() }
func winWait(w *win) error             { return w.Wait() }
func winSync(w *win) error             { return w.Sync() }
