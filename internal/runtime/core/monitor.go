package core

import (
	"encoding/binary"
	"fmt"
	"time"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/pml"
	"github.com/gomca/gomca/mca/progress"
)

// ControlContext carries the monitors' messages. Nothing else may use it.
const ControlContext = 7

// The tags of those messages.
const (
	// tagAsk is answered once its receiver is in Finalize.
	tagAsk = iota
	// tagAskSend is a tagAsk that names the context and tag of a blocked send.
	tagAskSend
	// tagFinalizing is the answer.
	tagFinalizing
)

const (
	// lookInterval separates two looks of a monitor that nobody waits for.
	lookInterval = 400 * time.Millisecond
	// settledInterval takes its place while nothing happens, since each look wakes several threads.
	settledInterval = 900 * time.Millisecond
	// quickInterval is where the interval starts again when somebody may.
	quickInterval = time.Millisecond
	// settlingLooks at an unchanged rank find all that can be found: they see a wait
	// twice, and then confirm that it is in vain.
	settlingLooks = 3
	// lookShare bounds the part of its time that a rank with a flood of requests spends on looks.
	lookShare = 100
)

// monitor finds out which peers are in Finalize, and so will send nothing more.
//
// To tell every rank would take a link between each pair. So a rank asks, and only
// a peer that it has long waited for, and only once. The peer answers when it is in
// Finalize, behind all that it has sent: a receive that the answer finds unmatched
// has no message. No receive is kept posted for this, since it would slow matching.
//
// Its fields and methods need the engine's lock, unless a comment says otherwise.
type monitor struct {
	process *Process
	wake    chan struct{}
	watcher func()      // from OnLook
	extra   *time.Timer // for a look of the watcher's alone

	leaving    bool // this rank is finalizing some interface, in which others wait for it as they should
	finalizing bool // and it is the last, so that the program will send nothing more

	peers      map[int32]peerState // those that have been asked
	unanswered map[int32]int       // how many questions each has yet to answer
	questions  []question          // that this rank has yet to answer
	blocked    map[sighting]int    // the waits that this look has seen
	before     map[sighting]int    // and those of the last
	undecided  bool                // the last look depended on the program's other goroutines, whose end is no activity

	// These are kept, so that a look allocates little.
	request pml.Request
	body    [8]byte
}

type peerState uint8

const (
	unasked peerState = iota
	asked
	finalizing // or failed
)

// question is a tagAsk or a tagAskSend. The envelope's peer has asked it.
type question struct {
	send bool
	pml.Envelope
}

func newMonitor(p *Process) *monitor {
	extra := time.NewTimer(time.Hour)
	extra.Stop()
	return &monitor{process: p, watcher: func() {}, extra: extra, wake: make(chan struct{}, 1), peers: map[int32]peerState{}, unanswered: map[int32]int{},
		blocked: map[sighting]int{}, before: map[sighting]int{}}
}

// setLeaving takes the lock itself.
func (m *monitor) setLeaving(leaving, finalizing bool) {
	m.process.Engine.Lock()
	defer m.process.Engine.Unlock()
	m.leaving, m.finalizing = leaving, finalizing
	m.hurry() // for the questions that have been waiting
	if finalizing {
		// No barrier of the launcher's takes in the processes of other jobs. They get
		// this question before this rank's answer, and so answer it before they leave.
		m.askAll(m.process.Stack.Connected())
	}
}

// hurry has the monitor look often for a while. It needs no lock.
func (m *monitor) hurry() {
	select {
	case m.wake <- struct{}{}:
	default:
	}
}

// OnLook has watcher called, with the engine locked, at each of the monitor's looks.
// They pause while nothing happens in this rank, and one follows within a second of
// any arrival. There is one watcher. OnLook takes the lock itself.
func (p *Process) OnLook(watcher func()) {
	p.Engine.Lock()
	defer p.Engine.Unlock()
	p.monitor.watcher = watcher
}

// LookAfter has the watcher called once more, after that time.
func (p *Process) LookAfter(delay time.Duration) { p.monitor.extra.Reset(delay) }

// run looks now and then, until the process ends. It takes the lock itself.
func (m *monitor) run() {
	engine, interval := m.process.Engine, lookInterval
	activity, vainLooks := uint(0), 0
	timer := time.NewTimer(interval)
	defer timer.Stop()
	for {
		select {
		case <-m.process.finalized:
			return
		case <-m.wake:
			interval, vainLooks = quickInterval, 0
			timer.Reset(interval)
			continue
		case <-m.extra.C:
			engine.Lock()
			m.watcher()
			engine.Unlock()
			continue
		case <-timer.C:
		}
		// Only under a linked pml over btls does every arrival show as activity.
		if vainLooks < settlingLooks || m.process.Stack.Net == nil {
			engine.Lock()
		} else if !engine.LockIfActive(activity) {
			timer.Reset(settledInterval)
			continue
		}
		vainLooks++
		if engine.Activity() != activity || m.checksPeers() || m.undecided || m.finalizing && len(m.unanswered) > 0 {
			vainLooks = 0
		}
		if net := m.process.Stack.Net; net != nil && (m.checksPeers() || m.process.Stack.HasForeigners()) {
			net.CheckPeers()
		}
		m.watcher()
		err := m.exchange()
		began := time.Now()
		if err == nil && !m.leaving && !m.process.checkerFollows() {
			m.endVainWaits()
		}
		interval = max(min(2*interval, lookInterval), lookShare*time.Since(began))
		if vainLooks >= settlingLooks && interval == lookInterval {
			interval = settledInterval
		}
		timer.Reset(interval)
		activity = engine.Activity()
		engine.Unlock()
		if err != nil {
			return
		}
	}
}

