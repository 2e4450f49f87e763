package coll

import (
	"github.com/gomca/gomca/internal/elem"
	"github.com/gomca/gomca/internal/objects/reduce"
	"github.com/gomca/gomca/internal/runtime/observe"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/shm"
)

// A short call needs no schedule if its cached plan is one shared step, its buffers
// are plain, and the other ranks come soon. It takes the same eager stages as a
// schedule would, so a schedule can carry it on from wherever it has stopped.

const (
	// spinTries is how often a rank looks for a descriptor before it polls the engine.
	spinTries = 2048
	// pollEvery short calls share one poll of the engine, which lets messages advance,
	// and keeps the engine's helper from competing for the CPU.
	pollEvery = 16
)

// Barrier is Run for that collective, by the shortest way.
func (c *Comm) Barrier() error { return c.combineAll(Barrier, nil, nil, nil) }

// Allreduce is Run for that collective, by the shortest way. Op is not nil.
func (c *Comm) Allreduce(send, recv []byte, op *reduce.Op) error {
	return c.combineAll(Allreduce, send, recv, op)
}

func (c *Comm) combineAll(kind Kind, send, recv []byte, op *reduce.Op) (err error) {
	if c == nil {
		return errNil
	}
	if observe.On {
		defer c.arrive(kind, len(send)).End()
		if c.process.Checker() != nil {
			return c.runChecked(&Call{Kind: kind, Send: mca.Buffer{Bytes: send}, Recv: mca.Buffer{Bytes: recv}, Op: op}, kind.String())
		}
	}
	c.lock()
	var s short
	key := shortKey{kind, 0, len(send), op}
	known := len(send) == len(recv) && c.isIdle() && (c.lastShort.shortKey == key && c.lastShort.valid || c.learnShort(key))
	if known {
		s.signature, s.terms, s.op = c.lastShort.signature, c.descriptorTerms(c.lastShort.signature.terms), op
		s.amongAll(kind, len(c.all.peers), len(send), send, recv)
		s.long = len(send) > eagerLimit
	}
	switch {
	case known && !s.long && (c.tryShort(&s, c.segment.triesIf(true)) || c.retryShort(&s, true)):
	case known && s.long && (&send[0] == &recv[0] || !elem.SpanOf(send).Overlaps(elem.SpanOf(recv))):
		c.schedule.planAllreduce(&s)
		err = await(c.drive(true))
	default:
		err = await(c.submit(&Call{Kind: kind, Send: mca.Buffer{Bytes: send}, Recv: mca.Buffer{Bytes: recv}, Op: op}, true))
	}
	c.engine.Unlock()
	return err
}

// planAllreduce is plan for long data whose arguments and plan are known.
func (s *schedule) planAllreduce(call *short) {
	s.kind, s.op, s.signature, s.terms, s.size, s.err = Allreduce, call.op, call.signature, call.terms, call.size, nil
	s.comm.record(s.signature)
	s.tag = s.comm.tagOf(s.comm.history.hash(s.signature.terms))
	if splits(s.comm.local, s.size) {
		s.shareInBlocks(true, 0, call.give, call.take)
		return
	}
	x := s.exchange()
	x.eager.amongAll(Allreduce, call.to, s.size, nil, nil)
	x.eager.long = true
	s.reducePieces(x, 0, call.give, call.take)
}

func (c *Comm) isIdle() bool { return !c.active && !c.freed && c.engine.Err() == nil }

// short is a call that may need no schedule.
type short struct {
	eager
	signature signature
}

// describeShort reports whether the communicator is idle, and has a plan of one shared
// step for the call. Root is 0, and op is nil, unless the kind has one.
func (c *Comm) describeShort(s *short, kind Kind, root, size int, send, recv []byte, op *reduce.Op) bool {
	known, key := &c.lastShort, shortKey{kind, root, size, op}
	if !c.isIdle() || (known.shortKey != key || !known.valid) && !c.learnShort(key) {
		return false
	}
	s.signature, s.terms, s.op = known.signature, c.descriptorTerms(known.signature.terms), op
	s.describe(c.segment, kind, root, size, send, recv)
	return true
}

