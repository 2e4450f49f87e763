package window

import (
	"cmp"
	"encoding/binary"
	"sync/atomic"

	"github.com/gomca/gomca/internal/runtime/observe"
	"github.com/gomca/gomca/internal/runtime/onesided"
	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/mca/rma"
	"github.com/gomca/gomca/mca/shm"
)

// A target's lock is fair. An origin adds its mode to the tickets taken, and later to
// those served. It has the lock when all before it have been served, or for a shared
// lock all the exclusive ones before it. The target takes no part.
type lockMode uint64

const (
	unlocked  lockMode = 0
	exclusive lockMode = 1
	shared    lockMode = 1 << 32
	unchecked lockMode = 2 // no ticket was taken
)

func (m lockMode) granted(ticket, served uint64) bool {
	return ticket == served || m == shared && uint32(ticket) == uint32(served)
}

func modeOf(isExclusive bool, assertions Assertions) lockMode {
	switch {
	case assertions&NoCheck != 0:
		return unchecked
	case isExclusive:
		return exclusive
	}
	return shared
}

func (w *Win) isLocked(t *target) bool {
	return w.epoch.Load() == lockedAll || t.access.Load() == locked
}

// Lock gives access to a rank, and returns once it holds the lock.
func (w *Win) Lock(rank int, isExclusive bool, assertions Assertions) error {
	if observe.On {
		defer observe.Begin().End()
	}
	t, err := w.target(rank)
	if t == nil {
		return err
	}
	mode := modeOf(isExclusive, assertions)
	w.mu.Lock()
	err = w.beginAccess(true)
	if err == nil && t.lock != unlocked {
		err = syncError("rank %d is locked already", rank)
	}
	if err == nil {
		t.lock = mode
		w.locks++
	}
	w.unlockEpochs()
	if err != nil {
		return err
	}
	if err := w.acquire(t, mode); err != nil {
		w.forgetLock(t)
		return err
	}
	t.access.Store(locked)
	return nil
}

func (w *Win) forgetLock(t *target) {
	w.mu.Lock()
	defer w.unlockEpochs()
	t.lock = unlocked
	w.locks--
}

// Unlock ends the epoch of Lock, once its accesses have taken effect.
func (w *Win) Unlock(rank int) error {
	if observe.On {
		defer observe.Begin().End()
	}
	t, err := w.target(rank)
	if t == nil {
		return err
	}
	if !t.access.CompareAndSwap(locked, noAccess) {
		return syncError("rank %d has not been locked by itself", rank)
	}
	defer w.forgetLock(t)
	return w.unlock(w.targets[rank:rank+1], t.lock)
}

// LockAll takes a shared lock on every rank. It goes in the order of the ranks, so
// that two such calls cannot wait for each other behind exclusive locks.
func (w *Win) LockAll(assertions Assertions) error {
	defer observe.Begin().End()
	if err := w.Check(); err != nil {
		return err
	}
	mode := modeOf(false, assertions)
	w.mu.Lock()
	err := w.beginAccess(false)
	if err == nil {
		w.allLock = mode
	}
	w.unlockEpochs()
	if err != nil {
		return err
	}
	for rank := range w.targets {
		if err := w.acquire(&w.targets[rank], mode); err != nil {
			return cmp.Or(err, w.unlockAll(rank))
		}
	}
	w.epoch.Store(lockedAll)
	return nil
}

// UnlockAll ends the epoch of LockAll.
func (w *Win) UnlockAll() error {
	defer observe.Begin().End()
	if err := w.Check(); err != nil {
		return err
	}
	if !w.epoch.CompareAndSwap(lockedAll, noEpoch) {
		return syncError("all ranks have not been locked at once")
	}
	return w.unlockAll(len(w.targets))
}

func (w *Win) unlockAll(ranks int) error {
	err := w.unlock(w.targets[:ranks], w.allLock)
	w.mu.Lock()
	defer w.unlockEpochs()
	w.allLock = unlocked
	return err
}

