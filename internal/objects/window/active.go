package window

import (
	"cmp"
	"sync/atomic"

	"github.com/gomca/gomca/internal/objects/coll"
	"github.com/gomca/gomca/internal/objects/comm"
	"github.com/gomca/gomca/internal/objects/errclass"
	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/internal/runtime/observe"
	"github.com/gomca/gomca/mca/shm"
)

// The values of Win.epoch. The last two give access to every target.
const (
	noEpoch = iota
	freed
	finalized
	// fenced follows a fence. That has begun an epoch only if an access follows.
	fenced
	fenceEpoch
	lockedAll
)

// The values of target.access.
const (
	noAccess = iota
	started
	locked
)

// synchronisation is the rest of a window's epochs.
type synchronisation struct {
	locks    int      // targets that are locked, or being locked, one by one
	allLock  lockMode // of LockAll
	starting bool     // from Start to Complete
	group    []int    // of that epoch
	posted   bool     // from Post to Wait
	exposure []core.Request
	// otherEpoch means that one of those is open. It can be read without the lock.
	otherEpoch atomic.Bool
}

// Assertions are promises that a call may use.
type Assertions uint8

// The assertions. The standard has more, which change nothing here.
const (
	NoCheck   Assertions = 1 << iota // no other rank holds a conflicting lock, or the posts have been made
	NoSucceed                        // the fence begins no epoch
)

// The messages of a post and of a complete are empty.
const (
	tagPost = iota
	tagComplete
)

func syncError(format string, args ...any) error {
	return errclass.RMASync.Errorf("wrong synchronization: "+format, args...)
}

func (w *Win) mayAccess(t *target) bool {
	epoch := w.epoch.Load()
	if epoch >= fenceEpoch || t.access.Load() != noAccess {
		return true
	}
	return epoch == fenced && (w.epoch.CompareAndSwap(fenced, fenceEpoch) || w.epoch.Load() == fenceEpoch)
}

// openEpoch names an access epoch that is open, other than a fence's. It needs mu.
func (w *Win) openEpoch() string {
	switch {
	case w.starting:
		return "a start has not been completed"
	case w.locks > 0:
		return "a rank is still locked"
	case w.allLock != unlocked:
		return "all ranks are still locked"
	}
	return ""
}

const (
	openFence = "accesses since the last fence await another"
	openPost  = "a post has not been waited for"
)

// beginAccess refuses if any access epoch is open, except that locks may be added to
// locks. It needs mu.
func (w *Win) beginAccess(addsLock bool) error {
	if open := w.openEpoch(); open != "" && (!addsLock || w.locks == 0) {
		return syncError("%s", open)
	}
	w.epoch.CompareAndSwap(fenced, noEpoch)
	if w.epoch.Load() == fenceEpoch {
		return syncError(openFence)
	}
	return nil
}

// unlockEpochs lets go of mu, and spares a fence the taking of it.
func (w *Win) unlockEpochs() {
	if open := w.posted || w.openEpoch() != ""; open != w.otherEpoch.Load() {
		w.otherEpoch.Store(open)
	}
	w.mu.Unlock()
}

