// Package jobview lets a user look at a running job: mcarun serves a view of it, and mcainfo fetches and prints that.
package jobview

import (
	"time"

	"github.com/gomca/gomca/internal/runtime/inquiry"
)

// Version is that of the JSON. It changes only if a field goes, or changes its meaning.
const Version = 1

// View is a job at one moment. A time is in seconds.
type View struct {
	Version int     `json:"version"`
	PID     int     `json:"pid"` // mcarun's
	Command string  `json:"command"`
	Seconds float64 `json:"seconds"`
	Ranks   []Rank  `json:"ranks"`
	Cycle   []int   `json:"cycle,omitempty"` // of ranks, each of which waits for the next
}

// Rank is one rank of a view.
type Rank struct {
	Rank  int      `json:"rank"`
	Host  string   `json:"host"`
	PID   int      `json:"pid"`
	State string   `json:"state"` // its present calls, or why it has not answered
	Waits []string `json:"waits"`
	// Figures is nil if it has not answered, or is still in Init.
	*Figures
}

// Figures are a rank's totals since Init.
type Figures struct {
	Seconds float64 `json:"seconds"`
	Waiting float64 `json:"waiting"`
	Bytes   int64   `json:"bytes"`
	// Messages is nil if the job does not count them. Bytes is then an upper bound.
	Messages *int64 `json:"messages,omitempty"`
}

func newView(pid int, command string, age time.Duration, ranks []inquiry.Rank) *View {
	stories, cycle := inquiry.Stories(ranks)
	v := &View{Version: Version, PID: pid, Command: command, Seconds: age.Seconds(), Ranks: []Rank{}, Cycle: cycle}
	for number, r := range ranks {
		story := stories[number]
		v.Ranks = append(v.Ranks, Rank{number, r.Host, r.PID, story[0], story[1:], figuresOf(r.Answer)})
	}
	return v
}

func figuresOf(a *inquiry.Answer) *Figures {
	if a == nil || a.Lived == 0 {
		return nil
	}
	f := &Figures{Seconds: a.Lived.Seconds(), Waiting: a.Waited.Seconds()}
	if a.SentAtMost != nil {
		f.Bytes = *a.SentAtMost
		return f
	}
	var sent inquiry.Traffic
	for _, traffic := range a.Traffic {
		sent = sent.Plus(traffic)
	}
	f.Bytes, f.Messages = sent.Bytes, &sent.Messages
	return f
}
