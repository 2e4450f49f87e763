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
	for rank, r := range h.verdict.ranks {
		if r.attends {
			r.answer = nil // an earlier program's statistics
			h.verdict.ranks[rank] = r
		}
	}
	h.stopAt, h.inquest = nil, inquest{signal, time.After(answerTimeout)}
	h.broadcast(message{Kind: kindAsk})
}

// advanceInquest ends the questioning once nobody is left to answer, or if
// it is late.
func (h *head) advanceInquest(late bool) {
	if h.inquest.endAt == nil {
		return
	}
	heard := false
	for _, r := range h.verdict.ranks {
		if r.owesAnswer() && !late && !h.stopped && h.running > 0 {
			return
		}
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

func (r rankState) owesAnswer() bool { return r.attends && !r.exited && r.answer == nil }

// accounts gives each rank's answer, or the reason why it has none.
func (v *verdict) accounts() []inquiry.Rank {
	ranks := make([]inquiry.Rank, len(v.plan.ranks))
	for rank := range ranks {
		switch r, account := v.ranks[rank], &ranks[rank]; {
		case r.owesAnswer():
			account.Fate = "does not answer: it is stopped or starved of CPU, or its host is silent"
		case r.attends && r.answer != nil:
			account.Answer = r.answer
		case r.exited:
			account.Fate = "has exited"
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
