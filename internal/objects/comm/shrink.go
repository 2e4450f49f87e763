package comm

import (
	"fmt"
	"slices"

	"github.com/gomca/gomca/internal/elem"
	"github.com/gomca/gomca/internal/runtime/consensus"
	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/internal/runtime/observe"
	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/mca/pml"
	"github.com/gomca/gomca/mca/progress"
)

// agreements are a communicator's calls of Shrink and Agree, which outlive any of
// its ranks. They run one after another, in the order of their calls.
type agreements struct {
	member consensus.Member
	last   chan struct{} // closed when the latest has ended
}

// Send serves the record's consensus.
func (r *record) Send(to int, m consensus.Message) {
	n := notice{ticket: r.ticket, kind: noticeReport, round: m.Round}
	if m.Decided {
		n.kind = noticeDecision
	}
	r.notify(r.comm.whole.peers[to], n, m.Value)
}

// Dead serves the record's consensus.
func (r *record) Dead(member int) bool { return r.process.Dead(r.comm.whole.peers[member]) }

// A rank's value in a round is its ballot, and then one of these for each rank. The
// decision has the merged ballot, and every bit that some rank has set.
const (
	markFailed = 1 << iota
	markUnacknowledged
)

// resilientBallot is the length of every ballot, so that ranks which differ in their calls are told so.
const resilientBallot = entries + 2*flagBits

// maxResilient is the most ranks whose marks fit in a notice, beside a ballot.
const maxResilient = btl.MaxBody - 1024

// round replaces b by the merged ballots of the ranks that live, and returns the marks.
func (r *record) round(b ballot) (marks []byte, err error) {
	engine := r.process.Engine
	engine.Lock()
	defer engine.Unlock()
	// A rank that this one has seen fail must be left out, and only the dead can be.
	settled := func() bool {
		return !slices.ContainsFunc(r.failed, func(peer int32) bool { return !r.process.Dead(peer) })
	}
	if engine.WaitUntil(progress.When(settled)) != nil {
		return nil, r.process.Err()
	}
	var decided progress.Completion
	padded := make(ballot, resilientBallot)
	copy(padded, b)
	r.member.Propose(consensus.Proposal{
		Value:  slices.Concat(elem.Bytes(padded), r.marks()),
		Decide: mergeValues,
		Deliver: func(decision []byte) {
			marks = decision[copy(elem.Bytes(padded), decision):]
			copy(b, padded)
			engine.Complete(&decided)
		},
	})
	if engine.Wait(&decided) != nil {
		return nil, r.process.Err()
	}
	for member, mark := range marks {
		if mark&markFailed != 0 {
			r.process.NoteDeath(r.comm.whole.peers[member])
		}
	}
	engine.Turn() // so that Failed has them
	return marks, nil
}

func (r *record) marks() []byte {
	whole := r.comm.whole
	marks := slices.Repeat([]byte{markUnacknowledged}, whole.Size())
	for _, peer := range r.failed[:r.acknowledged] {
		marks[whole.rankOf(peer)] = 0
	}
	return marks
}

// mergeValues makes the decision. The ballot's entries are the largest, and its tally the sum.
func mergeValues(values [][]byte) []byte {
	var merged ballot
	marks := make([]byte, len(values))
	for member, value := range values {
		if value == nil {
			marks[member] |= markFailed
			continue
		}
		theirs := make(ballot, resilientBallot)
		for i, mark := range value[copy(elem.Bytes(theirs), value):] {
			marks[i] |= mark
		}
		if merged == nil {
			merged = theirs
		} else {
			merged.merge(theirs)
		}
	}
	return slices.Concat(elem.Bytes(merged), marks)
}

// resilientCall is a call of Shrink or Agree that has been given its turn.
type resilientCall struct {
	*agreement
	after, done chan struct{}
	marks       []byte // of the last round
}

func (c *Comm) callResilient(name string, tally int) (*resilientCall, error) {
	if err := c.Check(); err != nil {
		return nil, err
	}
	r, call := c.record, &resilientCall{done: make(chan struct{})}
	switch {
	case !r.notifies: // so no rank can be outlived, and an ordinary agreement serves
		call.agreement = c.agree(name)
	case c.whole.Size() > maxResilient:
		return nil, fmt.Errorf("%w: %s takes at most %d ranks", core.ErrComm, name, maxResilient)
	default:
		call.agreement = c.agreeAmong(c.whole, creationLane, 0)
		call.resilient = true
		call.counter = func(b ballot) (err error) {
			call.marks, err = r.round(b)
			return err
		}
	}
	call.terms, call.tally = tally, make([]int, tally)
	c.process.Engine.Lock()
	defer c.process.Engine.Unlock()
	call.after, r.last = r.last, call.done
	return call, nil
}

