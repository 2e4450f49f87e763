package launch

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/gomca/gomca/internal/launch/console"
	"github.com/gomca/gomca/internal/runtime/inquiry"
	"github.com/gomca/gomca/internal/runtime/pmi"
)

// node is the head's link to one agent.
type node struct {
	site   *site
	send   func(message)
	hangUp func() // gives up on an agent on another host
	ready  bool
	done   bool
	clock  clock

	arrived bool // its ranks are in the barrier
}

// head runs one job. All its fields belong to the goroutine that calls run.
type head struct {
	job     Job
	plan    *plan
	verdict *verdict
	inbox   *mailbox
	screen  *screen

	nodes    map[*site]*node
	tunnels  sync.WaitGroup
	dialing  chan struct{} // limits how many agents start at once
	unready  int           // nodes that are still to report
	running  int           // nodes that are not done
	stopping int           // nodes that are still to confirm a suspension
	placed   bool

	puts map[string]string

	inputGiven int // the most pieces that any rank has taken
	inputTaken chan struct{}
	over       chan struct{}    // closed when run returns
	stopAt     <-chan time.Time // when to act on the verdict
	stopped    bool
	giveUpAt   <-chan time.Time // when to stop waiting for agents and output
	signalled  bool
	inquest    inquest
	looking    looking
	reports    map[int][]byte // by rank: the pieces so far of its next

	met         bool // a rank has met the job that spawned it
	interrupted bool // by a signal, the time limit or the caller

	family  *family
	origin  *origin // nil unless the job was spawned
	counted bool    // its ranks are in the family's load
}

func newHead(job Job) *head {
	h := newHeadIn(new(family), job)
	h.screen = newScreen(job.Output, h.inbox)
	return h
}

// newHeadIn returns a head that still lacks a screen.
func newHeadIn(f *family, job Job) *head {
	if job.Env == nil {
		job.Env = os.Environ()
	}
	if job.Began.IsZero() {
		job.Began = time.Now()
	}
	h := &head{
		job: job, family: f, inbox: newMailbox(), nodes: map[*site]*node{}, puts: map[string]string{},
		dialing: make(chan struct{}, max(job.Remote.AtOnce, 1)), inputTaken: make(chan struct{}, 1), over: make(chan struct{}),
	}
	if job.Stats {
		h.job.Exports = append(slices.Clip(job.Exports), inquiry.StatsVar+"=1")
	}
	h.exportRecord()
	h.plan = newPlan(&h.job)
	h.verdict = newVerdict(h.plan)
	return h
}

func (h *head) run(ctx context.Context) *Failure {
	defer close(h.over)
	defer h.leaveSurvivors()
	defer h.hangUp()
	defer h.leaveFamily()
	var timeout <-chan time.Time
	if h.job.Timeout > 0 {
		timeout = time.After(time.Until(h.job.Began.Add(h.job.Timeout)))
	}
	cancelled := ctx.Done()
	if !h.placed {
		for _, s := range h.plan.unsized() {
			h.connect(s)
		}
		h.advance()
	}
	for {
		h.reportToParent()
		h.advanceInquest(false)
		if h.running == 0 && !h.screen.closing {
			if h.job.Stats && h.placed {
				h.showStats()
			}
			h.screen.close(h.verdict.failure != nil)
		}
		select {
		case <-h.inbox.ready:
			for _, m := range h.inbox.take() {
				h.handle(m)
			}
			h.advanceLooks(false)
		case look := <-h.job.Looks:
			h.look(look)
		case <-h.looking.endAt:
			h.advanceLooks(true)
		case <-h.screen.closed:
			if h.screen.err != nil {
				h.verdict.fail(StatusFailed, outputFault(h.screen.err))
			}
			return h.verdict.failure
		case <-h.stopAt:
			h.afterReports(func() { h.stop(syscall.SIGTERM, faultGrace) })
		case signal := <-h.job.Signals:
			h.handleSignal(signal)
		case <-timeout:
			h.inquire(StatusTimeout, fmt.Sprintf("the job was ended at its time limit of %v%s. Raise %s if it needs longer.",
				h.job.Timeout, h.verdict.stillRunning(), cmp.Or(h.job.TimeoutSetting, "--timeout")), syscall.SIGTERM)
		case <-h.inquest.endAt:
			h.advanceInquest(true)
		case <-cancelled:
			cancelled = nil
			h.interrupt(StatusFailed, fmt.Sprintf("the job was ended%s: %v", h.verdict.stillRunning(), context.Cause(ctx)), syscall.SIGTERM)
		case <-h.giveUpAt:
			return h.verdict.failure
		}
	}
}

