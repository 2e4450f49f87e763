package coll

import (
	"bytes"
	"fmt"

	"github.com/gomca/gomca/internal/runtime/core"
)

// A call that makes a communicator from another is one of that one's collectives,
// but runs apart from the rest, so the history counts the two sorts apart. If all
// ranks make their calls in one order, then a rank that is ahead of another in one
// count is never behind it in the other, whenever each is looked at. Queries carry
// both counts, and the rank that finds them crossed fails the job.

// Creation is one call that makes a communicator.
type Creation struct {
	number uint32
	name   [16]byte // an array, since notices carry it
}

func (c Creation) String() string { return string(bytes.TrimRight(c.name[:], "\x00")) }

// CountCreation gives a creation that all the ranks make its turn among the collectives.
func (c *Comm) CountCreation(name string) Creation {
	c.engine.Lock()
	defer c.engine.Unlock()
	next := Creation{number: c.history.creation.number + 1}
	copy(next.name[:], name)
	c.history.creation = next
	return next
}

// runningCreation is a creation that waits for other ranks.
type runningCreation struct {
	Creation
	comm  *Comm
	peers []int32
	seen  bool // by the last look
}

// WatchCreation has the watchdog ask peers, which are ranks of the job, what they
// have called, if the creation stalls before stop is called.
func (c *Comm) WatchCreation(creation Creation, peers []int32) (stop func()) {
	running := &runningCreation{Creation: creation, comm: c, peers: peers}
	c.engine.Lock()
	defer c.engine.Unlock()
	watchdog.creations[running] = struct{}{}
	watchdog.hurry()
	return func() {
		c.engine.Lock()
		defer c.engine.Unlock()
		delete(watchdog.creations, running)
	}
}

func (w *watcher) askAboutCreation(running *runningCreation) {
	c := running.comm
	// An active communicator may have calls in its queue that are not yet counted.
	if !running.seen || c.active {
		running.seen = true
		return
	}
	n := notice{kind: creating, serial: c.history.serial, context: c.context, call: c.history.calls, creation: running.Creation}
	for _, peer := range running.peers {
		w.send(peer, n)
	}
}

// compareOrder fails the job if a query, or a notice of a stalled creation, proves
// that the peer made its calls in another order than this rank.
func (w *watcher) compareOrder(peer int32, n notice) {
	h := w.histories[n.context]
	if h == nil || h.serial != n.serial {
		return
	}
	calls, creations := int32(h.calls-n.call), int32(h.creation.number-n.creation.number)
	switch self := int32(w.process.Rank()); {
	case n.kind == creating && calls > 0 && creations < 0:
		w.failForOrder(n.context, peer, n.creation, self, h.nameOf(n.call+1))
	case n.kind == query && calls < 0 && creations > 0 && !w.isActive(n.context):
		w.failForOrder(n.context, self, h.creation, peer, n.called.String())
	}
}

func (w *watcher) isActive(context uint32) bool {
	for _, c := range w.active() {
		if c.context == context {
			return true
		}
	}
	return false
}

func (w *watcher) failForOrder(context uint32, creator int32, creation Creation, other int32, collective string) {
	w.process.Engine.Fail(fmt.Errorf("%w: rank %d called %v on %s where rank %d called %s: "+
		"all ranks must make the same collective calls in the same order, including those that make a communicator, a window or a file",
		core.ErrArg, creator, creation, w.process.ContextName(context), other, collective))
}

// kindOf is the program's call at a turn that is remembered, which a set-up stands for.
func (h *history) kindOf(call uint32) Kind {
	if kind := kindOf(h.recent[call%remembered].terms); kind != setup {
		return kind
	}
	return h.first
}

func (h *history) nameOf(call uint32) string {
	if h.calls-call >= remembered {
		return "another collective"
	}
	return h.kindOf(call).String()
}
