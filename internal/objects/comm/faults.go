package comm

import (
	"bytes"
	"slices"
	"sync/atomic"
	"time"

	"github.com/gomca/gomca/internal/elem"
	"github.com/gomca/gomca/internal/runtime/consensus"
	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/mca/pml"
)

// settleTime is how long a collective call may go on after one of its ranks has
// failed, if it does not wait for that rank itself. The rank may have done its part,
// and then the call succeeds. Either outcome is correct.
const settleTime = 250 * time.Millisecond

// faults brings failures, and the notices of other ranks, to this process's
// communicators. It and its records need the engine's lock.
type faults struct {
	process  *core.Process
	notifies bool            // the pml carries notices
	records  map[int]*record // by slot
}

// currentFaults is that of the process that has started last.
var currentFaults atomic.Pointer[faults]

func init() {
	core.OnStart(func(p *core.Process) error {
		f := &faults{process: p, records: map[int]*record{}}
		p.Engine.Lock()
		defer p.Engine.Unlock()
		f.notifies = p.OnNotice(f.takeNotice)
		p.OnFailure(f.peerFailed)
		currentFaults.Store(f)
		return nil
	})
}

// record is what a process knows of one communicator's faults. A notice may make it
// before the communicator. If other ranks may still need it, it outlives the
// communicator until another takes the slot.
type record struct {
	*faults
	ticket ticket
	comm   *Comm // nil until it has been made

	early        []earlyNotice
	failed       []int32 // the members that have, in the order in which they were found
	acknowledged int     // how many of those
	guarded      map[*core.Comm]bool
	revocation
	agreements
}

// enroll follows the making of a communicator, with the ticket that its ranks agreed on.
func (c *Comm) enroll(t ticket) {
	f := currentFaults.Load()
	c.process.Engine.Lock()
	defer c.process.Engine.Unlock()
	r := f.records[c.slot]
	if r == nil || r.ticket != t || r.comm != nil {
		r = &record{faults: f, ticket: t}
		f.records[c.slot] = r
	}
	r.comm, c.record = c, r
	r.member.Join(r, c.whole.Rank(), c.whole.Size())
	for _, peer := range c.process.FailedPeers() {
		r.peerFailed(peer)
	}
	for _, early := range r.early {
		r.takeNotice(early.from, early.notice, early.value)
	}
	r.early = nil
}

// retire follows Free. It drops the messages that a fault has left, which hold their senders' credit.
func (r *record) retire() {
	c := r.comm
	busy := c.busy()
	r.process.Engine.Lock()
	defer r.process.Engine.Unlock()
	if !busy && !r.revoked && !r.member.Used() {
		delete(r.records, c.slot)
	}
	for lane := range lanes {
		if r.revoked || len(r.failed) > 0 && lane == collectiveLane && !busy {
			from := pml.Envelope{Context: c.context(lane), Peer: pml.AnySource, Tag: pml.AnyTag}
			_ = r.process.Discard(from, r.warn) // it fails only with the whole process
		}
	}
}

func (f *faults) peerFailed(peer int32) {
	for _, r := range f.records {
		if r.comm != nil {
			r.peerFailed(peer)
		}
	}
}

func (r *record) peerFailed(peer int32) {
	c := r.comm
	if !c.whole.has(peer) {
		return
	}
	if !slices.Contains(r.failed, peer) {
		r.failed = append(r.failed, peer)
		r.showUnacknowledged()
		r.stopCollectives(peer)
	}
	r.spread()
	r.member.NoteDeaths()
}

func (r *record) causeOf(peer int32) error { return r.process.Engine.PeerErr(int(peer)) }

func (r *record) stopCollectives(peer int32) {
	if r.revoked {
		return
	}
	cause, engine := r.causeOf(peer), r.process.Engine
	r.comm.coll.Refuse(cause)
	time.AfterFunc(settleTime, func() {
		engine.Lock()
		defer engine.Unlock()
		if r.revoked || engine.Err() != nil {
			return
		}
		r.comm.coll.Halt(cause)
		for link := range r.guarded {
			if slices.Contains(link.Peers(), peer) {
				link.Halt(cause)
			}
		}
		engine.Turn()
	})
}

