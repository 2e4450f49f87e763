// Package window is MPI's one-sided communication on untyped bytes, for every
// interface above it.
//
// Each rank of a window has two regions: its memory, and a control block.
//
//	0     the guard, which is held during each accumulation; then room for an operand
//	128   the tickets that have been taken for the lock
//	256   the tickets that have been served
//	384   a dynamic window's table of attached memory
//
// An origin reaches each target by the quickest route that it has; see [route].
package window

import (
	"cmp"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/gomca/gomca/internal/objects/comm"
	"github.com/gomca/gomca/internal/objects/errclass"
	"github.com/gomca/gomca/internal/objects/info"
	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/internal/runtime/observe"
	"github.com/gomca/gomca/internal/runtime/onesided"
	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/mca/shm"
)

// The layout of a control block.
const (
	guardOffset   = 0
	operandOffset = 16
	takenOffset   = shm.CacheLine
	servedOffset  = 2 * shm.CacheLine
	tableOffset   = 3 * shm.CacheLine
)

// Flavor is the way in which a window got its memory.
type Flavor uint8

// The flavors.
const (
	Created   Flavor = iota // the program gave it
	Allocated               // MPI allocated it
	Shared                  // MPI allocated it, and every rank can load and store there
	Dynamic                 // the program attaches it later, and a displacement is an address
)

// Win is a window. Any goroutine may use it.
type Win struct {
	quick   []target // the targets as the short ways see them: none while calls are observed
	targets []target
	epoch   atomic.Uint32
	// pollInterval is 0 unless others may need this rank's engine or its CPU, while it spins
	// on mapped memory. Then some of the calls that such a loop makes go to the engine.
	pollInterval uint32
	calls        atomic.Uint32

	flavor  Flavor
	comm    *comm.Comm    // the window's own
	rankOf  map[int32]int // by peer
	process *core.Process
	engine  *progress.Engine
	own     exposed
	carries bool           // some target is reached through the stream
	cleanup []func() error // run in reverse order

	// These need the engine's lock.
	stream  *onesided.Stream
	writes  uint64 // given to the stream
	flushed uint64 // those of them that have taken effect
	lost    error  // the death of one of the ranks

	mu sync.Mutex
	synchronisation
	hints *info.Info
}

// route is the way to a target's memory.
type route uint8

const (
	// viaMapping copies, and takes the guard with an instruction.
	viaMapping route = iota
	// viaKernel has the kernel copy, and takes the guard with an instruction.
	viaKernel
	// viaFrames sends frames over a btl. The target accumulates by itself.
	viaFrames
	// viaDevice gives puts, gets and the atomics of the guard to the osc's carrier.
	viaDevice
)

// target is a rank of the window, as this one reaches it.
type target struct {
	memory   []byte // nil unless it is mapped
	lastDisp uint   // within its size
	unit     int
	access   atomic.Uint32
	control  []byte // nil unless it is mapped, and no device works on it

	route                 route
	size                  int
	peer                  int
	process               *shm.Process
	address               uint64 // of its memory, in that process
	region, controlRegion int

	mailbox       *mailbox     // nil unless the route is viaKernel, and the target may have a CPU
	misses, skips atomic.Int32 // of that mailbox: in a row, and left to go

	lock     lockMode // it needs Win.mu
	ticket   [8]byte  // takes a carrier's answer
	verified verified // it needs the engine's lock
}

// Flavor says how the window was made.
func (w *Win) Flavor() Flavor { return w.flavor }

// Group has the window's ranks.
func (w *Win) Group() *comm.Group { return w.comm.Group() }

// Rank is this process's rank in the window.
func (w *Win) Rank() int { return w.comm.Rank() }

// Local is this rank's memory.
func (w *Win) Local() []byte { return w.own.memory }

// Unit is the length in bytes of a displacement into this rank's memory.
func (w *Win) Unit() int { return w.targets[w.Rank()].unit }

// Query returns a rank's memory, or nil if it is not mapped here, and its unit. For
// core.ProcNull it picks the first rank that has any.
func (w *Win) Query(rank int) (memory []byte, unit int, err error) {
	if err := w.Check(); err != nil {
		return nil, 0, err
	}
	if w.flavor == Dynamic {
		return nil, 0, errclass.RMAFlavor.Errorf("wrong flavor of window: a dynamic one has no memory to share")
	}
	if rank == core.ProcNull {
		rank = 0
		for rank < len(w.targets)-1 && len(w.targets[rank].memory) == 0 {
			rank++
		}
	}
	t, err := w.target(rank)
	if err != nil {
		return nil, 0, err
	}
	return t.memory, t.unit, nil
}

// Check returns the reason why w cannot be used, if there is one.
func (w *Win) Check() error {
	if w == nil {
		return errclass.Win.Errorf("invalid window: it is nil")
	}
	switch w.epoch.Load() {
	case freed:
		return errclass.Win.Errorf("invalid window: it has been freed")
	case finalized:
		return core.ErrFinalized
	}
	return nil
}

// target returns nil for core.ProcNull.
func (w *Win) target(rank int) (*target, error) {
	switch err := w.Check(); {
	case err != nil || rank == core.ProcNull:
		return nil, err
	case uint(rank) >= uint(len(w.targets)):
		return nil, errclass.Rank.Errorf("%v %d: the window has ranks 0 to %d", core.ErrRank, rank, len(w.targets)-1)
	}
	return &w.targets[rank], nil
}

// Free waits for every rank, and releases the window. This rank's epochs must have
// ended; if not, it changes nothing.
func (w *Win) Free() error {
	defer observe.Begin().End()
	if err := w.CheckIdle(); err != nil {
		return err
	}
	if err := cmp.Or(w.quiet(), w.comm.Collective().Barrier()); err != nil {
		return err // others may still reach the memory, so it stays
	}
	w.epoch.Store(freed)
	return w.release()
}

func (w *Win) release() (err error) {
	for len(w.cleanup) > 0 {
		last := len(w.cleanup) - 1
		err = errors.Join(err, w.cleanup[last]())
		w.cleanup = w.cleanup[:last]
	}
	return err
}

func (w *Win) atRelease(undo func() error) { w.cleanup = append(w.cleanup, undo) }
