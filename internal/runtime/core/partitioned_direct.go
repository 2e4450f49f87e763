package core

import (
	"github.com/gomca/gomca/mca/pml"
	"github.com/gomca/gomca/mca/progress"
)

// The commonest short transfer, which moves whole in one eager message, has forms for a direct
// call. They need the engine's lock, and leave every error for the general form to find.

// maxWatched bounds the receives that each poll looks at. A direct call tells no listener, so
// those that it has started have none.
const maxWatched = 32

// direct reports whether the transfer is plain enough for these forms.
func (p *Partitioned) direct() bool {
	return p.comm.postsDirect() && !p.freed && p.channel.Tag != 0 &&
		p.buffer.Layout == nil && p.size == len(p.buffer.Bytes) && p.size > 0 && p.size <= worthSending
}

// StartDirect is Start, or does nothing.
func (p *Partitioned) StartDirect() (r Request, ok bool) {
	c := p.comm
	op := c.process.spare
	if op == nil || p.active() || !p.direct() || !p.sends && !p.receiveDirect() {
		return r, false
	}
	c.process.spare = op.next
	op.comm = c
	c.operations++
	p.begin(op)
	if !p.sends {
		op.half = &p.run
	}
	return p.last, true
}

func (p *Partitioned) receiveDirect() bool {
	s, run := &p.comm.process.partitions, &p.run
	if s.watching == maxWatched {
		return false
	}
	run.Completion = progress.Completion{}
	run.Status = pml.Status{}
	run.Op = pml.Recv
	run.Envelope = p.channel
	run.Buffer.Bytes = p.buffer.Bytes
	if !p.comm.directPML.PostDirect(&run.Request) {
		return false
	}
	p.posted = true
	s.watched[s.watching] = p
	s.watching++
	return true
}

// ReadyDirect is Ready for one partition, or does nothing.
func (p *Partitioned) ReadyDirect(part int) bool {
	c := p.comm
	if !p.sends || p.whole == nil || uint(part) >= uint(p.parts) || p.states[part] != unready || p.left != p.parts || !p.direct() {
		return false
	}
	if p.waiting+1 < p.parts {
		if !p.due && !c.engine.PollSoonDirect() {
			return false
		}
		c.process.partitions.add(p)
		p.markValid(part, part)
		return true
	}
	if p.whole.Completion.Then != nil || !c.directPML.TrySendDirect(p.channel, p.buffer.Bytes) {
		return false
	}
	p.markValid(part, part)
	p.detach(nil).Completion.CompleteDirect()
	return true
}

// PollDirect ends the receives that have had their whole message.
func (s *partitionSource) PollDirect() (work int, all bool) {
	for p := s.takeWatched(); p != nil; p = s.takeWatched() {
		if p.whole == nil || p.run.Status.Size != p.size || p.run.Completion.Err != nil || p.whole.Completion.Then != nil || p.freed {
			s.add(p)
			return work, false
		}
		p.posted = false
		p.detach(nil).Completion.CompleteDirect()
		work++
	}
	for s.due != nil && s.due.whole == nil {
		s.takeDue()
	}
	return work, s.due == nil && len(s.pairs) == 0
}

// firstWatched returns the place of a receive whose run has ended, or -1.
func (s *partitionSource) firstWatched() int {
	for i, p := range s.watched[:s.watching] {
		if p.run.Completion.Done() {
			return i
		}
	}
	return -1
}

// takeWatched stops watching a receive whose run has ended, and returns it, or else nil.
func (s *partitionSource) takeWatched() *Partitioned {
	i := s.firstWatched()
	if i < 0 {
		return nil
	}
	p := s.watched[i]
	s.watching--
	s.watched[i] = s.watched[s.watching]
	s.watched[s.watching] = nil
	return p
}