// Guard halts a link among some of c's ranks if one of those fails or c is revoked,
// until stop is called. It is for the messages of a collective call.
func (c *Comm) Guard(link *core.Comm) (stop func()) {
	r, engine := c.record, c.process.Engine
	engine.Lock()
	defer engine.Unlock()
	if r.revoked {
		link.Halt(core.ErrRevoked)
	}
	for _, peer := range r.failed {
		if slices.Contains(link.Peers(), peer) {
			link.Halt(r.causeOf(peer))
		}
	}
	if r.guarded == nil {
		r.guarded = map[*core.Comm]bool{}
	}
	r.guarded[link] = true
	return func() {
		engine.Lock()
		defer engine.Unlock()
		delete(r.guarded, link)
	}
}

// Failed returns the ranks that this process knows to have failed, in the order in
// which it learnt of them. Those of an intercommunicator come from both groups.
func (c *Comm) Failed() (*Group, error) {
	return c.firstFailed(func(r *record) int { return len(r.failed) })
}

// Acknowledged returns those of Failed that have been acknowledged.
func (c *Comm) Acknowledged() (*Group, error) {
	return c.firstFailed(func(r *record) int { return r.acknowledged })
}

func (c *Comm) firstFailed(count func(*record) int) (*Group, error) {
	if err := c.Check(); err != nil {
		return nil, err
	}
	c.process.Engine.Lock()
	defer c.process.Engine.Unlock()
	c.process.Engine.Turn()
	return newGroup(c.group.self, slices.Clone(c.record.failed[:count(c.record)])), nil
}

// Acknowledge takes note of the first ranks of Failed, up to that many, and returns
// how many have been acknowledged so far. Those no longer interrupt a receive from any
// source, and no longer fail an Agree once every rank has acknowledged them.
func (c *Comm) Acknowledge(count int) (int, error) {
	if err := c.Check(); err != nil {
		return 0, err
	}
	r := c.record
	c.process.Engine.Lock()
	defer c.process.Engine.Unlock()
	r.acknowledged = max(r.acknowledged, min(count, len(r.failed)))
	r.showUnacknowledged()
	return r.acknowledged, nil
}

func (r *record) showUnacknowledged() {
	var cause error
	unacknowledged := r.failed[r.acknowledged:]
	if i := slices.IndexFunc(unacknowledged, r.comm.addressed().has); i >= 0 {
		cause = r.causeOf(unacknowledged[i])
	}
	r.comm.p2p.SetUnacknowledged(cause)
}

// notice begins each message between the records of a communicator. A value may follow.
type notice struct {
	ticket ticket
	kind   noticeKind
	round  int
}

type noticeKind int

const (
	noticeRevoked noticeKind = iota
	noticeAbsent             // answers noticeRevoked: the rank does not have the communicator, and cannot pass that on
	noticeReport
	noticeDecision
)

// earlyNotice has come before its communicator was made.
type earlyNotice struct {
	from int32
	notice
	value []byte
}

func (f *faults) notify(peer int32, n notice, value []byte) {
	f.process.Notify(peer, slices.Concat(elem.BytesOf(&n), value))
}

func (f *faults) takeNotice(from int32, body []byte) {
	var n notice
	value := bytes.Clone(body[copy(elem.BytesOf(&n), body):])
	r := f.records[n.ticket.slot()]
	if r == nil || r.ticket < n.ticket && (r.comm == nil || r.comm.freed.Load()) {
		r = &record{faults: f, ticket: n.ticket}
		f.records[n.ticket.slot()] = r
	}
	if r.ticket == n.ticket && r.comm != nil {
		r.takeNotice(from, n, value)
		return
	}
	if r.ticket == n.ticket {
		r.early = append(r.early, earlyNotice{from, n, value})
	}
	if n.kind == noticeRevoked {
		f.notify(from, notice{ticket: n.ticket, kind: noticeAbsent}, nil)
	}
}

func (r *record) takeNotice(from int32, n notice, value []byte) {
	switch member := r.comm.whole.rankOf(from); {
	case member == Undefined:
	case n.kind == noticeRevoked:
		r.revoke(from)
	case n.kind == noticeAbsent:
		r.noteAbsent(from)
	default:
		r.member.Receive(member, consensus.Message{Round: n.round, Decided: n.kind == noticeDecision, Value: value})
	}
}
