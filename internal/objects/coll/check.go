package coll

import (
	"cmp"
	"slices"

	"github.com/gomca/gomca/internal/runtime/check"
	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/internal/runtime/observe"
	"github.com/gomca/gomca/mca"
)

// Under --check each of the program's collectives has a barrier before it. So a program that
// relies on a rank leaving early deadlocks, and two calls that race overlap for longer.

// checking is a communicator's part in that.
type checking struct {
	programs bool          // the program makes its collectives, and not the library
	caller   *observe.Site // of a blocking collective that has not returned
}

// SetChecked is for a communicator of the program's. All its ranks call it, before its first use.
func (c *Comm) SetChecked() { c.checking.programs = true }

// Synchronize is a barrier under --check, and otherwise nothing. It comes before the blocking
// call of that name, which makes a communicator.
func (c *Comm) Synchronize(name string) {
	if c.checking.programs {
		_ = c.runChecked(&Call{Kind: Barrier}, name) // the call that follows meets any failure again
	}
}

// runChecked is Run under --check.
func (c *Comm) runChecked(call *Call, name string) error {
	c.lock()
	defer c.engine.Unlock()
	task := c.submitChecked(call, name, true)
	c.checking.caller = observe.Here()
	err := task.Await()
	c.checking.caller = nil
	return cmp.Or(c.process.Err(), err)
}

// beginChecked is Begin under --check.
func (c *Comm) beginChecked(call *Call) core.Request {
	c.lock()
	defer c.engine.Unlock()
	return c.submitChecked(call, call.Kind.String(), false).Request()
}

// submitChecked always gives a task, by which the checker knows the call.
func (c *Comm) submitChecked(call *Call, name string, blocking bool) core.Task {
	checker := c.process.Checker()
	members := slices.Concat(c.all.peers, c.remote)
	synchronizes := c.checking.programs && len(members) > 1
	if synchronizes && c.checking.caller != nil {
		checker.Fail(check.CollectiveRace,
			checker.Here(c.checking.caller)+": has not returned",
			checker.Here(observe.Here())+": begins on "+c.process.ContextName(c.context)+" too, so the ranks may take the two in different orders")
	}
	if synchronizes && call.Kind != Barrier {
		c.submitAside(&Call{Kind: Barrier})
	}
	task, ended, err := c.submit(call, false)
	if ended {
		task = c.process.NewTask()
		task.End(err)
	}
	described := check.Collective{Blocking: blocking}
	if c.parent != nil {
		c.parent.history.countStart(c.fixedTag)
	}
	if (synchronizes || call.Kind.mutual()) && int(slices.Max(members)) < c.process.Size() {
		described.Turn = c.latestTurn(name, members)
		described.Turn.Held = !call.Kind.mutual()
	}
	if cmp.Or(c.parent, c).checking.programs && err == nil {
		described.Reads, described.Writes = c.buffersOf(call)
	}
	checker.BeginCollective(task.Key(), described)
	return task
}

// submitAside submits a call that nobody waits for. The one that follows meets any failure again.
func (c *Comm) submitAside(call *Call) {
	if task, ended, _ := c.submit(call, false); !ended {
		task.Untrack()
	}
}

func (h *history) countStart(tag int32) {
	if h.starts == nil {
		h.starts = map[int32]uint32{}
	}
	h.starts[tag]++
}

func (c *Comm) latestTurn(name string, members []int32) *check.Turn {
	turn := &check.Turn{Name: name, Members: members}
	if c.parent != nil {
		h := c.parent.history
		turn.Series, turn.Number = check.Series{Context: c.context, Serial: h.serial, Persistent: c.fixedTag}, h.starts[c.fixedTag]
	} else {
		turn.Series, turn.Number = check.Series{Context: c.context, Serial: c.history.serial}, c.submitted()
	}
	return turn
}

// submitted counts the calls that have begun, and those that are queued behind them.
func (c *Comm) submitted() uint32 { return c.history.calls + uint32(c.waiting.Len()) }

// turns is the checker's Turns.
func (w *watcher) turns(yield func(check.Series, uint32) bool) {
	queued := map[*history]uint32{}
	for _, c := range w.active() {
		queued[c.history] = uint32(c.waiting.Len())
	}
	for context, h := range w.histories {
		if !yield(check.Series{Context: context, Serial: h.serial}, h.calls+queued[h]) {
			return
		}
		for tag, starts := range h.starts {
			if !yield(check.Series{Context: context, Serial: h.serial, Persistent: tag}, starts) {
				return
			}
		}
	}
}

// buffersOf returns the buffers that are significant on this rank. It leaves out those of an
// intercommunicator, and those whose blocks may have gaps between them.
func (c *Comm) buffersOf(call *Call) (reads, writes []mca.Buffer) {
	if c.remote != nil || call.Fault != nil {
		return nil, nil
	}
	isRoot, scatters := call.Root == c.all.me, call.Kind == Scatter || call.Kind == Scatterv
	reads, writes = call.Sends.buffers(call.Send), call.Recvs.buffers(call.Recv)
	switch {
	case call.Kind == Bcast && isRoot:
		return writes, nil
	case scatters && !isRoot:
		return nil, writes
	case scatters && call.InPlace, call.Kind.converges() && !isRoot, call.Kind == Exscan && c.all.me == 0 && !call.InPlace:
		return reads, nil
	case call.InPlace || call.Kind == Bcast:
		return nil, writes
	}
	return reads, writes
}

func (b *Blocks) buffers(whole mca.Buffer) []mca.Buffer {
	if b.Parts != nil || b.Counts != nil {
		return b.Parts
	}
	return []mca.Buffer{whole}
}
