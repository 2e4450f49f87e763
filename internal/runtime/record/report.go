// Package record keeps a rank's part of a profile or a trace, and sends it to the
// launcher in reports. Each holds what is new since the last, so a rank's memory is
// bounded, and a rank that dies has told nearly all.
package record

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"math/bits"
	"os"
	"time"

	"github.com/gomca/gomca/internal/runtime/inquiry"
)

// Options are what a launcher wants of each rank. The zero value is nothing.
type Options struct {
	Calls   bool // for a profile or a trace
	Events  int  // the most that the whole job may add to a timeline
	Pprof   bool // Go's CPU and heap profiles
	GoTrace bool // Go's execution trace
}

// optionsVar has the version of Report in its name, so that a rank of another release records nothing.
const optionsVar = "GOMCA_RECORD_1"

// Export is the entry of the environment that gives ranks the options.
func (o Options) Export() string {
	text, _ := json.Marshal(o) // it holds nothing that can fail
	return optionsVar + "=" + string(text)
}

// Wanted returns the options that the launcher has exported.
func Wanted() (o Options) {
	if text := os.Getenv(optionsVar); text != "" && json.Unmarshal([]byte(text), &o) != nil {
		return Options{}
	}
	return o
}

// Report is what a rank has done between From and To. Instants are those of
// observe.Now, and a site is the ID of an entry of Sites, in this report or an earlier one.
type Report struct {
	From, To int64
	InCalls  time.Duration // in which some goroutine was in a call
	Last     bool          // the rank has finalized
	Counters

	Sites    []Site
	Usage    []Usage
	Waits    []Wait
	Arrivals []Arrival

	Spans     []Span
	Open      []Span // calls that have not ended by To
	Ends      []End
	Truncated bool // the timeline has reached its limit

	Files map[string][]byte // bytes to append, by the suffix of a file's name
}

// Counters are those that the rank's statistics keep.
type Counters struct {
	Waited time.Duration
	Sent   map[int]inquiry.Traffic // by peer
	Sizes  Sizes
}

// since leaves what has been added to earlier.
func (c Counters) since(earlier Counters) Counters {
	added := Counters{Waited: c.Waited - earlier.Waited, Sent: map[int]inquiry.Traffic{}}
	for peer, now := range c.Sent {
		if then := earlier.Sent[peer]; now != then {
			added.Sent[peer] = inquiry.Traffic{Messages: now.Messages - then.Messages, Bytes: now.Bytes - then.Bytes}
		}
	}
	for class := range c.Sizes {
		added.Sizes[class] = c.Sizes[class] - earlier.Sizes[class]
	}
	return added
}

// Sizes counts messages by the number of bits in their length.
type Sizes [64]int64

// Add counts a message.
func (s *Sizes) Add(bytes int) { s[bits.Len(uint(bytes))%len(s)]++ }

// Merge adds all of other.
func (s *Sizes) Merge(other *Sizes) {
	for class, count := range other {
		s[class] += count
	}
}

// Site gives the words for an ID.
type Site struct {
	ID          int
	Call, Place string
}

// Usage sums up the calls from one site.
type Usage struct {
	Site          int
	Calls, Bytes  int64
	Time, Longest time.Duration
}

// Wait is the time for which the calls from a site were blocked on messages from a peer, or to it.
type Wait struct {
	Site, Peer int
	Sending    bool
	Time       time.Duration
}

// Instance names one collective, alike on all its ranks.
type Instance struct {
	Series, Number uint64
	Ranks          int
}

// Arrival is a rank's stay in a collective.
type Arrival struct {
	Instance
	Site         int
	Began, Ended int64
}

// Span is a call on the timeline.
type Span struct {
	Site, Thread, Bytes int
	Began, Ended        int64
}

// End is where an arrow of the timeline begins or ends.
type End struct {
	Message  uint64 // the same at both ends
	Received bool
	Thread   int
	At       int64
}

// Shift moves every instant, to another host's clock.
func (r *Report) Shift(by time.Duration) {
	move := func(began, ended *int64) { *began, *ended = *began+int64(by), *ended+int64(by) }
	move(&r.From, &r.To)
	for i := range r.Arrivals {
		move(&r.Arrivals[i].Began, &r.Arrivals[i].Ended)
	}
	for _, spans := range [][]Span{r.Spans, r.Open} {
		for i := range spans {
			move(&spans[i].Began, &spans[i].Ended)
		}
	}
	for i := range r.Ends {
		r.Ends[i].At += int64(by)
	}
}

func (r *Report) encode() []byte {
	var data bytes.Buffer
	_ = gob.NewEncoder(&data).Encode(r) // it holds nothing that can fail
	return data.Bytes()
}

// Decode reads what a recorder has sent.
func Decode(data []byte) (*Report, error) {
	r := new(Report)
	return r, gob.NewDecoder(bytes.NewReader(data)).Decode(r)
}
