package coll

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/gomca/gomca/internal/runtime/inquiry"
	"github.com/gomca/gomca/mca"
)

// A collective that a failure or a revocation has halted tells no other rank, and
// leaves the segment as it is. Each rank learns of the cause by itself.

// Refuse fails every later collective, since a rank has failed. One that has begun goes
// on unless it needs that rank, which may have done its part. It needs the lock.
func (c *Comm) Refuse(cause error) {
	c.lost = cause
	c.lastShort.valid = false
	checksums.reported = ^uint64(0) // the ranks stop at different calls
	if watchdog.histories[c.context] == c.history {
		delete(watchdog.histories, c.context)
	}
	for child := range c.children {
		child.Refuse(cause)
	}
}

// Halt is a Refuse that also ends the collectives that have begun. It needs the lock.
func (c *Comm) Halt(cause error) {
	c.Refuse(cause)
	c.halted = cause
	for child := range c.children {
		child.Halt(cause)
	}
}

// fail takes the error of a message.
func (s *schedule) fail(err error) {
	if engine := s.comm.engine; engine.SurvivesPeers() && errors.Is(err, mca.ErrPeerLost) {
		s.halt(cmp.Or(s.comm.halted, err))
	} else {
		engine.Fail(err) // the other ranks cannot be told that it has failed
	}
}

// haltIfStuck is for a schedule that can take no step, and reports whether it has halted that.
func (s *schedule) haltIfStuck() bool {
	c := s.comm
	if s.halted || c.halted == nil && !s.needsFailedRank() {
		return false
	}
	s.halt(c.lost)
	return true
}

func (s *schedule) needsFailedRank() bool {
	for _, r := range s.inFlight() {
		if r.Completion.Err != nil {
			return true
		}
	}
	return slices.ContainsFunc(s.lacking(), func(peer int32) bool {
		return peer == inquiry.Any || s.comm.engine.PeerErr(int(peer)) != nil
	})
}

// halt ends the collective, once the pml has let go of its buffers.
func (s *schedule) halt(cause error) {
	c := s.comm
	c.Halt(cause)
	s.err, s.aborted, s.halted = cause, true, true
	if c.segment != nil {
		c.segment.posted = false
	}
	for _, r := range s.inFlight() {
		if !r.Completion.Done() {
			c.process.PML().Cancel(r)
		}
	}
}

// failWaiting ends the collectives that wait for their turn behind a halted one.
func (c *Comm) failWaiting() {
	for c.waiting.Len() > 0 {
		next := c.waiting.Pop()
		next.task.End(fmt.Errorf("%v: %w", next.call.Kind, c.halted))
	}
}
