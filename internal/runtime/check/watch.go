package check

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/pml"
)

// The states of blocked ranks go to rank 0 in a context of the communicator of a rank alone.
// The core's meetings use it too, with tag 0.
const stateContext, stateTag = 6, 1

func stateEnvelope(peer int32) pml.Envelope {
	return pml.Envelope{Context: stateContext, Peer: peer, Tag: stateTag}
}

const (
	// lookInterval separates two looks at a rank. One that nothing has changed between two is
	// worth a report. The clock only saves work: it has no part in the proof of a deadlock.
	lookInterval = 20 * time.Millisecond
	// maxPause bounds the looks between two tries at a rank that waits while another of its threads runs.
	maxPause = 32
)

// watch is the state of the goroutine that looks at the rank. It needs the engine's lock.
type watch struct {
	stop, stopped chan struct{}

	events    uint64 // the checker's count at the last look
	unchanged int    // looks since that grew
	reported  bool   // the rank's present state has been
	silent    bool   // every rank is in Finalize
	report    *pml.Request

	blocked blockedRanks // on rank 0
	news    bool
}

func (c *Checker) startWatch() {
	c.watch = watch{stop: make(chan struct{}), stopped: make(chan struct{}), blocked: blockedRanks{}}
	go func() {
		defer close(c.watch.stopped)
		ticker := time.NewTicker(lookInterval)
		defer ticker.Stop()
		for {
			select {
			case <-c.watch.stop:
				return
			case <-c.rank.Engine.Failed():
				return
			case <-ticker.C:
				c.look()
			}
		}
	}()
}

func (c *Checker) look() {
	engine := c.rank.Engine
	engine.Lock()
	defer engine.Unlock()
	if engine.Err() == nil && c.isReportDue() {
		c.report()
	}
	if c.rank.Rank == 0 {
		c.collect()
	}
}

func (c *Checker) isReportDue() bool {
	w := &c.watch
	if w.events != c.events {
		w.events, w.unchanged, w.reported = c.events, 0, false
		return false
	}
	w.unchanged++
	isTry := w.unchanged&(w.unchanged-1) == 0 || w.unchanged%maxPause == 0
	return isTry && !w.reported && !w.silent && (w.report == nil || w.report.Completion.Done())
}

// report sends the rank's state to rank 0, if it is blocked.
func (c *Checker) report() {
	s := c.blockedState()
	if s == nil {
		return
	}
	data, _ := json.Marshal(s) // it holds nothing that can fail
	c.watch.reported = true
	c.watch.report = &pml.Request{Op: pml.SendSync, Envelope: stateEnvelope(0), Buffer: mca.Buffer{Bytes: data}}
	c.rank.Control.Post(c.watch.report)
	c.rank.Engine.PollSoon()
}

// Follows reports that the rank is blocked in waits whose deadlock the checker would find.
func (c *Checker) Follows() bool { return c.blockedState() != nil }

// collect takes in the states that have come, and judges them. It may let go of the lock.
func (c *Checker) collect() {
	w := &c.watch
	c.rank.Engine.Turn()
	for {
		claim := &pml.Request{Op: pml.TryClaim, Envelope: stateEnvelope(pml.AnySource)}
		if !c.run(claim) {
			break
		}
		data, from := make([]byte, claim.Status.Size), stateEnvelope(claim.Status.Peer)
		if !c.run(&pml.Request{Op: pml.RecvClaimed, Envelope: from, Message: claim.Message, Buffer: mca.Buffer{Bytes: data}}) {
			return
		}
		s := new(state)
		if err := json.Unmarshal(data, s); err != nil {
			c.rank.Engine.Fail(fmt.Errorf("%w: the state that rank %d has sent for --check: %w", mca.ErrProtocol, from.Peer, err))
			return
		}
		w.blocked[from.Peer], w.news = s, true
	}
	if w.news {
		w.news = false
		if stuck := w.blocked.deadlocked(); stuck != nil {
			c.rank.Engine.Fail(stuck.report(c.rank.Size))
		}
	}
}

// run reports whether a request of the checker's own has matched a message.
func (c *Checker) run(r *pml.Request) bool {
	if c.rank.Engine.Err() != nil {
		return false
	}
	c.rank.Control.Post(r)
	return c.rank.Engine.Wait(&r.Completion) == nil && r.Status.Matched
}
