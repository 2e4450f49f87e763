package coll

import (
	"slices"
	"time"

	"github.com/gomca/gomca/internal/elem"
	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/pml"
)

// The watchdog ends the collectives that could never end. One that has stood
// still between two looks asks the ranks that it lacks what they called at that
// turn. Time only decides when to ask: a collective is aborted on proof alone.
//
// It runs at the looks of the rank's monitor, and polls for queries, because a receive
// that was always posted would slow the matching of every message.
type watcher struct {
	process   *core.Process
	histories map[uint32]*history // by context
	interval  time.Duration       // until the next look of its own, or 0 if it leaves that to the monitor
	shortest  time.Duration       // the interval just after a collective has begun to wait
	unsent    []*pml.Request
	creations map[*runningCreation]struct{}
}

// watchdog is this process's. It needs the engine's lock.
var watchdog = watcher{histories: map[uint32]*history{}, creations: map[*runningCreation]struct{}{}, shortest: 50 * time.Millisecond}

const (
	// idleFactor times the shortest interval is the longest.
	idleFactor = 20
	// noticeContext is the collective context of the communicator Self, which
	// sends no message.
	noticeContext = 5
	// queriesPerLook bounds the ranks that one collective asks at one look.
	queriesPerLook = 8
	// maxUnsent bounds the notices that wait for a link, which are then left out.
	maxUnsent = 1024
)

type noticeKind uint64

const (
	query      noticeKind = iota
	succeeding            // answers that the call has that signature, and has not failed
	failed                // answers that it had that signature, and failed
	forgotten             // answers that it ended too long ago to tell
	discard               // asks the rank to use up the messages of an aborted call
	creating              // tells of a stalled creation, and gets no answer
)

// notice is a message between watchdogs. It is about one call of one communicator.
type notice struct {
	kind          noticeKind
	serial        int64
	context, call uint32
	tag           int32
	holds         bool // in an answer: a message with the tag is still unreceived
	signature     signature
	called        Kind     // in a query: the stalled collective
	creation      Creation // in a query the latest, or else the stalled one
}

// stall is where a communicator stood at the last look.
type stall struct {
	call        uint32
	step, ended int
	asked       int // counts queries, so that each rank has its turn
}

func init() { core.OnStart(start) }

func start(p *core.Process) error {
	selectComponents(p)
	if selection.tuning.Err != nil {
		return selection.tuning.Err
	}
	w := &watchdog
	p.Engine.Lock()
	w.process = p
	if checker := p.Checker(); checker != nil {
		checker.Turns = w.turns
	}
	p.Engine.Unlock()
	if p.Size() > 1 {
		p.AtFinalize(func() error { return compareChecksums(p) })
	}
	p.OnLook(w.watch)
	return nil
}

// hurry brings the next look forward, for a collective that has begun to wait.
func (w *watcher) hurry() {
	if w.interval == 0 || w.interval > 2*w.shortest {
		w.interval = w.shortest
		w.process.LookAfter(w.interval)
	}
}

// watch looks, and asks for another look for as long as a collective waits.
func (w *watcher) watch() {
	w.look()
	if len(w.active()) == 0 && len(w.creations) == 0 {
		w.interval = 0
		return
	}
	w.interval = min(max(w.interval*3/2, w.shortest), idleFactor*w.shortest)
	w.process.LookAfter(w.interval)
}

func (w *watcher) look() {
	w.unsent = slices.DeleteFunc(w.unsent, func(r *pml.Request) bool { return r.Completion.Done() })
	for {
		var n notice
		peer, found := w.take(pml.Envelope{Context: noticeContext, Peer: pml.AnySource}, elem.BytesOf(&n))
		if !found {
			break
		}
		w.handle(peer, n)
	}
	for _, c := range w.active() {
		w.ask(c)
	}
	for running := range w.creations {
		w.askAboutCreation(running)
	}
}

// active lists the communicators that are in a collective, apart from persistent
// ones, whose ranks have compared signatures.
func (w *watcher) active() (comms []*Comm) {
	for _, s := range w.process.Engine.Sources() {
		if c, ours := s.(*source); ours && c.parent == nil && c.lost == nil {
			comms = append(comms, (*Comm)(c))
		}
	}
	return comms
}

func (w *watcher) ask(c *Comm) {
	s := &c.schedule
	now := stall{c.history.calls, s.next, s.settled, c.stall.asked}
	if now != c.stall {
		c.stall = now
		return
	}
	n := notice{kind: query, serial: c.history.serial, context: c.context, call: c.history.calls, tag: s.tag}
	n.called, n.creation = c.history.kindOf(n.call), c.history.creation
	if s.aborted {
		n.kind = discard
	}
	lacking := s.lacking()
	for range min(len(lacking), queriesPerLook) {
		c.stall.asked++
		if peer := lacking[c.stall.asked%len(lacking)]; peer >= 0 {
			w.send(peer, n)
		}
	}
}

