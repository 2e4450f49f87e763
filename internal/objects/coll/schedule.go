package coll

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gomca/gomca/internal/elem"
	"github.com/gomca/gomca/internal/objects/reduce"
	"github.com/gomca/gomca/mca/pml"
)

// schedule is one rank's steps in one collective.
//
// After an error it still sends and receives every message, but empty, so that
// no rank is left waiting and those that needed the data fail in turn.
type schedule struct {
	comm        *Comm
	kind        Kind
	tag         int32
	op          *reduce.Op
	mode        reduce.Mode // the caller's, once the schedule has outlived the call
	signature   signature
	terms       uint64 // for descriptors in a segment
	ifCancelled error  // what it means if a receive is cancelled
	aborted     bool   // the other ranks do not follow the same steps
	halted      bool   // it is aborted because a rank has failed, or the communicator is revoked
	// size chooses among algorithms. It is the same on every rank: the length of a
	// block if there is one for each rank, and else of the whole.
	size int
	err  error

	steps     []step
	next      int
	exchanges []exchange
	requests  []*pml.Request // those from settled to posted are in flight
	settled   int
	posted    int
	workspace
}

type action uint8

const (
	sendTo action = iota
	receiveFrom
	awaitMessages
	copyBuffer
	combineBuffers
	runExchange
	makeSegment
	mapSegment
	judgeSignatures
)

type step struct {
	action action
	target int32  // a rank of the job, or an exchange
	buffer buffer // what is sent, or where the outcome goes
	source buffer
	second []byte
}

func (s *schedule) add(a action, target int32) *step {
	s.steps = slices.Grow(s.steps, 1)[:len(s.steps)+1] // close has zeroed it
	st := &s.steps[len(s.steps)-1]
	st.action, st.target = a, target
	return st
}

// due reports that no step is waiting, so that the next can be taken as it is
// planned.
func (s *schedule) due() bool { return len(s.steps) == 0 }

// send and receive begin a message, which wait completes.
func (s *schedule) send(peer int32, from buffer) {
	if s.due() {
		s.postSend(peer, from)
	} else {
		s.add(sendTo, peer).buffer = from
	}
}

func (s *schedule) receive(peer int32, into buffer) {
	if s.due() {
		s.post(pml.Recv, peer, into)
	} else {
		s.add(receiveFrom, peer).buffer = into
	}
}

func (s *schedule) wait() {
	if !s.due() || !s.settle() {
		s.add(awaitMessages, 0)
	}
}

// swap sends to one rank and receives from another, and waits for both.
func (s *schedule) swap(to int32, out []byte, from int32, in []byte) {
	s.send(to, plain(out))
	s.receive(from, plain(in))
	s.wait()
}

// copy does nothing if the buffers are the same.
func (s *schedule) copy(dst, src buffer) {
	switch {
	case src.size() == 0 || same(dst, src):
	case dst.layout != nil && src.layout != nil:
		s.copy(dst, plain(s.packed(src)))
	case s.due():
		s.transfer(dst, src)
	default:
		st := s.add(copyBuffer, 0)
		st.buffer, st.source = dst, src
	}
}

// packed returns scratch memory that will hold a copy of b.
func (s *schedule) packed(b buffer) []byte {
	space := s.scratch(b.size())
	s.copy(plain(space), b)
	return space
}

// combine sets dst to lower op higher.
func (s *schedule) combine(dst, lower, higher []byte) {
	st := s.add(combineBuffers, 0)
	st.buffer.bytes, st.source.bytes, st.second = dst, lower, higher
}

// advanceForCaller is advance on a thread that need not be the caller's.
func (s *schedule) advanceForCaller() int {
	if !s.kind.reduces() {
		return s.advance()
	}
	previous := s.mode.Enter()
	defer s.mode.Leave(previous)
	return s.advance()
}

// advance takes the steps that are ready, and returns 0 if there were none.
func (s *schedule) advance() (work int) {
	if s.aborted {
		return s.drain()
	}
	for ; s.next < len(s.steps); s.next++ {
		switch st := &s.steps[s.next]; st.action {
		case sendTo:
			s.postSend(st.target, st.buffer)
		case receiveFrom:
			s.post(pml.Recv, st.target, st.buffer)
		case awaitMessages:
			if !s.settle() {
				return work
			}
		case runExchange:
			pieces, done := s.exchanges[st.target].advance(&s.err)
			work += pieces
			if !done {
				return work
			}
		case makeSegment:
			s.comm.offerSegment(st.source.bytes, st.buffer.bytes)
		case mapSegment:
			s.comm.takeSegment(st.source.bytes)
		case judgeSignatures:
			s.comm.judgeSignatures(elem.Slice[extremes](st.source.bytes)[0])
		case copyBuffer:
			s.transfer(st.buffer, st.source)
		case combineBuffers:
			if s.err == nil {
				s.op.Apply(st.buffer.bytes, st.source.bytes, st.second)
			}
		}
		work++
	}
	return work
}

