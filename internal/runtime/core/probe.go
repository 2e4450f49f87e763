package core

import (
	"context"
	"fmt"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/pml"
)

// Message is one that a probe has found. A nil one is safe to use, and gives errors.
type Message struct {
	status   Status // whose Count is in bytes
	comm     *Comm
	envelope pml.Envelope
	id       uint64
	claimed  bool // and not yet received
}

// Probe runs a pml.Probe, TryProbe, Claim or TryClaim, and describes in m the
// message that it finds. The two that wait give up when ctx ends.
func (c *Comm) Probe(ctx context.Context, kind pml.Op, source, tag int, m *Message) (found bool, err error) {
	if c == nil {
		return false, errNilComm
	}
	c.engine.Lock()
	defer c.engine.Unlock()
	tries := kind == pml.TryProbe || kind == pml.TryClaim
	if tries {
		c.engine.Turn()
	}
	op := c.begin(kind, mca.Buffer{}, 1, source, tag)
	if err := op.waitOrCancel(ctx); err != nil {
		return false, err
	}
	op.outranWithdrawal()
	got := op.Status
	*m = Message{status: op.unmatched(), comm: c, envelope: op.Envelope, id: op.Message}
	if got.Matched {
		m.status = Status{Source: c.rankOf(got.Peer), Tag: int(got.Tag), Count: got.Size}
		m.envelope.Peer, m.envelope.Tag = got.Peer, got.Tag
	}
	found, err = got.Matched || m.status.Source == ProcNull, op.Completion.Err
	m.claimed = found && (kind == pml.Claim || kind == pml.TryClaim)
	op.release()
	switch {
	case got.Cancelled && err == nil:
		err = context.Cause(ctx)
	case tries && !found && err == nil && source == AnySource && c.unacknowledged != nil:
		err = c.unacknowledged
	case tries && !found:
		c.process.noteVainProbe(m.envelope)
		c.engine.Poll() // for its courtesy to other processes
	}
	return found, err
}

func (p *Process) noteVainProbe(pattern pml.Envelope) {
	p.vainProbes++
	p.lastVainProbe = pattern
}

// waitOrCancel waits for the operation, and cancels it if ctx ends.
func (op *operation) waitOrCancel(ctx context.Context) error {
	if op.Completion.Done() {
		return nil
	}
	if ctx.Done() != nil {
		_ = watchFor(ctx, op.process, []Request{op.handle()}, 1)
		if !op.interrupted() {
			op.cancel()
		}
	}
	return op.wait()
}

// RecvContext is a receive that is withdrawn if ctx ends before a message matches.
func (c *Comm) RecvContext(ctx context.Context, buf mca.Buffer, unit, source, tag int) (Status, error) {
	if c == nil {
		return Status{}, errNilComm
	}
	c.engine.Lock()
	defer c.engine.Unlock()
	op := c.begin(pml.Recv, buf, unit, source, tag)
	if err := op.waitOrCancel(ctx); err != nil {
		return emptyStatus, err
	}
	status, err := op.await()
	if status.Cancelled {
		err = context.Cause(ctx)
	}
	return status, err
}

// Status counts the message in units of that many bytes.
func (m *Message) Status(unit int) (status Status, err error) {
	status = m.status
	status.Count /= unit
	if status.Count*unit != m.status.Count {
		err = partialElement(status, m.status.Count, unit)
	}
	return status, err
}

var errNoMessage = fmt.Errorf("%w: the message is nil, or has been received", ErrRequest)

// Begin begins to receive a message that was claimed.
func (m *Message) Begin(buf mca.Buffer, unit int) Request {
	if m == nil || m.comm == nil {
		return Failed(errNoMessage)
	}
	c := m.comm
	c.engine.Lock()
	defer c.engine.Unlock()
	if !m.claimed {
		return Failed(errNoMessage)
	}
	m.claimed = false
	op := c.newOperation()
	op.Op, op.Envelope, op.Message, op.Buffer, op.unit, op.Completion.Err = pml.RecvClaimed, m.envelope, m.id, buf, unit, c.process.Err()
	c.post(op)
	return op.handle()
}

// DiscardMessages drops the messages of a context that have arrived and have not
// been received.
func (p *Process) DiscardMessages(context uint32) error {
	p.Engine.Lock()
	defer p.Engine.Unlock()
	p.Engine.Turn()
	return p.Discard(pml.Envelope{Context: context, Peer: AnySource, Tag: AnyTag}, func(int32) {})
}

// takeMessage receives the oldest message of a context, if one has arrived.
func (p *Process) takeMessage(claim *pml.Request, context uint32, into []byte) (pml.Status, error) {
	*claim = pml.Request{Op: pml.TryClaim, Envelope: pml.Envelope{Context: context, Peer: AnySource, Tag: AnyTag}}
	if err := p.runOwn(claim); err != nil || !claim.Status.Matched {
		return pml.Status{}, err
	}
	from := pml.Envelope{Context: context, Peer: claim.Status.Peer, Tag: claim.Status.Tag}
	err := p.runOwn(&pml.Request{Op: pml.RecvClaimed, Envelope: from, Message: claim.Message, Buffer: mca.Buffer{Bytes: into}})
	switch {
	case err == nil:
		return claim.Status, nil
	case p.Engine.PeerErr(int(from.Peer)) != nil:
		return p.takeMessage(claim, context, into) // this one has gone with its sender
	}
	return pml.Status{}, err
}

// runOwn posts a request of the library's own, and waits for it. It is no
// operation, so that neither a hang report nor the statistics show it.
func (p *Process) runOwn(r *pml.Request) error {
	if p.isFinalized() {
		return ErrFinalized
	}
	if err := p.Err(); err != nil {
		return err
	}
	p.Stack.PML.Post(r)
	if err := p.Engine.Wait(&r.Completion); err != nil {
		return failure(err)
	}
	return r.Completion.Err
}