// checksPeers reports that the rank outlives its peers, and no launcher tells it of their deaths.
func (m *monitor) checksPeers() bool {
	return m.process.Engine.SurvivesPeers() && !m.process.Survives()
}

// exchange takes in questions and answers, and answers what it can.
func (m *monitor) exchange() error {
	body := m.body[:]
	for {
		got, err := m.process.takeMessage(&m.request, ControlContext, body)
		if err != nil {
			return err
		}
		if !got.Matched {
			break
		}
		if got.Tag == tagFinalizing {
			m.answered(got.Peer)
			continue
		}
		about := pml.Envelope{Context: binary.LittleEndian.Uint32(body), Peer: got.Peer, Tag: int32(binary.LittleEndian.Uint32(body[4:]))}
		m.questions = append(m.questions, question{got.Tag == tagAskSend, about})
	}
	for m.finalizing && len(m.questions) > 0 {
		if err := m.answer(m.questions[0]); err != nil {
			return err
		}
		m.questions = m.questions[1:]
	}
	m.process.Engine.Turn() // for whoever awaits the answers
	return nil
}

func (m *monitor) answered(peer int32) {
	m.peers[peer] = finalizing
	m.unanswered[peer]--
	if m.unanswered[peer] <= 0 {
		delete(m.unanswered, peer)
	}
}

// peerFailed takes a failure for the answer to every question.
func (m *monitor) peerFailed(peer int, _ error) {
	m.peers[int32(peer)] = finalizing
	delete(m.unanswered, int32(peer))
}

// answer ends the job if the question is about a send that nothing here has matched.
// Only this rank can tell that from one that is merely slow.
func (m *monitor) answer(q question) error {
	p := m.process
	if q.send && p.Engine.PeerErr(int(q.Peer)) == nil {
		probe := &pml.Request{Op: pml.TryProbe, Envelope: q.Envelope}
		if err := p.runOwn(probe); err != nil {
			return err
		}
		if probe.Status.Matched {
			p.Engine.Fail(fmt.Errorf("rank %d has called Finalize, while rank %d waits to send it %d bytes with tag %d on %s: receive every message first",
				p.Rank(), q.Peer, probe.Status.Size, q.Tag, p.ContextName(q.Context)))
		}
	}
	m.send(q.Peer, tagFinalizing, nil)
	return nil
}

func (m *monitor) send(peer, tag int32, body []byte) {
	if p := m.process; p.Engine.Err() == nil {
		p.Stack.PML.Post(&pml.Request{Envelope: pml.Envelope{Context: ControlContext, Peer: peer, Tag: tag}, Buffer: mca.Buffer{Bytes: body}})
	}
}

func (m *monitor) ask(peer int32) {
	if m.peers[peer] == unasked {
		m.peers[peer] = asked
		m.unanswered[peer]++
		m.send(peer, tagAsk, nil)
	}
}

func (m *monitor) askAll(peers []int32) {
	for _, peer := range peers {
		m.ask(peer)
	}
}

func (m *monitor) askAboutSend(to pml.Envelope) {
	if m.process.Engine.PeerErr(int(to.Peer)) != nil {
		return
	}
	body := binary.LittleEndian.AppendUint32(nil, to.Context)
	m.unanswered[to.Peer]++
	m.send(to.Peer, tagAskSend, binary.LittleEndian.AppendUint32(body, uint32(to.Tag)))
}

// awaitAnswers is for when every rank is in Finalize. It leaves none of the
// monitor's messages on its way.
func (m *monitor) awaitAnswers() error {
	if len(m.unanswered) > 0 {
		m.hurry()
	}
	return m.process.Engine.WaitUntil(progress.When(func() bool { return len(m.unanswered) == 0 }))
}

// allFinalizing reports whether every one of peers but this rank is known to be in
// Finalize, and asks if not. It has no more questions open than it has had answers,
// so that a wait for any of many ranks costs one message, until they do finalize.
func (m *monitor) allFinalizing(peers []int32) bool {
	known, open := 0, 0
	for _, peer := range peers {
		switch {
		case int(peer) == m.process.Rank():
		case m.peers[peer] == finalizing:
			known++
		case open > known:
			return false
		default:
			m.ask(peer)
			open++
		}
	}
	return open == 0 && known > 0
}