// knownShort is the latest call that was found to be short, which programs tend to repeat.
type knownShort struct {
	shortKey
	signature signature
	valid     bool
}

type shortKey struct {
	kind       Kind
	root, size int
	op         *reduce.Op
}

func (c *Comm) learnShort(key shortKey) bool {
	if c.segment == nil || c.remote != nil || c.broken != nil || c.lost != nil {
		return false
	}
	op, own := key.op, signature{termsOf(key.kind, key.root, key.op, key.size), key.size}
	if key.kind.varies() {
		own.size = 0
	}
	if key.size == 0 {
		op = nil
	}
	p := c.planner.find(c.variantOf(key.kind, op), key.root, own.size)
	if p == nil || !p.wholeShared || op != nil && !op.Whole(key.size) {
		return false
	}
	c.lastShort.shortKey, c.lastShort.signature, c.lastShort.valid = key, own, true
	return true
}

// tryShort reports whether it has run the call to its end. It never lets go of the
// lock, polls, allocates or fails. If it returns false, the next call on the
// communicator must be the same one.
func (c *Comm) tryShort(s *short, tries int) bool {
	b := c.segment
	if !b.posted {
		if s.long || len(s.give) > inlineLimit && !b.isResident() || !b.prepare(&s.eager) {
			return false
		}
		shm.Publish(&b.descriptor(b.me).stamp, b.now)
		b.wake()
		c.record(s.signature) // while the other ranks' descriptors are on their way
		b.owesPoll = b.spins && pageOf(b.now)%pollEvery == 0
	}
	if b.owesPoll || b.collect(&s.eager, tries) != arrived || s.long {
		return false
	}
	b.deliver(&s.eager)
	b.end(&s.eager)
	return true
}

// runShort is tryShort with the polls that go between tries.
func (c *Comm) runShort(s *short, blocking bool) bool {
	return c.tryShort(s, c.segment.triesIf(blocking)) || c.retryShort(s, blocking)
}

func (c *Comm) retryShort(s *short, blocking bool) bool {
	b := c.segment
	for polls := 0; b.posted && (b.owesPoll || blocking && !b.spins); polls++ {
		b.owesPoll = false
		if !c.pollBlocked(polls) {
			return false
		}
		if c.tryShort(s, b.triesIf(blocking)) {
			return true
		}
	}
	return false
}

// triesIf is how often a call looks for a late descriptor.
func (b *segment) triesIf(blocking bool) int {
	if blocking && b.spins {
		return spinTries
	}
	return 0
}

// runIfShort reports whether it has run the call to its end. It leaves any fault in
// the arguments for a schedule to find.
func (c *Comm) runIfShort(call *Call, blocking bool) bool {
	kind, plain := call.Kind, Plain{call.Send.Bytes, call.Recv.Bytes, call.Root, call.Op, call.Kind, call.InPlace}
	if call.Fault != nil || call.Send.Layout != nil || call.Recv.Layout != nil ||
		kind == Alltoall && len(plain.Send)%(c.all.size()*max(call.Sends.Unit, 1)) != 0 {
		return false
	}
	var s short
	if !c.describePlain(&s, &plain) {
		return false
	}
	if !kind.varies() && kind != ReduceScatter {
		return c.runShort(&s, blocking)
	}
	ended := c.describeBlocks(&s, call) && c.runShort(&s, blocking)
	if ended {
		c.segment.deliverParts(&s.eager)
	}
	c.schedule.forgetParts()
	return ended
}

// Plain is a [Call] on contiguous bytes.
type Plain struct {
	Send, Recv []byte
	Root       int
	Op         *reduce.Op
	Kind       Kind
	InPlace    bool
}

