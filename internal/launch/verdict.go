package launch

import (
	"fmt"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gomca/gomca/internal/ranges"
	"github.com/gomca/gomca/internal/runtime/inquiry"
	"github.com/gomca/gomca/internal/runtime/pmi"
)

const (
	// causeTimeout is how long a report of a lost peer waits for news of what
	// happened to that peer, which is slower through a wrapper or another host.
	causeTimeout = 400 * time.Millisecond

	// courtesy is how long the others may go on after a rank fails outside
	// init and finalize. All may be about to exit too, while one says why.
	courtesy = 200 * time.Millisecond
)

type rankState struct {
	pid                                int
	joined, finalized, aborted, exited bool
	attends, asked                     bool
	survives, expelled, dead           bool
	answer                             *inquiry.Answer
}

// verdict follows the ranks and decides the first cause of a job's failure.
type verdict struct {
	plan    *plan
	ranks   map[int]rankState
	job     string // the ranks' name for it, if they have asked to survive
	failure *Failure
	final   bool // a failure that is not final gives way to a better one

	waiter int // a rank that is in a barrier, or -1
	leaver int // a rank that has exited, or -1
}

func newVerdict(p *plan) *verdict {
	return &verdict{plan: p, ranks: map[int]rankState{}, waiter: -1, leaver: -1}
}

// fail records a first cause, and reports whether it is the first.
func (v *verdict) fail(status int, message string) bool {
	if v.final {
		return false
	}
	v.failure, v.final = &Failure{Status: status, Message: message}, true
	return true
}

func (v *verdict) barrierEnded() { v.waiter = -1 }

// hear takes in a report. If that changes the verdict, the job should be
// stopped after delay.
func (v *verdict) hear(m message) (delay time.Duration, changed bool) {
	if m.Kind == kindFailed || m.Kind == kindLost {
		return 0, v.fail(m.Code, m.Text)
	}
	r := v.ranks[m.Rank]
	switch m.Kind {
	case kindStarted:
		r.pid = m.Code
	case kindJoined:
		r.joined, r.attends, r.answer = true, false, nil
		r.survives = false
	case kindAttends:
		r.attends = true
	case kindTold:
		r.asked = false
		r.answer, _ = inquiry.Decode(m.Data) // nonsense is no answer
	case kindFinalized:
		r.joined, r.attends, r.finalized = false, false, true
	case kindWaiting:
		v.waiter = m.Rank
	case kindAborted:
		r.aborted = true
		delay, changed = v.aborted(m)
	case kindExited:
		r.exited = true
		if !r.aborted {
			delay, changed = v.exited(m, r)
		}
	}
	v.ranks[m.Rank] = r
	if v.waiter >= 0 && v.leaver >= 0 && !v.final {
		return 0, v.deserted()
	}
	return delay, changed
}

func (v *verdict) aborted(m message) (time.Duration, bool) {
	verb := "aborted"
	if m.Code == 0 {
		verb = "ended"
	}
	why := fmt.Sprintf("%s %s the job with code %d.", v.name(m.Rank), verb, m.Code)
	if text := strings.TrimSpace(m.Text); text != "" {
		why = fmt.Sprintf("%s %s the job: %s", v.name(m.Rank), verb, text)
	}
	why += v.limits(m.Rank)
	if !m.PeerLost {
		return 0, v.fail(pmi.ExitStatus(m.Code), why)
	}
	if v.failure != nil {
		return 0, false
	}
	v.failure = &Failure{Status: pmi.ExitStatus(m.Code), Message: why}
	return causeTimeout, true
}

func (v *verdict) exited(m message, r rankState) (time.Duration, bool) {
	death := v.death(m)
	why := death.Message + ", so the job was ended. "
	switch {
	case m.Signal != 0:
		return 0, v.fail(death.Status, why+signalAdvice(m.Signal)+v.limits(m.Rank))
	case m.Code != 0:
		delay := courtesy
		if r.joined {
			delay = 0
		}
		return delay, v.fail(death.Status, why+"Look for the reason in its output, which --tag-output marks."+v.limits(m.Rank))
	case r.joined:
		return 0, v.fail(death.Status, why+"Call MPI_Finalize before exiting, or in Go return from mpi.Main.")
	case v.leaver < 0:
		v.leaver = m.Rank
	}
	return 0, false
}

// death words the exit of a rank, for when that is a failure.
func (v *verdict) death(m message) *Failure {
	name := v.name(m.Rank)
	switch {
	case m.Signal != 0:
		return &Failure{Status: 128 + int(m.Signal), Message: fmt.Sprintf("%s was killed by signal %d (%s)", name, int(m.Signal), unix.SignalName(m.Signal))}
	case m.Code != 0:
		return &Failure{Status: m.Code, Message: fmt.Sprintf("%s exited with status %d", name, m.Code)}
	}
	return &Failure{Status: StatusFailed, Message: name + " exited without calling finalize"}
}

// deserted fails a job whose barrier can never end.
func (v *verdict) deserted() bool {
	when, advice := "before calling init", "Every rank must call init and finalize if any does."
	if v.ranks[v.leaver].finalized {
		when, advice = "after finalize", "Every rank must run the same number of parallel programs."
	}
	return v.fail(StatusFailed, fmt.Sprintf("%s exited %s while rank %d waits for it, so the job was ended. %s",
		v.name(v.leaver), when, v.waiter, advice))
}

func signalAdvice(signal syscall.Signal) string {
	switch signal {
	case syscall.SIGKILL:
		return "If nobody killed it, the host or its cgroup may have run out of memory: see dmesg."
	case syscall.SIGXFSZ:
		return "A file, or its shared memory, outgrew ulimit -f."
	case syscall.SIGSEGV, syscall.SIGBUS, syscall.SIGILL, syscall.SIGFPE, syscall.SIGABRT:
		return "It crashed: see its output, or run it with ulimit -c unlimited for a core file."
	}
	return "Look for what sent the signal, or handle it in the program."
}

func (v *verdict) name(rank int) string {
	at := v.plan.ranks[rank]
	return fmt.Sprintf("rank %d (%s, pid %d on %s)", rank, v.plan.job.Apps[at.app].Argv[0], v.ranks[rank].pid, at.site.host.Name)
}

func (v *verdict) limits(rank int) string { return v.plan.ranks[rank].site.limits }

// stillRunning is a clause that lists the ranks which have not exited, if any.
func (v *verdict) stillRunning() string {
	var running []int
	for rank := range v.plan.ranks {
		if r := v.ranks[rank]; r.pid != 0 && !r.exited {
			running = append(running, rank)
		}
	}
	switch len(running) {
	case 0:
		return ""
	case 1:
		return fmt.Sprintf(", with rank %d still running", running[0])
	}
	return fmt.Sprintf(", with ranks %.200s still running", ranges.Format(running))
}
