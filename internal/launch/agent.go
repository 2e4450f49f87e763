package launch

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/gomca/gomca/internal/child"
	"github.com/gomca/gomca/internal/launch/console"
	"github.com/gomca/gomca/internal/launch/mapping"
	"github.com/gomca/gomca/internal/runtime/pmi"
)

const (
	// outputWindow is how many pieces of output an agent may have unwritten.
	outputWindow = 16

	// lingerTime is how long processes that the ranks left behind, such as a
	// tee, have to finish after a host's last rank has exited.
	lingerTime = 2 * time.Second

	// deathTime is how long killed processes get to close their files.
	deathTime = 50 * time.Millisecond
)

// agent runs one host's ranks.
type agent struct {
	env     []string
	prepare Prepare
	stdin   *os.File // given to the rank as it is; nil if input comes in messages
	report  func(message)
	machine mapping.Machine

	pmi    *pmi.Server
	mark   child.Mark // in the environment of every process of this agent's
	window chan struct{}
	pieces chan struct{} // the same, for reports
	inputs inputs

	mu      sync.Mutex
	ranks   []*rank
	stopped chan struct{} // closed by kindStop: start no more ranks
	killed  chan struct{} // closed when the grace after kindStop is over
	saving  atomic.Bool   // that grace is for the ranks to save their work

	leaders sync.WaitGroup // ranks that have not exited
	streams sync.WaitGroup // their pipes and sockets that are still open
}

func newAgent(env []string, prepare Prepare, stdin *os.File, report func(message)) *agent {
	return &agent{
		env: env, prepare: prepare, stdin: stdin, report: report, machine: mapping.ThisMachine(), mark: child.NewMark("GOMCA_AGENT"),
		window:  make(chan struct{}, outputWindow),
		pieces:  make(chan struct{}, outputWindow),
		stopped: make(chan struct{}), killed: make(chan struct{}),
	}
}

// serve follows the head's orders until the host's work is over.
func (a *agent) serve(orders *mailbox) {
	defer a.report(message{Kind: kindDone})
	defer func() { a.inputs.put(message{Kind: kindInput, Last: true}) }()
	a.report(message{Kind: kindReady, Machine: &a.machine})
	finished := make(chan struct{})
	kill := sync.OnceFunc(func() { close(a.killed); a.each((*child.Group).Kill) })
	for {
		select {
		case <-finished:
			return
		case <-orders.ready:
		}
		for _, m := range orders.take() {
			switch m.Kind {
			case kindStart:
				a.inputs = newInputs(m.Work, a.stdin != nil)
				a.pmi = pmi.NewServer(m.Work.PMI, agentEvents{a.report, a})
				go func() {
					defer close(finished)
					defer a.mark.Guard()()
					a.startAll(m.Work)
					a.finish()
				}()
			case kindRelease:
				a.pmi.Release(m.Puts)
			case kindReturn:
				a.pmi.Return(m.Rank, m.Code, *m.Result)
			case kindKill:
				a.kill(m.Rank)
			case kindDied:
				if a.pmi != nil {
					a.pmi.Died(m.Text, m.Ranks)
				}
			case kindInput:
				a.inputs.put(m)
			case kindShown:
				<-a.window
			case kindRecorded:
				<-a.pieces
			case kindClock:
				a.report(message{Kind: kindClock, Wait: sinceEpoch()})
			case kindSignal:
				a.signal(m.Signal)
			case kindAsk:
				if a.pmi != nil {
					a.pmi.Ask()
				}
			case kindSuspend:
				a.signal(syscall.SIGSTOP)
				a.report(message{Kind: kindSuspended})
			case kindStop:
				if a.pmi == nil {
					return
				}
				if m.Wait > signalGrace {
					a.saving.Store(true)
					a.pmi.Ending()
				}
				a.stop(m.Signal)
				time.AfterFunc(m.Wait, kill)
			}
		}
	}
}

func (a *agent) stop(signal syscall.Signal) {
	a.mu.Lock()
	if !isClosed(a.stopped) {
		close(a.stopped)
	}
	a.mu.Unlock()
	a.signal(signal)
	a.signal(syscall.SIGCONT) // a stopped rank cannot act on a signal
}

func (a *agent) signal(signal syscall.Signal) {
	a.each(func(g *child.Group) { g.Signal(signal) })
}

func (a *agent) each(f func(*child.Group)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, r := range a.ranks {
		f(r.group)
	}
}

// finish waits for the ranks, and then clears away what they left. A pipe or
// socket that stays open is the sign of a process that escaped its group, so
// the normal path neither waits nor searches.
func (a *agent) finish() {
	a.leaders.Wait()
	closed := make(chan struct{})
	go func() {
		a.streams.Wait()
		close(closed)
	}()
	for lingering := true; lingering; {
		lingering = false
		select {
		case <-closed:
		case <-a.killed:
		case <-time.After(lingerTime):
			// SIGTERM ends a wrapper script at once, while the program under it saves its work.
			a.each(func(g *child.Group) { lingering = lingering || a.saving.Load() && g.Inhabited() })
			if !isClosed(a.stopped) {
				a.warnOfLeftovers()
			}
		}
	}
	a.each((*child.Group).Kill)
	select {
	case <-closed:
	case <-time.After(deathTime):
		a.mark.Kill()
	}
	for _, r := range a.ranks {
		r.hangUp()
	}
	<-closed
}

// warnOfLeftovers names the processes that are about to be killed. One may still be
// writing a file, and the exit status of a job that succeeded would not tell of that.
func (a *agent) warnOfLeftovers() {
	var names []string
	for _, pid := range a.mark.Processes() {
		name, err := os.ReadFile(fmt.Sprintf("/proc/%d/comm", pid))
		if err == nil {
			names = append(names, strings.TrimSuffix(string(name), "\n"))
		}
	}
	if len(names) == 0 {
		return // a slow reader of the output is what kept the pipes open
	}
	slices.Sort(names)
	host, _ := os.Hostname() // the warning is of use without it
	warning := fmt.Appendf(nil, "mcarun: warning: killing %q on %s, still running %v after the last rank there. To let a process finish, have its rank wait for it.\n",
		slices.Compact(names), host, lingerTime)
	a.show(console.Source{Rank: console.Launcher, Stream: console.Stderr}, warning, false)
}

// show sends output to the head, once that has caught up.
func (a *agent) show(from console.Source, data []byte, last bool) {
	a.window <- struct{}{}
	a.report(message{Kind: kindOutput, Rank: from.Rank, Stream: from.Stream, Data: data, Last: last})
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// pmiEvents passes what ranks ask of the PMI server on to the head.
type pmiEvents func(message)

func (report pmiEvents) Joined(rank int, joined bool) {
	if joined {
		report(message{Kind: kindJoined, Rank: rank})
	} else {
		report(message{Kind: kindFinalized, Rank: rank})
	}
}

func (report pmiEvents) Waiting(rank int) { report(message{Kind: kindWaiting, Rank: rank}) }

func (report pmiEvents) Arrived(puts map[string]string) {
	report(message{Kind: kindArrived, Puts: puts})
}

func (report pmiEvents) Aborted(rank, code int, text string, peerLost bool) {
	report(message{Kind: kindAborted, Rank: rank, Code: code, Text: text, PeerLost: peerLost})
}

func (report pmiEvents) Attends(rank int) { report(message{Kind: kindAttends, Rank: rank}) }

func (report pmiEvents) Told(rank int, answer []byte) {
	report(message{Kind: kindTold, Rank: rank, Data: answer})
}