// connect starts the agent of s, unless it has one.
func (h *head) connect(s *site) {
	if h.nodes[s] != nil {
		return
	}
	orders := newMailbox()
	n := &node{site: s, send: orders.put, hangUp: func() {}}
	report := h.reporter(n)
	h.nodes[s] = n
	h.unready++
	h.running++
	if s.here {
		go newAgent(h.job.Env, h.job.Prepare, directInput(h.job.Stdin), report).serve(orders)
	} else {
		ctx, cancel := context.WithCancel(context.Background())
		n.hangUp = cancel
		h.tunnels.Go(func() { h.job.Remote.run(ctx, s.host, h.dialing, orders, report) })
	}
}

// advance takes the job through its start: once the hosts that had to be asked
// have told their size, it places the ranks; once every host with a rank is
// ready, it starts them.
func (h *head) advance() {
	if h.unready > 0 || h.verdict.failure != nil || h.stopped {
		return
	}
	if !h.placed {
		h.placed = true
		if err := h.place(); err != nil {
			h.verdict.fail(StatusFailed, err.Error())
			h.stop(syscall.SIGTERM, 0)
			return
		}
		if text := h.plan.display(); text != "" {
			h.screen.show(message{Rank: console.Launcher, Data: []byte(text)})
		}
		for _, s := range h.plan.used {
			h.connect(s)
		}
		h.advance()
		return
	}
	h.beginRecord()
	common := h.plan.work(rand.Text())
	h.origin.complete(&common)
	for s, n := range h.nodes {
		if len(s.ranks) == 0 {
			n.send(message{Kind: kindStop})
			continue
		}
		w := common
		w.Host, w.Ranks, w.PMI.Local = s.host.Name, s.ranks, len(s.ranks)
		n.send(message{Kind: kindStart, Work: &w})
	}
	h.startInput(common.StdinRank)
}

func (h *head) handle(m message) {
	if h.survive(m) {
		return
	}
	switch m.Kind {
	case kindReady:
		m.from.ready, m.from.site.machine = true, *m.Machine
		h.unready--
		h.advance()
	case kindLimits:
		m.from.site.limits = m.Text
	case kindArrived:
		maps.Copy(h.puts, m.Puts)
		m.from.arrived = true
		h.endBarrierIfFull()
	case kindOutput:
		h.screen.show(m)
	case kindReport:
		h.takeReport(m)
	case kindClock:
		m.from.readClock(m.Wait)
	case kindCall:
		h.serveCall(m)
	case kindSpawnFailed, kindSpawnEnded:
		h.hearSpawned(m)
	case kindOrder:
		h.obeyParent(*m.order)
	case kindTaken:
		if m.Code > h.inputGiven {
			h.inputGiven = m.Code
			h.inputTaken <- struct{}{}
		}
	case kindSuspended:
		h.confirmSuspension()
	case kindDone:
		m.from.done = true
		h.running--
	default:
		if delay, changed := h.verdict.hear(m); changed && !h.stopped {
			h.stopAt = time.After(delay)
		}
	}
}

// endBarrierIfFull waits for no host whose ranks are all dead.
func (h *head) endBarrierIfFull() {
	begun := false
	for _, s := range h.plan.used {
		if !h.nodes[s].arrived && h.verdict.hasLivingRank(s) {
			return
		}
		begun = begun || h.nodes[s].arrived
	}
	if begun {
		h.endBarrier()
	}
}

func (h *head) endBarrier() {
	h.verdict.barrierEnded()
	h.nodes[h.plan.used[0]].send(message{Kind: kindRelease, Puts: h.puts})
	rest := message{Kind: kindRelease, Puts: pmi.ForOtherHosts(h.puts)}
	for _, s := range h.plan.used[1:] {
		h.nodes[s].send(rest)
	}
	for _, s := range h.plan.used {
		h.nodes[s].arrived = false
	}
	h.puts = map[string]string{}
}

func (h *head) broadcast(m message) {
	for _, n := range h.nodes {
		if !n.done {
			n.send(m)
		}
	}
}

// stop ends every rank: by signal first, and by force after grace. Whatever
// happens to a rank from now on is an effect, so the verdict is final.
func (h *head) stop(signal syscall.Signal, grace time.Duration) {
	h.stopped, h.stopAt, h.verdict.final = true, nil, true
	h.broadcast(message{Kind: kindStop, Signal: signal, Wait: grace})
	for _, n := range h.nodes {
		if !n.ready {
			n.hangUp()
		}
	}
}

// interrupt ends the job for a reason outside it, and in bounded time even if
// nobody reads its output.
func (h *head) interrupt(status int, why string, signal syscall.Signal) {
	h.verdict.fail(status, why)
	h.afterReports(func() { h.end(signal) })
}

func (h *head) end(signal syscall.Signal) { h.endWithin(signalGrace, signal) }

func (h *head) endWithin(grace time.Duration, signal syscall.Signal) {
	h.interrupted = true
	h.stop(signal, grace)
	h.giveUpAt = time.After(grace + drainTimeout)
}

func (h *head) hangUp() {
	h.screen.close(true)
	for _, n := range h.nodes {
		n.hangUp()
	}
	h.tunnels.Wait()
}
