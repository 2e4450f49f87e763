// Package inquiry is what ranks tell their launcher about themselves, and how
// the launcher words it: why a job hangs, and how much it has communicated.
package inquiry

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"time"
)

// StatsVar is the environment variable by which a launcher asks ranks to count
// their traffic, and to give an answer unasked when they finalize.
const StatsVar = "GOMCA_STATS"

// Answer is one rank's account of itself. Every peer is a rank of the job.
type Answer struct {
	Calls   []Counted[string] // where its goroutines are, as "in mpi.Recv at main.go:12"
	Items   []Counted[Item]
	More    int      // items that are left out
	Moving  bool     // an operation ended while it looked
	Stopped []string // its plugins that a signal or a debugger has stopped

	Traffic map[string]Traffic // by transport
	Waited  time.Duration
	Lived   time.Duration // since the end of Init
	// SentAtMost stands in for Traffic in a rank that does not count its messages.
	SentAtMost *int64
}

// Counted is a value, and how often it occurs.
type Counted[T any] struct {
	Value T
	Count int
}

// Traffic is what a rank has sent.
type Traffic struct{ Messages, Bytes int64 }

// Plus adds other.
func (t Traffic) Plus(other Traffic) Traffic {
	return Traffic{t.Messages + other.Messages, t.Bytes + other.Bytes}
}

// Kind is a kind of Item. The order is that of their interest.
type Kind uint8

// The kinds of item, with the fields that each uses beside Awaited.
const (
	Collective Kind = iota // Name, Comm, First, and Peer for a rank that it lacks
	Finalize               // none: it lacks every rank that is not there too
	Receive                // Peer, Tag, Comm
	Probe                  // the same
	Send                   // the same, and Bytes
	Memory                 // Name: a condition on the rank's own memory
	Held                   // as Send: a message that no receive has matched
)

// Any, as a peer or a tag, names none in particular.
const Any = -1

// Item is an operation that has not ended, or a message that is held.
type Item struct {
	Kind      Kind
	Awaited   bool // a call is blocked on it
	Name      string
	Peer, Tag int
	Bytes     int
	Comm      string
	First     int // the communicator's first rank, since disjoint ones can share a name
}

func compareItems(a, b Item) int {
	switch {
	case a.Awaited && !b.Awaited:
		return -1
	case b.Awaited && !a.Awaited:
		return 1
	}
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Comm, b.Comm), cmp.Compare(a.Name, b.Name),
		cmp.Compare(a.Tag, b.Tag), cmp.Compare(a.Peer, b.Peer), cmp.Compare(a.Bytes, b.Bytes))
}

// maxOfKind bounds the items of one kind in an answer, which must fit a line of PMI.
const maxOfKind = 32

// SetItems keeps the first items of each kind.
func (a *Answer) SetItems(counts map[Item]int) {
	var kept [Held + 1]int
	for _, item := range slices.SortedFunc(maps.Keys(counts), compareItems) {
		kept[item.Kind]++
		if kept[item.Kind] > maxOfKind {
			a.More += counts[item]
		} else {
			a.Items = append(a.Items, Counted[Item]{item, counts[item]})
		}
	}
}

// Encode returns the answer's bytes.
func (a *Answer) Encode() []byte {
	data, _ := json.Marshal(a) // it holds nothing that can fail
	return data
}

// Decode undoes Encode.
func Decode(data []byte) (*Answer, error) {
	a := new(Answer)
	if err := json.Unmarshal(data, a); err != nil {
		return nil, err
	}
	return a, nil
}
