package check

import (
	"cmp"
	"maps"
	"slices"

	"github.com/gomca/gomca/internal/runtime/observe"
	"github.com/gomca/gomca/mca/pml"
)

// Series names the collectives that some ranks begin in one order: those of a communicator, or the starts of a persistent one.
type Series struct {
	Context    uint32
	Serial     int64 // tells the communicator from others that have had its context
	Persistent int32 // its number on the communicator, or 0
}

// Turn is a collective that ends once each of its members has begun it.
type Turn struct {
	Series  Series
	Number  uint32
	Name    string
	Members []int32
	Held    bool // without the check, a rank might leave it before the others have come
}

// Wait is a call that is blocked until enough of some operations have ended.
type Wait struct {
	checker *Checker
	site    *observe.Site
	of      []*pml.Request
	enough  int
}

// Block notes a wait, until Unblock. It returns nil on the library's own goroutines.
func (c *Checker) Block(enough int, of ...*pml.Request) *Wait {
	site := observe.Here()
	if site == nil {
		return nil
	}
	c.events++
	w := &Wait{c, site, of, enough}
	c.waits[w] = true
	return w
}

// Unblock ends the wait, which may be nil.
func (w *Wait) Unblock() {
	if w != nil {
		w.checker.events++
		delete(w.checker.waits, w)
	}
}

// state is all that a blocked rank has done, and what could let it do more.
type state struct {
	Finalizing  bool // and so it will begin nothing more
	Waits       []blockedCall
	Transfers   []transfer // that have not ended, one for each envelope and direction
	Sent, Taken map[int32]uint64
	Turns       []Turn // the latest of each series, by Series and Number
}

// blockedCall is a Wait.
type blockedCall struct {
	Site   string
	Enough int
	Needs  []need
}

// need is an operation that ends with a collective, or no sooner than one of some transfers.
type need struct {
	Site      string // where it was begun
	Comm      string
	Turn      *Turn      `json:",omitempty"`
	Transfers []transfer `json:",omitempty"`
}

// transfer is a send, a receive or a probe, as the program has asked for it.
type transfer struct {
	Op pml.Op
	pml.Envelope
	Comm    string
	Bytes   int     // of a send
	Sources []int32 `json:",omitempty"` // of a receive from any source that is waited for
}

// blockedState returns nil if the rank may do more by itself, or waits for something that is not followed here.
func (c *Checker) blockedState() *state {
	s := &state{Finalizing: c.finalizing, Sent: c.sent, Taken: c.taken}
	if !c.finalizing {
		for w := range c.waits {
			call, blocked := c.describe(w)
			if !blocked {
				return nil
			}
			s.Waits = append(s.Waits, call)
		}
		if s.Waits == nil || c.rank.Threads() != len(s.Waits) {
			return nil
		}
	}
	listed := map[[2]pml.Envelope]bool{}
	for _, m := range c.unfinishedMessages() {
		if key := [2]pml.Envelope{m.Envelope, {Tag: int32(m.Op)}}; !listed[key] {
			listed[key] = true
			s.Transfers = append(s.Transfers, m.transfer())
		}
	}
	for series, number := range c.Turns {
		s.Turns = append(s.Turns, Turn{Series: series, Number: number})
	}
	return s
}

// unfinishedMessages returns the oldest first.
func (c *Checker) unfinishedMessages() []*message {
	return slices.SortedFunc(maps.Values(c.messages), func(a, b *message) int { return cmp.Compare(a.serial, b.serial) })
}

func (c *Checker) describe(w *Wait) (call blockedCall, blocked bool) {
	call = blockedCall{Site: w.site.String(), Enough: w.enough}
	for _, key := range w.of {
		if n, known := c.needOf(key); known {
			call.Needs = append(call.Needs, n)
		} else {
			call.Enough-- // it has ended, or may at any time
		}
	}
	return call, call.Enough > 0
}

func (c *Checker) needOf(key *pml.Request) (n need, known bool) {
	if key.Completion.Done() {
		return n, false
	}
	parts := []*pml.Request{key}
	if m := c.messages[key]; m != nil {
		n.Site = m.site.String()
	} else if r := c.requests[key]; r != nil && r.handle.Pending() {
		n.Site, n.Turn, parts = r.site.String(), r.turn, r.parts
	}
	if n.Turn != nil {
		n.Comm = c.rank.ContextName(n.Turn.Series.Context)
		return n, true
	}
	for _, part := range parts {
		switch m := c.messages[part]; {
		case m == nil:
		case m.Op == pml.RecvClaimed || m.Op == pml.TryProbe || m.Op == pml.TryClaim:
			return n, false
		default:
			t := m.transfer()
			if t.Peer == pml.AnySource {
				t.Sources = m.peers
			}
			n.Transfers = append(n.Transfers, t)
		}
	}
	return n, n.Transfers != nil
}

func (m *message) transfer() transfer {
	t := transfer{Op: m.original.Op, Envelope: m.Envelope, Comm: m.checker.rank.ContextName(m.Envelope.Context)}
	if t.Op.Sends() {
		t.Bytes = m.data.Size()
	}
	return t
}

// BufferedSends returns the copies of buffered sends that have not been received.
func (c *Checker) BufferedSends() (copies []*pml.Request) {
	for key := range c.messages {
		if key.Op == pml.SendBuffered {
			copies = append(copies, key)
		}
	}
	return copies
}