func (w *Win) acquire(t *target, mode lockMode) error {
	if mode == unchecked {
		return nil
	}
	if t.control == nil {
		return w.acquireDistant(t, mode)
	}
	ticket := atomic.AddUint64(shm.Word(t.control, takenOffset), uint64(mode)) - uint64(mode)
	served := shm.Word(t.control, servedOffset)
	if mode.granted(ticket, atomic.LoadUint64(served)) {
		return nil
	}
	w.engine.Lock()
	defer w.engine.Unlock()
	recheck := onesided.NewRecheck(w.engine) // a release from another host wakes only the target
	w.engine.Add(recheck)
	defer w.engine.Remove(recheck)
	defer recheck.Disarm()
	err := w.engine.WaitUntil(progress.When(func() bool { return w.lost != nil || mode.granted(ticket, atomic.LoadUint64(served)) }))
	return cmp.Or(err, w.lost)
}

// acquireDistant asks for the ticket and for those served in one round trip.
func (w *Win) acquireDistant(t *target, mode lockMode) error {
	w.engine.Lock()
	defer w.engine.Unlock()
	take := w.controlOp(t, takenOffset, rma.Add, uint64(mode))
	take.Data = t.ticket[:]
	if err := w.stream.Start(take); err != nil {
		return err
	}
	return w.retry(func() (bool, error) {
		served, err := w.fetch(w.controlOp(t, servedOffset, rma.Load, 0))
		err = cmp.Or(err, w.stream.Finish())
		return mode.granted(binary.NativeEndian.Uint64(t.ticket[:]), served), err
	})
}

// unlock completes the accesses to targets, and then releases their locks.
func (w *Win) unlock(targets []target, mode lockMode) (err error) {
	carried := false
	for i := range targets {
		carried = carried || targets[i].route >= viaFrames
	}
	if carried && mode != unchecked {
		err = w.releaseDistant(targets, mode)
	}
	if carried {
		err = cmp.Or(err, w.quiet())
	} else if mode == unchecked {
		shm.Fence()
	}
	for i := range targets {
		if t := &targets[i]; t.control != nil && mode != unchecked {
			w.releaseMapped(t, mode)
		}
	}
	if w.timeToPoll() {
		err = cmp.Or(err, w.poll())
	}
	return err
}

// releaseDistant sends each release behind the accesses, so that one quiet covers both.
func (w *Win) releaseDistant(targets []target, mode lockMode) error {
	w.engine.Lock()
	defer w.engine.Unlock()
	err := w.stream.Settle(rma.Fence)
	for i := range targets {
		if t := &targets[i]; t.control == nil {
			err = cmp.Or(err, w.startOp(w.controlOp(t, servedOffset, rma.Add, uint64(mode)), true))
		}
	}
	return err
}

func (w *Win) releaseMapped(t *target, mode lockMode) {
	served := atomic.AddUint64(shm.Word(t.control, servedOffset), uint64(mode))
	taken := atomic.LoadUint64(shm.Word(t.control, takenOffset))
	if served == taken || mode == shared && uint32(served) == uint32(taken) {
		return // nobody waits
	}
	w.engine.Lock() // which is enough to wake this rank itself
	defer w.engine.Unlock()
	net := w.process.Stack.Net
	for i := range w.targets {
		if waiter := &w.targets[i]; net != nil && waiter.control != nil {
			net.Endpoint(waiter.peer).Wake()
		}
	}
}

// Flush waits until the accesses to a locked rank have taken effect, or if local only
// until their buffers are free.
func (w *Win) Flush(rank int, local bool) error {
	defer observe.Begin().End()
	t, err := w.target(rank)
	switch {
	case t == nil:
		return err
	case !w.isLocked(t):
		return syncError("a flush needs rank %d to be locked", rank)
	}
	return w.flush(t.route >= viaFrames, local)
}

// FlushAll is a Flush of every rank that is locked.
func (w *Win) FlushAll(local bool) error {
	defer observe.Begin().End()
	if err := w.Check(); err != nil {
		return err
	}
	w.mu.Lock()
	passive := w.locks > 0 || w.allLock != unlocked
	w.unlockEpochs()
	if !passive {
		return syncError("a flush needs a rank to be locked")
	}
	return w.flush(w.carries, local)
}

func (w *Win) flush(carried, local bool) error {
	switch {
	case !carried:
		return w.Sync()
	case local:
		return w.finish()
	}
	return w.quiet()
}