func (w *Win) checkOnlyFences() error {
	if err := w.Check(); err != nil || !w.otherEpoch.Load() {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	return syncError("%s", cmp.Or(w.openEpoch(), openPost))
}

// CheckIdle says why the window cannot be freed now, or is nil.
func (w *Win) CheckIdle() error {
	err := w.checkOnlyFences()
	if err == nil && w.epoch.Load() == fenceEpoch {
		return syncError(openFence)
	}
	return err
}

// Fence returns when every rank has called it, and all earlier accesses have taken effect.
func (w *Win) Fence(assertions Assertions) error {
	if observe.On {
		defer observe.Begin().End()
	}
	if err := w.checkOnlyFences(); err != nil {
		return err
	}
	var failure error
	if w.carries { // on other routes an access is done when it returns, and the barrier publishes it
		failure = w.quiet()
	}
	err := w.comm.Collective().Barrier()
	w.endFence(assertions)
	return cmp.Or(failure, err)
}

// FenceDirect is Fence for a direct call (see package progress). If it returns false,
// the next call must be Fence.
func (w *Win) FenceDirect(assertions Assertions) bool {
	epoch := w.epoch.Load()
	if w.carries || w.otherEpoch.Load() || epoch == freed || epoch == finalized {
		return false
	}
	done := w.comm.Collective().RunDirect(&coll.Plain{Kind: coll.Barrier})
	if done {
		w.endFence(assertions)
	}
	return done
}

func (w *Win) endFence(assertions Assertions) {
	if assertions&NoSucceed != 0 {
		w.epoch.Store(noEpoch)
	} else {
		w.epoch.Store(fenced)
	}
}

// ranksOf translates a group into the window's ranks.
func (w *Win) ranksOf(group *comm.Group, ranks []int) ([]int, error) {
	if err := w.Check(); err != nil {
		return nil, err
	}
	if group == nil {
		return nil, errclass.Group.Errorf("invalid group: it is nil, or has been freed")
	}
	for _, peer := range group.Peers() {
		rank, found := w.rankOf[peer]
		if !found {
			return nil, errclass.Group.Errorf("invalid group: its rank %d is not in the window", len(ranks))
		}
		ranks = append(ranks, rank)
	}
	return ranks, nil
}

// Post exposes this rank's memory to a group, until Wait.
func (w *Win) Post(group *comm.Group, assertions Assertions) error {
	defer observe.Begin().End()
	var few [16]int
	origins, err := w.ranksOf(group, few[:0])
	if err != nil {
		return err
	}
	w.mu.Lock()
	defer w.unlockEpochs()
	if w.posted {
		return syncError(openPost)
	}
	w.posted = true
	w.exposure = w.exposure[:0]
	messages := w.comm.P2P()
	for _, origin := range origins {
		if assertions&NoCheck == 0 {
			w.exposure = append(w.exposure, messages.Isend(nil, origin, tagPost))
		}
		w.exposure = append(w.exposure, messages.Irecv(nil, 1, origin, tagComplete))
	}
	return nil
}

// exposureRequests returns the requests of the post.
func (w *Win) exposureRequests() ([]core.Request, error) {
	if err := w.Check(); err != nil {
		return nil, err
	}
	w.mu.Lock()
	defer w.unlockEpochs()
	if !w.posted {
		return nil, syncError("there is no post to wait for")
	}
	return w.exposure, nil
}

// Wait returns when every rank of the post's group has completed.
func (w *Win) Wait() error {
	defer observe.Begin().End()
	requests, err := w.exposureRequests()
	if err != nil {
		return err
	}
	err = core.WaitAll(requests, nil)
	w.mu.Lock()
	defer w.unlockEpochs()
	w.posted = false
	return err
}

// Test is a Wait that does nothing, and returns false, if it would have to wait.
func (w *Win) Test() (bool, error) {
	defer observe.Begin().End()
	requests, err := w.exposureRequests()
	if err != nil || !core.PollAll(requests) {
		return false, err
	}
	return true, w.Wait()
}

// StartAccess gives access to a group, once all of its ranks have posted.
func (w *Win) StartAccess(group *comm.Group, assertions Assertions) error {
	defer observe.Begin().End()
	var few [16]int
	targets, err := w.ranksOf(group, few[:0])
	if err != nil {
		return err
	}
	w.mu.Lock()
	err = w.beginAccess(false)
	if err == nil {
		w.starting = true
		w.group = append(w.group[:0], targets...)
	}
	w.unlockEpochs()
	for _, rank := range targets {
		if err == nil && assertions&NoCheck == 0 {
			_, err = w.comm.P2P().Recv(nil, 1, rank, tagPost)
		}
		if err == nil {
			w.targets[rank].access.Store(started)
		}
	}
	return err
}

// Complete ends the epoch of StartAccess.
func (w *Win) Complete() error {
	defer observe.Begin().End()
	if err := w.Check(); err != nil {
		return err
	}
	w.mu.Lock()
	starting, group := w.starting, w.group
	w.unlockEpochs()
	if !starting {
		return syncError("there is no start to complete")
	}
	err := w.quiet()
	for _, rank := range group {
		w.targets[rank].access.Store(noAccess)
		err = cmp.Or(err, w.comm.P2P().Send(nil, rank, tagComplete))
	}
	w.mu.Lock()
	defer w.unlockEpochs()
	w.starting = false
	return err
}

// Sync orders this rank's loads and stores with the accesses of others.
func (w *Win) Sync() error {
	if err := w.Check(); err != nil {
		return err
	}
	shm.Fence()
	if w.timeToPoll() {
		return w.poll()
	}
	return nil
}