// awaitTurn returns the function that ends the turn.
func (call *resilientCall) awaitTurn() (end func()) {
	if call.after != nil {
		<-call.after
	}
	return func() { close(call.done) }
}

func (call *resilientCall) hasFailed(peer int32) bool {
	return call.marks != nil && call.marks[call.among.rankOf(peer)]&markFailed != 0
}

// Shrink returns a communicator of the ranks that have not failed, in their order.
// All of them get the same one, whoever fails meanwhile. It works on a revoked communicator.
func (c *Comm) Shrink() (*Comm, error) {
	defer observe.Begin().End()
	call, err := c.callResilient("Shrink", 0)
	if err != nil {
		return nil, err
	}
	return call.shrink()
}

// Ishrink begins a Shrink. If that succeeds, another goroutine calls deliver before the request completes.
func (c *Comm) Ishrink(deliver func(*Comm)) core.Request {
	defer observe.Begin().End()
	call, err := c.callResilient("Shrink", 0)
	if err != nil {
		return core.Failed(err)
	}
	return c.process.Go(func() error {
		shrunk, err := call.shrink()
		if err == nil {
			deliver(shrunk)
		}
		return err
	})
}

func (call *resilientCall) shrink() (*Comm, error) {
	defer call.awaitTurn()()
	c := call.parent
	shrunk, err := call.create(func() (shape, error) {
		s := shape{group: c.group.without(call.hasFailed)}
		if c.remote == nil {
			return s, nil
		}
		s.remote = c.remote.without(call.hasFailed)
		if s.remote.Size() == 0 {
			return s, fmt.Errorf("no rank of the other group is left: %w", c.lockedCauseOf(c.remote.peers[0]))
		}
		return s, nil
	})
	if err != nil {
		return nil, err
	}
	// A rank may have had a decision that died with it, and have begun to use the context.
	c.process.Engine.Lock()
	defer c.process.Engine.Unlock()
	for _, peer := range c.whole.peers {
		if call.hasFailed(peer) {
			from := pml.Envelope{Context: shrunk.context(messageLane), Peer: peer, Tag: pml.AnyTag}
			_ = c.process.Discard(from, func(int32) {}) // the peer's failure is what ends it
		}
	}
	return shrunk, nil
}

func (c *Comm) lockedCauseOf(peer int32) error {
	c.process.Engine.Lock()
	defer c.process.Engine.Unlock()
	return c.record.causeOf(peer)
}

// flagBits is the width of Agree's flag. Its tally counts, for each group and each
// bit, the ranks that have that bit clear.
const flagBits = 32

// Agree returns the bitwise AND of the flags of the ranks that have not failed: those of the
// other group, in an intercommunicator. If a rank has failed that not all have acknowledged,
// it also returns an error. Both are the same on every rank. It works on a revoked communicator.
func (c *Comm) Agree(flag int32) (int32, error) {
	defer observe.Begin().End()
	call, err := c.callResilient("Agree", 2*flagBits)
	if err != nil {
		return flag, err
	}
	return call.agreeOn(flag)
}

// Iagree begins an Agree, whose flag another goroutine gives to deliver before the request completes.
func (c *Comm) Iagree(flag int32, deliver func(int32)) core.Request {
	defer observe.Begin().End()
	call, err := c.callResilient("Agree", 2*flagBits)
	if err != nil {
		return core.Failed(err)
	}
	return c.process.Go(func() error {
		agreed, err := call.agreeOn(flag)
		deliver(agreed)
		return err
	})
}

func (call *resilientCall) agreeOn(flag int32) (int32, error) {
	defer call.awaitTurn()()
	c := call.parent
	defer c.creating.Add(-1)
	own, other := 0, 0
	if c.remote != nil {
		local, remote := c.starts()
		own, other = min(local, 1)*flagBits, min(remote, 1)*flagBits
	}
	for bit := range flagBits {
		call.tally[own+bit] = int(^flag >> bit & 1)
	}
	b := append(call.ballot(0, true), call.tally...)
	if err := call.vote(b); err != nil {
		return flag, err
	}
	flag = -1
	for bit, vetoes := range b[entries+other:][:flagBits] {
		flag &^= int32(min(vetoes, 1)) << bit
	}
	if member := slices.Index(call.marks, markFailed|markUnacknowledged); member >= 0 {
		return flag, c.lockedCauseOf(c.whole.peers[member])
	}
	return flag, nil
}
