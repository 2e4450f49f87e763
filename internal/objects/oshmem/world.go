// Package oshmem is OpenSHMEM 1.5 on untyped bytes, for every interface above it.
//
// A PE has one segment of shared memory:
//
//	0          the heap
//	then       a page of control words
//	then       the program's own variables, if it asks for them to be symmetric
//
// An operation on a PE whose segment is mapped is a copy or an instruction, and
// takes no lock. Any other goes to the spml's carrier.
package oshmem

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"

	"github.com/gomca/gomca/internal/objects/comm"
	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/internal/runtime/observe"
	"github.com/gomca/gomca/internal/runtime/stack"
	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/mca/shm"
	"github.com/gomca/gomca/mca/spml"
	"github.com/gomca/gomca/params"
)

// pageSize is a multiple of every host's, so that all lay segments out alike.
const pageSize = 64 << 10

// World is this PE's part of an OpenSHMEM job.
type World struct {
	finalized  atomic.Bool
	process    *core.Process
	engine     *progress.Engine
	own        spml.Segment
	segments   *stack.Segments
	tally      *core.Tally // nil unless the launcher wants statistics
	heap       heap
	whole      *Block // all of the segment
	variables  *Block
	quickLooks int

	team, shared *Team
	context      *Context
	contexts     sync.Map      // the set of those not destroyed
	activeSets   sync.Map      // the *Team of each Members
	gates        sync.Map      // the channel of each lock, by its offset
	turn         atomic.Uint32 // where the next search for any flag begins

	sleepers sleepers // they need the engine's lock
}

// Options are what a PE starts with.
type Options struct {
	CommandLine []params.Setting
	// Variables, if not empty, are whole pages of the program's own memory that are
	// to be symmetric. Init calls Remap, which must copy them to that offset of the
	// file, and map that part of the file in their place.
	Variables []byte
	Remap     func(file *os.File, offset int) error
	// Mapped, if not nil, is told of the heap, which maps the start of that file
	// for as long as the process lasts.
	Mapped func(file *os.File, heap []byte) error
}

var session struct {
	sync.Mutex
	world *World
	users int
	err   error // why it cannot start any more
}

// Init joins the job, together with every other PE. A later call returns the
// same world, and each needs its own Finalize.
func Init(options Options) (*World, error) {
	defer observe.Begin().End()
	session.Lock()
	defer session.Unlock()
	if session.world == nil && session.err == nil {
		session.world, session.err = join(options)
	}
	if session.err != nil {
		return nil, session.err
	}
	session.users++
	return session.world, nil
}

func join(options Options) (*World, error) {
	p, err := core.Join(options.CommandLine)
	if err != nil {
		return nil, err
	}
	w := &World{process: p, engine: p.Engine}
	if err := w.start(options); err != nil {
		if p.Size() > 1 {
			p.Fail(err) // the others may be waiting for this PE
		}
		return nil, errors.Join(err, p.Leave())
	}
	return w, nil
}

func (w *World) start(options Options) error {
	size, err := heapSize(os.Getenv)
	if err != nil {
		return err
	}
	w.team = &Team{world: w, comm: comm.ShmemWorld.Of(w.process), predefined: true}
	err = w.team.agree(nil, callInit, term{"the size of the heap (SHMEM_SYMMETRIC_SIZE)", size}, term{"the size of the program's variables", len(options.Variables)})
	if err != nil {
		return err
	}
	if err := w.makeSegment(shm.AlignUp(size, pageSize), options); err != nil {
		return fmt.Errorf("PE %d cannot make a heap of %d bytes (SHMEM_SYMMETRIC_SIZE): %w", w.PE(), size, err)
	}
	w.tally = w.process.NewTally(w.process.Stack.OneSidedTransport)
	w.segments, err = w.process.Stack.StartSPML(context.Background(), w.own)
	if err != nil {
		return err
	}
	w.heap.device.open(w.segments.Carrier, w.heap.size)
	w.process.AllowForRelays(w.segments.Relays)
	w.quickLooks = quickLooks(w.segments.Carrier == nil, w.engine.Options().Crowded)
	if err := w.makeTeams(); err != nil {
		return err
	}
	w.context, err = w.team.NewContext()
	if err == nil && w.PE() == 0 {
		w.greet()
	}
	return err
}

func (w *World) makeSegment(heapSize int, options Options) (err error) {
	variables := heapSize + pageSize
	size := variables + shm.AlignUp(len(options.Variables), pageSize)
	w.own, err = w.process.Stack.MakeSegment(heapSize, size, MaxAlign)
	if err != nil {
		return err
	}
	w.heap.start(heapSize)
	w.sleepers.start(w.engine, w.own.Bytes[heapSize:])
	w.whole = w.newBlock(0, 1, w.own.Bytes)
	if options.Mapped != nil && heapSize > 0 && w.own.Allocator == nil {
		if err := options.Mapped(w.own.File, w.own.Bytes[:heapSize]); err != nil {
			return err
		}
	}
	if len(options.Variables) == 0 {
		return nil
	}
	w.variables = w.newBlock(variables, 1, options.Variables)
	return w.process.Remap(w.team.Sync, func() error { return options.Remap(w.own.File, variables) })
}

func (w *World) makeTeams() (err error) {
	first := w.PE()
	for rank, segment := range w.segments.Mapped {
		p := peer{segment: segment, rank: rank}
		if segment != nil {
			p.watched, first = shm.Word(segment, w.heap.size+watchEndOffset), min(first, rank)
		}
		w.team.peers = append(w.team.peers, p)
	}
	w.shared, err = w.team.split(first, 0)
	if err == nil {
		w.shared.predefined = true
	}
	return err
}

// Finalize undoes one Init. The last quiets every context, waits for every PE,
// and leaves the job. The memory stays readable.
func (w *World) Finalize() error {
	defer observe.Begin().End()
	session.Lock()
	defer session.Unlock()
	if session.users == 0 {
		return ErrFinalized
	}
	session.users--
	if session.users > 0 {
		return nil
	}
	session.err = ErrFinalized
	var err error
	for c := range w.contexts.Range {
		err = cmp.Or(err, c.(*Context).Quiet())
	}
	if err != nil {
		return err
	}
	return w.process.LeaveAfter(w.close)
}

// close waits for every PE, after which none reaches this one's memory.
func (w *World) close() error {
	if err := w.team.agree(nil, callFinalize); err != nil {
		return err
	}
	w.finalized.Store(true)
	w.heap.close(w.whole, w.variables)
	return nil
}

// failure is the reason why the engine has stopped.
func (w *World) failure() error {
	w.engine.Lock()
	defer w.engine.Unlock()
	return w.process.Err()
}

// Abort ends the whole job with that status and message. It does not return.
func (w *World) Abort(status int, message string) { w.process.Abort(status, message) }

// PE is this process's number in the job.
func (w *World) PE() int { return w.process.Rank() }

// NPEs is the number of PEs in the job.
func (w *World) NPEs() int { return w.process.Size() }

// Team is the team of all PEs.
func (w *World) Team() *Team { return w.team }

// Shared is the team of the PEs whose memory is mapped here.
func (w *World) Shared() *Team { return w.shared }

// Context is the default context.
func (w *World) Context() *Context { return w.context }
