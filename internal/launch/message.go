package launch

import (
	"sync"
	"syscall"
	"time"

	"github.com/gomca/gomca/internal/cpus"
	"github.com/gomca/gomca/internal/launch/abi"
	"github.com/gomca/gomca/internal/launch/console"
	"github.com/gomca/gomca/internal/launch/mapping"
	"github.com/gomca/gomca/internal/runtime/pmi"
)

// protocol is the version of the messages between head and agent. Raise it with
// any change that an older release would misread.
const protocol = 2

type kind int

// From the head to an agent, with the fields that each uses.
const (
	kindStart   kind = iota + 1 // Work
	kindRelease                 // Puts: every host has reached the barrier
	kindInput                   // Data, Last: for the rank that has standard input
	kindShown                   // one kindOutput has been written
	kindSignal                  // Signal: for every rank
	kindSuspend                 // stop the ranks, and expect silence until SIGCONT
	kindStop                    // Signal, Wait: send that signal, wait that long, kill
	kindAsk                     // have the ranks say what they wait for
)

// From an agent to the head.
const (
	kindReady     kind = iota + 32 // Machine
	kindFailed                     // Code, Text: a fault of the host or of starting a rank
	kindLimits                     // Text: to add to the failure of any of the host's ranks
	kindStarted                    // Rank, Code: its process id
	kindJoined                     // Rank: it has initialized
	kindFinalized                  // Rank
	kindWaiting                    // Rank: the host's first in a barrier
	kindArrived                    // Puts: all of the host's ranks are in the barrier
	kindAborted                    // Rank, Code, Text, PeerLost
	kindExited                     // Rank, and Code or Signal
	kindOutput                     // Rank, Stream, Data, Last
	kindTaken                      // Code: a rank has been given that many kindInput
	kindSuspended                  // the answer to kindSuspend
	kindAttends                    // Rank: it answers kindAsk
	kindTold                       // Rank, Data: its answer
	kindDone                       // the last: nothing is left on the host
)

// For a profile or a trace.
const (
	kindReport   kind = iota + 96 // to the head. Rank, Data, Last: a piece of a report
	kindRecorded                  // to an agent: one kindReport has been taken
	kindClock                     // to an agent, which answers with Wait: its clock's time since 1970
)

// About a job that outlives its ranks.
const (
	kindSurvives kind = iota + 128 // to the head. Rank, Text: it asks to, and has that name for its job
	kindMet                        // to the head. Rank has met the job that spawned it, if any
	kindOrphaned                   // to a spawned job's head. Ranks of its parent have died
	kindSuspects                   // to the head. Rank cannot reach the rank Code of the job Text
	kindLost                       // to the head. A kindFailed for a host whose agent is gone, or never came
	kindAccused                    // to the head, from any. Rank is suspected
	kindExpel                      // to the head, from itself. Rank has had time to end
	kindKill                       // to an agent. Rank
	kindDied                       // to every head, and on to its agents. Ranks, of the job Text
)

// About spawned jobs and published names.
const (
	kindCall        kind = iota + 160 // to the head. Rank, Code: the call's number, Call
	kindReturn                        // to an agent. Rank, Code, Result
	kindSpawnFailed                   // from a spawned job's head. Code, Text, PeerLost
	kindSpawnEnded                    // from the same, as its last
	kindOrder                         // to a spawned job's head. order: one that its parent has for agents
)

// kindBeat goes from the head down a wire, and is echoed. Wait is how much
// silence ends the wire.
const kindBeat kind = 64

// message is everything that passes between the head and an agent. Sending one
// never blocks; output and input are bounded by kindShown and kindTaken.
type message struct {
	Kind   kind
	Rank   int
	Ranks  []int
	Code   int
	Signal syscall.Signal
	Wait   time.Duration
	Text   string
	Stream console.Stream
	Data   []byte
	Last   bool
	Puts   map[string]string
	Work   *work
	Call   *pmi.Call
	Result *pmi.Result

	Machine *mapping.Machine

	PeerLost bool // the abort may be only the effect of another rank's end

	from    *node // set by the head on arrival
	order   *message
	spawned int // for the screen: the number of the spawned job that the output is from, or 0
}

// work is one host's share of a job.
type work struct {
	Host      string
	PMI       pmi.Job
	Env       []string // added to the agent's own
	ABI       abi.ABI
	Programs  []program
	Ranks     []assigned
	StdinRank int // or AllRanks; -1 for none

	Shares         bool // divide the CPUs among the ranks
	ReportBindings bool
}

type program struct {
	Argv, Env []string
	Path      []string
	Dir       string
	DirChosen bool // by the user, so that its absence is an error
}

type assigned struct {
	Rank, Program int
	CPUs          cpus.Set // nil unless the head has bound it
}

// mailbox is a queue with no limit, so that neither end of a link can block the
// other.
type mailbox struct {
	ready chan struct{} // holds a token when there may be messages
	mu    sync.Mutex
	queue []message
}

func newMailbox() *mailbox { return &mailbox{ready: make(chan struct{}, 1)} }

func (b *mailbox) put(m message) {
	b.mu.Lock()
	b.queue = append(b.queue, m)
	b.mu.Unlock()
	select {
	case b.ready <- struct{}{}:
	default:
	}
}

func (b *mailbox) take() []message {
	b.mu.Lock()
	defer b.mu.Unlock()
	queue := b.queue
	b.queue = nil
	return queue
}
