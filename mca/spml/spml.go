// Package spml is the contract of the layer that gives OpenSHMEM its one-sided
// operations. A job has one spml, and opens it only if it uses OpenSHMEM.
//
// Each rank makes one segment of shared memory, of the same size on all, and a
// place is named by a rank and an offset. An spml gives access to the others'
// segments in one of two ways. It hands over those of its host, which the rank
// then maps, and leaves the rest to the framework, which reaches them over btls.
// Or it carries every operation itself.
//
// Allocation, teams, waiting and the checking of arguments are above it.
package spml

import (
	"cmp"
	"context"
	"os"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/mca/shm"
	"github.com/gomca/gomca/params"
)

// Component describes an spml.
type Component struct {
	Name     string
	Version  string
	Aliases  []string
	Priority int // from 0 to 100; the default of spml_NAME_priority
	// Relays must be set if, and only if, Start returns a Carrier.
	Relays bool
	Needs  mca.Needs
	Params []params.Decl
	// Open registers Env.Segment. It declines by returning an error from
	// [mca.Unavailable].
	Open func(Env) (Module, error)
}

// Info describes the component.
func (c Component) Info() mca.Info {
	return mca.Info{
		Framework: "spml", Name: c.Name, Version: cmp.Or(c.Version, mca.Version), Aliases: c.Aliases,
		Priority: c.Priority, Relays: c.Relays, Needs: c.Needs, Params: params.Specs(c.Params...),
	}
}

// Env is what an spml is opened with.
type Env struct {
	mca.Env
	Segment Segment
	// Engine completes a carrier's requests. A module that has a device to poll
	// adds a source to it; one that cannot go on calls its Fail.
	Engine *progress.Engine
}

// Segment is a rank's symmetric memory. It belongs to the framework, and
// outlives the module.
type Segment struct {
	File  *os.File // a sealed memfd
	Bytes []byte   // all of the file, mapped into this process
}

// Within reports whether length bytes at offset lie in a segment of that size.
func Within(offset, length uint64, size int) bool {
	return offset <= uint64(size) && length <= uint64(size)-offset
}

// Module is an open spml. Its methods are called with the engine unlocked.
type Module interface {
	// Addr is what peers need to reach this rank's segment, with its key if it has
	// one. It may hold any bytes.
	Addr() string
	// Start is called once. The job holds every rank if the component relays.
	// Otherwise it holds this rank and those with which it may share memory, and
	// the module is closed as soon as Start returns.
	Start(ctx context.Context, job mca.Job) (Access, error)
	// Close releases the module, with any context that is still open. A carrier is
	// closed when no rank has an operation under way, or when the job has failed.
	Close() error
}

// Access is the way to the peers' segments. Exactly one field is set.
type Access struct {
	// Segments has the file of each peer given to Start, in the same order, and nil
	// in this rank's place. Whoever receives the files owns them.
	Segments []*os.File
	// Carrier serves every rank, this one included.
	Carrier Carrier
}

// Carrier performs operations on the segments of a job. They complete whatever
// the target's program is doing, provided that its engine is polled.
type Carrier interface {
	// NewContext is called with the engine unlocked, from any goroutine.
	NewContext() (Context, error)
}

// Context is a stream of operations that is fenced and quieted by itself.
type Context interface {
	// Post begins r, which lies within the segment. It is called with the engine
	// locked, and never blocks. The context owns r and its data until it passes
	// r.Completion to the engine's Complete, which it may do before returning.
	// Requests may complete, and take effect, in any order.
	Post(r *Request)
	// Close is called with the engine unlocked, after a Quiet.
	Close() error
}

// Op is what a request asks for.
type Op uint8

const (
	// Put writes Data, and completes when Data may be reused. An aligned word that
	// is the whole of Data is never seen half written.
	Put Op = iota
	// Get fills Data.
	Get
	// Update applies Atomic. If Data is not empty it has the word's width, and takes
	// the word's old value. Otherwise the request may complete before its effect.
	Update
	// Fence makes the context's completed requests take effect, at each rank, before
	// those that are posted after the fence completes.
	Fence
	// Quiet completes when the context's requests that had completed before it was
	// posted have taken effect.
	Quiet
)

// Request is one operation. A completed request may be reset and posted again.
type Request struct {
	Completion progress.Completion
	Op         Op
	Rank       int
	Offset     int
	Data       []byte // not empty in a Put or a Get; it may be Go's memory, or part of the segment
	Atomic     Atomic
}

// Perform does what r asks to a segment that is mapped here. It does not complete r.
func (r *Request) Perform(segment []byte) {
	switch {
	case r.Op == Put:
		copy(segment[r.Offset:], r.Data)
	case r.Op == Get:
		copy(r.Data, segment[r.Offset:])
	case r.Op == Update && len(r.Data) > 0:
		PutWord(r.Data, r.Atomic.Fetch(segment, r.Offset))
	case r.Op == Update:
		r.Atomic.Apply(segment, r.Offset)
	default:
		shm.Fence()
	}
}
