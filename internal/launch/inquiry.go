package launch

import (
	"strings"
	"syscall"
	"time"

	"github.com/gomca/gomca/internal/launch/console"
	"github.com/gomca/gomca/internal/runtime/inquiry"
)

// answerTimeout is how long ranks have to say what they wait for.
const answerTimeout = time.Second

// inquest is the questioning of a job that is about to be ended.
type inquest struct {
	signal syscall.Signal // that ends it
	endAt  <-chan time.Time
}

// inquire is an interrupt that first asks the ranks what they wait for.
func (h *head) inquire(status int, why string, signal syscall.Signal) {
	if !h.verdict.fail(status, why) || !h.placed {
		h.end(signal)
		return
	}
	h.stopAt, h.inquest = nil, inquest{signal, time.After(answerTimeout)}
	h.ask()
}

// ask has the ranks say what they wait for, which also makes them report.
func (h *head) ask() {
	for rank, r := range h.verdict.ranks {
		r.asked = r.attends
		h.verdict.ranks[rank] = r
	}
	h.broadcast(message{Kind: kindAsk})
}

// answersOwed reports whether some rank may still answer.
func (h *head) answersOwed() bool {
	for _, r := range h.verdict.ranks {
		if r.owesAnswer() {
			return !h.stopped && h.running > 0
		}
	}
	return false
}

// advanceInquest ends the questioning once nobody is left to answer, or if
// it is late.
func (h *head) advanceInquest(late bool) {
	if h.inquest.endAt == nil || !late && h.answersOwed() {
		return
	}
	heard := false
	for _, r := range h.verdict.ranks {
		heard = heard || r.attends
	}
	if heard {
		h.verdict.failure.Message += "\n" + strings.TrimSuffix(inquiry.Hang(h.verdict.accounts()), "\n")
	}
	h.inquest.endAt = nil
	if !h.stopped {
		h.end(h.inquest.signal)
	}
}

func (r rankState) owesAnswer() bool { return r.attends && !r.exited && r.asked }

// accounts gives each rank's answer, or the reason why it has none.
func (v *verdict) accounts() []inquiry.Rank {
	ranks := make([]inquiry.Rank, len(v.plan.ranks))
	for rank := range ranks {
		r, account := v.ranks[rank], &ranks[rank]
		account.Host, account.PID = v.plan.ranks[rank].site.host.Name, r.pid
		switch {
		case r.owesAnswer():
			account.Fate = "does not answer: it is stopped or starved of CPU, or its host is silent"
		case r.attends && !r.asked && r.answer != nil:
			account.Answer = r.answer
		case r.exited:
			account.Fate = "has exited"
		case r.attends:
			account.Fate = "is in Init"
		case r.finalized:
			account.Fate = "has finalized"
		case r.joined:
			account.Fate = "cannot be asked, since it is not built with gomca"
		case r.pid != 0:
			account.Fate = "has not called Init"
		default:
			account.Fate = "has not started"
		}
	}
	return ranks
}

// showStats prints the statistics after the ranks' output.
func (h *head) showStats() {
	ranks := make([]inquiry.Rank, len(h.plan.ranks))
	for rank := range ranks {
		ranks[rank].Answer = h.verdict.ranks[rank].answer
	}
	h.screen.show(message{Rank: console.Launcher, Stream: console.Stderr, Data: []byte(inquiry.Stats(ranks))})
}

// Look asks a running job what its ranks do, and takes the answer. It has room
// for that, and gets none if the job ends first.
type Look chan<- []inquiry.Rank

// looking is a questioning after which the job goes on.
type looking struct {
	then  []func()
	endAt <-chan time.Time
}

// afterAnswers asks the ranks, unless they are being asked, and calls then when all have answered or are late.
func (h *head) afterAnswers(timeout time.Duration, then func()) {
	if h.looking.endAt == nil {
		h.looking.endAt = time.After(timeout)
		h.ask()
	}
	h.looking.then = append(h.looking.then, then)
	h.advanceLooks(false)
}

func (h *head) advanceLooks(late bool) {
	if h.looking.endAt == nil || !late && h.answersOwed() {
		return
	}
	waiting := h.looking.then
	h.looking = looking{}
	for _, then := range waiting {
		then()
	}
}

func (h *head) look(reply Look) {
	h.afterAnswers(answerTimeout, func() { reply <- h.verdict.accounts() })
}
