package tagpml

import (
	"github.com/gomca/gomca/mca/device"
	"github.com/gomca/gomca/mca/pml"
)

// directModule is the module of a device that a C program can reach without cgo.
//
// A library takes no operation back. One that a direct call has begun, and could not
// finish, therefore passes to module.standIn, until the general form posts it again.
type directModule struct{ *module }

var _ pml.Resumer = directModule{}

// maxDirectSend is about where libraries stop ending a send without the receiver.
const maxDirectSend = 16 << 10

func (directModule) Resumes() {}

func (m directModule) TrySendDirect(to pml.Envelope, data []byte) bool {
	if !m.engine.InDirectCall() || len(data) > maxDirectSend || !m.sendsEagerly(to, len(data)) {
		return false
	}
	done, o := m.queue.SendDirect(to.Peer, m.bitsOf(to), data)
	if done || o != nil {
		m.charge(to.Peer, len(data))
	}
	if o == nil {
		return done
	}
	o.User.awaited = 1
	m.leave(o, pml.Send, to, data)
	m.stepDirect(device.PollOnce)
	if m.standIn.Completion.Done() {
		m.begun = nil
	}
	return m.begun == nil
}

func (m directModule) PostDirect(r *pml.Request) bool {
	if !m.engine.InDirectCall() || r.Op != pml.Recv || uint64(r.Envelope.Context) >= m.contexts {
		return false
	}
	if m.begun != nil { // as when a long wait tries again
		return m.standInPieces == nil && m.resume(r)
	}
	o := m.queue.RecvDirect(r.Envelope.Peer, m.bitsOf(r.Envelope), r.Buffer.Bytes)
	if o == nil {
		return false
	}
	m.aim(o, r)
	o.Submit()
	return true
}

func (m directModule) WithdrawDirect(r *pml.Request) {
	m.leave(m.queue.Get(r.Message), pml.Recv, r.Envelope, r.Buffer.Bytes)
}

func (m directModule) PollDirect() (work int, all bool) {
	if !m.engine.InDirectCall() || len(m.probes) > 0 {
		return 0, false
	}
	return m.stepDirect(device.SpinBriefly)
}

func (m *module) stepDirect(effort device.Effort) (work int, all bool) {
	work, all = m.queue.StepDirect(effort)
	for o := m.queue.Ended(); o != nil; o = m.queue.Ended() {
		if !m.endDirect(o) {
			return work, false
		}
	}
	return work, all
}

// endDirect completes a send or a receive that needs no control message.
func (m *module) endDirect(o *op) bool {
	r := o.User.request
	if r == nil || r.Completion.Then != nil || o.Outcome != device.Done || m.wantsAck(o) {
		return false
	}
	if o.Kind == device.Recv {
		if isLong(o) || o.Size > o.Length || uint(o.Peer) >= uint(len(m.peers)) {
			return false
		}
		p, status := &m.peers[o.Peer], statusOf(o)
		owed := p.owed + costOf(o.Size)
		if owed >= m.creditBatch || !o.EndDirect() {
			return false
		}
		p.owed, p.talked, r.Status = owed, true, status
	} else if o.Kind != device.Send || !o.EndDirect() {
		return false
	}
	r.Completion.CompleteDirect()
	return true
}

// leave gives an operation to the stand-in.
func (m *module) leave(o *op, kind pml.Op, e pml.Envelope, data []byte) {
	m.standIn, m.standInPieces = pml.Request{Op: kind, Envelope: e}, nil
	m.standIn.Buffer.Bytes = data
	m.begun, o.User.request = o, &m.standIn
}

// resume takes r for the operation that a direct call has left, if it is the same. If that
// has ended it completes r, and leaves any listener for the caller to tell.
func (m *module) resume(r *pml.Request) bool {
	left := &m.standIn
	ours, theirs := left.Buffer.Bytes, r.Buffer.Bytes
	sameKind := r.Op == left.Op || r.Op == pml.SendReady && left.Op == pml.Send
	sameBytes := r.Buffer.Layout == nil && len(ours) == len(theirs) && (len(ours) == 0 || &ours[0] == &theirs[0])
	if !sameKind || !sameBytes || r.Envelope != left.Envelope {
		return false
	}
	r.Status = left.Status
	switch {
	case left.Completion.Done():
		r.Completion.CompleteDirect()
	case m.standInPieces != nil:
		m.standInPieces.request = r
	default:
		m.begun.User.request, r.Message = r, uint64(m.begun.ID)
	}
	m.begun = nil
	return true
}
