// Package check finds the mistakes of a program that MPI lets pass, for mcarun --check.
//
// Each of the program's messages gets a header with its types and its call site, and is sent
// synchronously: message.go. Each request keeps its buffers until the program has seen it
// end: request.go and memory.go. Ranks that are blocked tell rank 0 what they wait for, which
// proves a deadlock or does not: state.go, watch.go and deadlock.go. The first mistake ends the job.
package check

import (
	"fmt"

	"github.com/gomca/gomca/internal/runtime/observe"
	"github.com/gomca/gomca/mca/pml"
	"github.com/gomca/gomca/mca/progress"
)

// Rank is what a checker needs of its rank. The functions are called with the engine locked.
type Rank struct {
	Rank, Size int
	Engine     *progress.Engine
	PML        pml.Module // for the program's messages
	Control    pml.Module // for the checker's own, which no statistics count
	// ContextName is what a user knows a context by.
	ContextName func(context uint32) string
	// Threads counts the program's goroutines or threads that could make a call. It errs upwards.
	Threads func() int
}

// Checker checks one rank. Its methods need the engine's lock, unless a comment says otherwise.
type Checker struct {
	rank Rank
	// Turns yields how many collectives the rank has begun in each series.
	Turns func(yield func(Series, uint32) bool)

	messages map[*pml.Request]*message // that have not ended, by the request that they stand for
	claimed  map[uint64]*message       // by a matched probe, and not yet received
	requests map[*pml.Request]*request
	memory   memory
	waits    map[*Wait]bool
	// Each message that has been matched adds a hash of its envelope to its sender's sum and to its receiver's.
	sent, taken map[int32]uint64

	events     uint64 // counts the changes to all the above
	finalizing bool
	watch      watch
}

// Start returns a checker, whose goroutine runs until Finish. Call it unlocked, during Init.
func Start(rank Rank) *Checker {
	observe.Enable()
	c := &Checker{
		rank: rank, Turns: func(func(Series, uint32) bool) {},
		messages: map[*pml.Request]*message{}, claimed: map[uint64]*message{}, requests: map[*pml.Request]*request{},
		waits: map[*Wait]bool{}, sent: map[int32]uint64{}, taken: map[int32]uint64{},
	}
	c.startWatch()
	return c
}

// Kind is a kind of mistake, in the words of its report.
type Kind string

// The kinds of mistake.
const (
	TypesDiffer    Kind = "types that differ between a send and its receive"
	NeverReceived  Kind = "a message that is never received"
	NeverCompleted Kind = "a request that is never completed"
	BufferChanged  Kind = "a buffer that changed while it was in use"
	BufferShared   Kind = "a buffer that two operations use at once"
	CollectiveRace Kind = "collectives that race on one communicator"
	NeedsBuffering Kind = "a send that can end only if it is buffered"
	Deadlock       Kind = "a deadlock"
)

// Mistake is the error with which a checker ends the job.
type Mistake struct {
	Kind    Kind
	Details string // indented lines
}

func (m *Mistake) Error() string { return fmt.Sprintf("--check found %s:\n%s", m.Kind, m.Details) }

// Fail ends the job with a mistake that is told in those lines.
func (c *Checker) Fail(kind Kind, lines ...string) { c.rank.Engine.Fail(mistake(kind, lines...)) }

func mistake(kind Kind, lines ...string) *Mistake {
	m := &Mistake{Kind: kind}
	for i, line := range lines {
		if i > 0 {
			m.Details += "\n"
		}
		m.Details += "  " + line
	}
	return m
}

// Here words a call of this rank's.
func (c *Checker) Here(site *observe.Site) string {
	return fmt.Sprintf("rank %d, %v", c.rank.Rank, site)
}

// envelopeWords gives "rank 1 with tag 5 on world".
func (c *Checker) envelopeWords(e pml.Envelope) string {
	return fmt.Sprintf("rank %d with tag %d on %s", e.Peer, e.Tag, c.rank.ContextName(e.Context))
}