// transfer copies between buffers of one size, of which at most one has a layout.
func (s *schedule) transfer(dst, src buffer) {
	switch {
	case s.err != nil:
	case src.layout == nil:
		dst.write(src.bytes, 0)
	default:
		src.read(dst.bytes, 0)
	}
}

func (s *schedule) postSend(peer int32, b buffer) {
	to := pml.Envelope{Context: s.comm.context, Peer: peer, Tag: s.tag}
	if s.err != nil || b.layout != nil || !s.comm.process.PML().TrySend(to, b.bytes) {
		s.post(pml.Send, peer, b)
	}
}

func (s *schedule) post(op pml.Op, peer int32, b buffer) {
	if s.posted == len(s.requests) {
		s.requests = append(s.requests, new(pml.Request))
	}
	r := s.requests[s.posted]
	s.posted++
	r.Op, r.Envelope = op, pml.Envelope{Context: s.comm.context, Peer: peer, Tag: s.tag}
	if s.err == nil {
		r.Buffer.Bytes = b.bytes
		if b.layout != nil {
			r.Buffer.Layout = *b.layout
		}
	}
	s.comm.process.PML().Post(r)
}

// settle reports whether every message in flight has ended.
func (s *schedule) settle() bool {
	for ; s.settled < s.posted; s.settled++ {
		r := s.requests[s.settled]
		if !r.Completion.Done() {
			return false
		}
		if r.Completion.Err != nil && !s.halted {
			s.fail(r.Completion.Err)
			return false
		}
		if r.Status.Cancelled && !s.aborted {
			s.abort(s.ifCancelled)
			return false
		}
		if s.err == nil && r.Op == pml.Recv && r.Status.Size != r.Buffer.Size() {
			s.err = lengthError(rankName(s.comm.rankOf(r.Envelope.Peer)), r.Status.Size, r.Buffer.Size())
		}
		*r = pml.Request{}
	}
	s.settled, s.posted = 0, 0
	return true
}

func (c *Comm) rankOf(peer int32) int {
	return max(slices.Index(c.all.peers, peer), slices.Index(c.remote, peer))
}

func (s *schedule) ended() bool { return s.next == len(s.steps) }

// close lets go of the caller's memory, and returns the collective's outcome.
func (s *schedule) close() error {
	clear(s.steps)
	clear(s.exchanges)
	s.steps, s.exchanges, s.next = s.steps[:0], s.exchanges[:0], 0
	s.reset()
	if s.err == nil {
		return nil
	}
	if !s.halted {
		s.comm.recordFailure(s.kind, s.err)
	}
	s.aborted, s.halted = false, false
	return fmt.Errorf("%v: %w", s.kind, s.err)
}

// abort gives up a collective that can never end, because the ranks disagree. It
// ends once the pml has let go of its buffers.
func (s *schedule) abort(cause error) {
	s.err, s.aborted = cmp.Or(s.err, cause), true
	for _, r := range s.inFlight() {
		if r.Op == pml.Recv && !r.Completion.Done() {
			s.comm.process.PML().Cancel(r)
		}
	}
}

func (s *schedule) inFlight() []*pml.Request { return s.requests[s.settled:s.posted] }

// drain is advance after abort. It lets go of the ranks that wait for this one, as
// far as that needs no wait. The rest find out when they ask.
func (s *schedule) drain() (work int) {
	if !s.settle() {
		return 0
	}
	if s.halted {
		s.next = len(s.steps) // an empty message would let a barrier succeed
	}
	for ; s.next < len(s.steps); s.next++ {
		switch st := &s.steps[s.next]; st.action {
		case sendTo:
			s.comm.process.PML().TrySend(pml.Envelope{Context: s.comm.context, Peer: st.target, Tag: s.tag}, nil)
		case runExchange:
			s.exchanges[st.target].advance(&s.err)
		}
	}
	return 1
}
