package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/gomca/gomca/mca/pml"
)

// The classes of error of a job that outlives its ranks, beside mca.ErrPeerLost.
var (
	ErrRevoked = errors.New("the communicator has been revoked")
	ErrPending = errors.New("the receive from any source is still pending")
)

// Halt ends every operation with cause, now and later. One that has matched first
// runs to its end. It needs the lock.
func (c *Comm) Halt(cause error) {
	if c.halted != nil {
		return
	}
	c.halted, c.irregular = cause, true
	c.process.partitions.halted(c)
	for _, r := range c.unfinished() {
		if ended(r) {
			continue
		}
		if op := cmp.Or(r.op.half, r.op); op.Op != pml.RecvClaimed && !op.Completion.Done() {
			op.Completion.Err = cause
			op.cancel()
		}
	}
	for _, s := range slices.Collect(maps.Keys(c.buffered)) {
		c.pml.Cancel(&s.request)
	}
}

// Peers gives the peer of each rank. It is not to be changed.
func (c *Comm) Peers() []int32 { return c.peers }

func (c *Comm) unfinished() (requests []Request) {
	for op := range c.process.operations {
		if op.comm == c && !op.Completion.Done() {
			requests = append(requests, op.handle())
		}
	}
	return requests
}

// SetUnacknowledged gives the failure of a rank that the program has not yet taken
// note of, or nil. While there is one, no call waits for a message from any source,
// since that rank might have been its sender. It needs the lock.
func (c *Comm) SetUnacknowledged(failure error) {
	c.unacknowledged = failure
	c.irregular = c.freed || c.halted != nil || failure != nil
	if failure == nil {
		return
	}
	for _, r := range c.unfinished() {
		if w, watched := r.op.Completion.Then.(*watch); watched && r.op.interrupted() {
			c.engine.Complete(&w.Completion)
		}
	}
}

// fromAnySource reports whether the operation has yet to find a message, from any source.
func (op *operation) fromAnySource() bool {
	op = op.receiving()
	return op != nil && op.Envelope.Peer == AnySource && !op.Completion.Done() && !op.Status.Matched
}

// interrupted reports whether a wait for the operation must give up.
func (op *operation) interrupted() bool {
	return op.comm != nil && op.comm.unacknowledged != nil && op.fromAnySource()
}

// interruption is the error of such a wait, which leaves the request as it was.
func (op *operation) interruption() error {
	return fmt.Errorf("%w, since a failure has not been acknowledged: %w", ErrPending, op.comm.unacknowledged)
}

// Pending reports, after a wait that has failed, whether it was only interrupted.
func (r Request) Pending() bool { return r.live() && r.op.process.Survives() }

// waitForAnySource is the part of a wait that a failure can interrupt. A blocking
// call has no request to leave pending, so its operation fails.
func (op *operation) waitForAnySource() error {
	for op.fromAnySource() && !op.interrupted() && op.process.Engine.Err() == nil {
		_ = watchFor(context.Background(), op.process, []Request{op.handle()}, 1) // only a context fails it
	}
	switch {
	case !op.interrupted():
	case op.named:
		op.named = false
		return op.interruption()
	default:
		op.Completion.Err = op.comm.unacknowledged
		op.cancel()
	}
	return nil
}

// Notify sends a peer a few bytes that no receive has to match, and keeps them.
// It needs the lock, and a pml for which [Process.OnNotice] has succeeded.
func (p *Process) Notify(peer int32, body []byte) {
	if p.Engine.Err() == nil && p.Engine.PeerErr(int(peer)) == nil {
		p.Stack.PML.(pml.Notifier).Notify(peer, body)
	}
}

// OnNotice names the one function that takes what peers send by Notify, from inside a
// poll. It reports whether the pml carries notices, and needs the lock.
func (p *Process) OnNotice(take func(from int32, body []byte)) bool {
	notifier, ok := p.Stack.PML.(pml.Notifier)
	if ok {
		notifier.OnNotice(take)
	}
	return ok
}

// Discard drops the messages that have arrived, match the envelope, and have not been
// received. It first tells warn of each one's sender. It needs the lock, and lets go of it.
func (p *Process) Discard(from pml.Envelope, warn func(sender int32)) error {
	for {
		claim := &pml.Request{Op: pml.TryClaim, Envelope: from}
		if err := p.runOwn(claim); err != nil || !claim.Status.Matched {
			return err
		}
		sender := claim.Status.Peer
		warn(sender)
		message := pml.Envelope{Context: from.Context, Peer: sender, Tag: claim.Status.Tag}
		err := p.runOwn(&pml.Request{Op: pml.RecvClaimed, Envelope: message, Message: claim.Message})
		if err != nil && p.Engine.PeerErr(int(sender)) == nil {
			return err
		}
	}
}