func (w *watcher) handle(peer int32, n notice) {
	messages := pml.Envelope{Context: n.context, Peer: peer, Tag: n.tag}
	switch n.kind {
	case creating:
		w.compareOrder(peer, n)
	case query:
		w.compareOrder(peer, n)
		w.answer(n, messages)
	case discard:
		for found := true; found; {
			_, found = w.take(messages, nil)
		}
	default:
		for _, c := range w.active() {
			if c.context == n.context && c.history.serial == n.serial && c.history.calls == n.call {
				w.judge(c, peer, n)
				return
			}
		}
	}
}

// answer says nothing of a call that has not begun here. The query will come again.
func (w *watcher) answer(n notice, messages pml.Envelope) {
	h := w.histories[n.context]
	if h == nil || h.serial != n.serial {
		return
	}
	place := n.call % remembered
	switch age := int32(h.calls - n.call); {
	case age < 0:
		return
	case age >= remembered:
		n.kind = forgotten
	case h.failed[place] == n.call:
		n.kind, n.signature = failed, h.recent[place]
	default:
		n.kind, n.signature = succeeding, h.recent[place]
	}
	if n.kind != succeeding {
		n.holds = w.do(&pml.Request{Op: pml.TryProbe, Envelope: messages})
	}
	w.send(messages.Peer, n)
}

// judge aborts the collective if the answer proves that it cannot end.
func (w *watcher) judge(c *Comm, peer int32, n notice) {
	s, rank := &c.schedule, c.rankOf(peer)
	var cause error = &otherCall{rankName(rank), setup}
	switch {
	case s.aborted:
		return
	case n.kind != forgotten && n.signature != s.signature:
		s.abort(disagreement(rankName(rank), s.signature, n.signature))
		return
	case n.kind == succeeding:
		return
	case n.kind == failed:
		cause = failedOn(rank)
	}
	// The rank has left the call, and all that it sent came before its answer.
	if n.holds || s.lacksDescriptorOf(peer) {
		s.abort(cause)
	} else if c.stall.call == n.call && c.stall.step == s.next {
		s.cancelReceivesFrom(peer, cause)
	}
}

// cancelReceivesFrom fails the collective with cause if a receive turns out to be unmatched.
func (s *schedule) cancelReceivesFrom(peer int32, cause error) {
	s.ifCancelled = cause
	for _, r := range s.inFlight() {
		if r.Op == pml.Recv && r.Envelope.Peer == peer && !r.Completion.Done() {
			s.comm.process.PML().Cancel(r)
		}
	}
	if slices.ContainsFunc(s.inFlight(), func(r *pml.Request) bool { return r.Status.Cancelled }) {
		s.abort(cause)
	}
}

func (s *schedule) lacksDescriptorOf(peer int32) bool {
	st := &s.steps[s.next]
	if st.action != runExchange {
		return false
	}
	x := &s.exchanges[st.target]
	return x.begun && slices.Contains(x.absent(0, x.team.size()), peer)
}

// The watchdog uses the pml without the statistics, which are of the program's messages.

func (w *watcher) send(peer int32, n notice) {
	if len(w.unsent) >= maxUnsent || w.process.Engine.Err() != nil {
		return
	}
	r := &pml.Request{Op: pml.Send, Envelope: pml.Envelope{Context: noticeContext, Peer: peer}, Buffer: mca.Buffer{Bytes: elem.BytesOf(&n)}}
	w.unsent = append(w.unsent, r)
	w.process.Stack.PML.Post(r)
}

// take receives a message that has arrived, if there is one, and returns its sender.
func (w *watcher) take(from pml.Envelope, into []byte) (peer int32, found bool) {
	claim := &pml.Request{Op: pml.TryClaim, Envelope: from}
	if !w.do(claim) {
		return 0, false
	}
	from.Peer = claim.Status.Peer
	return from.Peer, w.do(&pml.Request{Op: pml.RecvClaimed, Envelope: from, Message: claim.Message, Buffer: mca.Buffer{Bytes: into}})
}

// do runs a request, and reports whether it matched a message. It may let go of the lock.
func (w *watcher) do(r *pml.Request) bool {
	engine := w.process.Engine
	if engine.Err() != nil {
		return false
	}
	w.process.Stack.PML.Post(r)
	return engine.Wait(&r.Completion) == nil && r.Status.Matched
}