// A direct call that is tried again polls retryPolls times, which takes a few microseconds.
const retryPolls, looksPerPoll = 128, 16

// RunDirect is Run for a direct call (see package progress), of a kind without counts.
// It needs the lock. If it returns false, the next call must be the same one.
func (c *Comm) RunDirect(call *Plain) bool {
	var s short
	if c.blocked || call.Op != nil && !call.Op.Direct() || !c.describePlain(&s, call) {
		return false
	}
	b := c.segment
	retried := b.posted
	if c.tryShort(&s, b.triesIf(!retried)) {
		return true
	}
	if !b.posted || s.long {
		return false
	}
	if _, all := c.engine.TurnDirect(); !all {
		return false
	}
	if b.owesPoll {
		b.owesPoll = false
		if c.tryShort(&s, b.triesIf(true)) {
			return true
		}
	}
	// A longer wait polls between its looks, since another rank may be waiting for this one to serve it.
	for polls := 0; retried && b.spins && polls < retryPolls; polls++ {
		_, all := c.engine.RepeatTurnDirect()
		if !all {
			return false
		}
		if c.tryShort(&s, looksPerPoll) {
			return true
		}
	}
	c.engine.StallDirect()
	return false
}

// describePlain is describeShort for a call whose arguments have not been checked.
func (c *Comm) describePlain(s *short, call *Plain) bool {
	kind, me, ranks, root, op := call.Kind, c.all.me, c.all.size(), 0, call.Op
	if kind.rooted() {
		root = call.Root
	}
	if !kind.reduces() {
		op = nil
	}
	send, recv := call.Send, call.Recv
	switch {
	case c.segment == nil || kind.direct() || uint(root) >= uint(ranks), kind.reduces() && op == nil:
		return false
	case !call.InPlace:
	case kind == Allreduce || kind == Scan || kind == Reduce && root == me:
		send = recv
	default:
		return false
	}
	size, fits := len(send), true
	switch kind {
	case Barrier, Scatterv:
		size = 0
	case Bcast, Scatter:
		size = len(recv)
	case Alltoall:
		size /= ranks
	}
	switch {
	case kind == Barrier:
		send, recv = nil, nil
	case kind == Bcast || kind.varies() || kind == ReduceScatter || kind.rooted() && root != me || kind == Exscan && me == 0:
	case kind == Gather || kind == Allgather:
		fits = len(recv) == ranks*size
	case kind == Scatter:
		fits = len(send) == ranks*size
	case kind == Alltoall:
		fits = len(send) == len(recv) && len(send) == ranks*size
	case kind == ReduceScatterBlock:
		fits = len(send) == ranks*len(recv) && op.Whole(len(recv))
	default:
		fits = len(recv) == size
	}
	return fits && c.describeShort(s, kind, root, size, send, recv, op)
}

// describeBlocks completes describeShort for a call with counts, if they are sound.
func (c *Comm) describeBlocks(s *short, call *Call) bool {
	me, ranks, send, recv := c.all.me, c.all.size(), call.Send.Bytes, call.Recv.Bytes
	switch {
	case call.Kind == ReduceScatter:
		var shares blocks
		if c.schedule.counted(&shares, &call.Recvs, send, ranks) != nil {
			return false
		}
		s.inShares(&shares, me)
		return len(shares.span(me, me+1)) == len(recv) && s.op.Whole(len(recv))
	case call.Kind == Scatterv:
		s.length = len(recv)
		if call.Root != me {
			return len(recv) <= eagerLimit
		}
		parts, err := c.schedule.listed("send", &call.Sends, send, ranks)
		if err != nil || parts[me].size() != len(recv) {
			return false
		}
		s.tabulate(c.segment, parts)
	case s.to > 0:
		parts, err := c.schedule.listed("recv", &call.Recvs, recv, ranks)
		if err != nil || parts[me].size() != len(send) {
			return false
		}
		s.intoParts(parts)
		c.segment.measureParts(&s.eager)
	}
	return true
}
