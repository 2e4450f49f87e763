// Package coll runs collectives on untyped bytes, for every interface above the
// core.
//
// A component of the coll framework gives a plan, which is cached. Each call binds
// that to its buffers as a schedule of steps, which the engine advances, so one
// implementation serves the blocking, non-blocking and persistent forms. A
// communicator runs its collectives one after another, in the order of their calls.
package coll

import (
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/gomca/gomca/internal/objects/reduce"
	"github.com/gomca/gomca/internal/queue"
	"github.com/gomca/gomca/internal/runtime/builtin/collparams"
	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/internal/runtime/observe"
	"github.com/gomca/gomca/mca/progress"
)

// Comm is the collective side of a communicator. A nil one is safe to use, and
// gives errors. Its methods take the engine's lock themselves.
type Comm struct {
	engine    *progress.Engine
	active    bool // the schedule has steps left
	blocked   bool // a blocking collective has let go of the lock, and is not active
	freed     bool
	isSetUp   bool     // the set-up has begun
	segment   *segment // nil unless the local ranks share memory
	lastShort knownShort
	planner   *planner
	local     *team // the ranks of this host, once they have tried to
	all       team
	first     signature // of the call that the set-up precedes
	scope

	schedule schedule
	task     core.Task // of the active schedule
	waiting  queue.FIFO[pending]
	history  *history
	weight   uint64 // of this rank's signatures in the checksums
	facing   int    // how many ranks of the remote group are of this job
	stall    stall
	checking checking
	members  uint64 // a hash of its ranks, once a collective has been observed

	parent   *Comm          // of a persistent collective's own Comm
	children map[*Comm]bool // persistent collectives that still need the context
	prepared int32          // persistent collectives so far
	fixedTag int32          // of a persistent collective's own Comm
	broken   error          // why the ranks' persistent collectives do not fit together

	lost   error // why no collective can begin any more
	halted error // why those that have begun cannot go on
}

// scope is what a communicator's persistent collectives inherit.
type scope struct {
	process   *core.Process
	tuning    *collparams.Tuning
	hostOf    []int // by rank of the job
	context   uint32
	remote    []int32 // nil unless it is an intercommunicator
	neighbors *neighbors
}

type pending struct {
	call Call
	task core.Task
	mode reduce.Mode
}

// New returns a communicator whose rank i is rank peers[i] of the job, and in
// which this process has that rank. All of them must use the same context, and
// for nothing else. New does not communicate.
func New(p *core.Process, context uint32, rank int, peers []int32) *Comm {
	c := newComm(scope{process: p, tuning: &selection.tuning, hostOf: p.Stack.Procs.Hosts(), context: context}, rank, peers)
	c.weigh(peers)
	p.Engine.Lock()
	defer p.Engine.Unlock()
	watchdog.histories[context] = c.history
	return c
}

// SetSerial tells the communicator from others that have had its context, before
// its first use. All its ranks give the same number.
func (c *Comm) SetSerial(serial int64) {
	c.engine.Lock()
	defer c.engine.Unlock()
	c.history.serial = serial
}

// SetRemote makes it an intercommunicator, before its first use. Both groups use
// the one context.
func (c *Comm) SetRemote(peers []int32) {
	c.remote = peers
	c.weigh(slices.Concat(c.all.peers, peers))
	c.facing = len(slices.DeleteFunc(slices.Clone(peers), c.process.IsForeign))
}

func newComm(s scope, rank int, peers []int32) *Comm {
	c := &Comm{engine: s.process.Engine, scope: s, all: team{me: rank, peers: peers}, history: new(history)}
	c.schedule.comm = c
	return c
}

// Run is a blocking collective.
func (c *Comm) Run(call *Call) error {
	if c == nil {
		return errNil
	}
	if observe.On {
		defer c.arrive(call.Kind, call.bytes()).End()
		if c.process.Checker() != nil {
			return c.runChecked(call, call.Kind.String())
		}
	}
	c.lock()
	var err error
	if !c.runIfShort(call, true) {
		err = await(c.submit(call, true))
	}
	c.engine.Unlock()
	return err
}

// await takes the results of submit to the end of the call.
func await(task core.Task, ended bool, err error) error {
	if ended {
		return err
	}
	return task.Await()
}

// pollBlocked polls once for a blocking collective that has no task, and reports
// whether it is worth doing so again. A short wait is cheaper that way.
func (c *Comm) pollBlocked(polls int) bool {
	limit := blockedPolls
	if c.engine.Options().Crowded {
		limit = blockedYields
	}
	c.blocked = true
	if observe.On {
		c.pollTimed()
	} else {
		c.engine.Poll()
	}
	c.blocked = false
	return polls < limit && c.engine.Err() == nil
}

const blockedPolls, blockedYields = 256, 8

// lock takes the engine's lock, at a moment when no collective is blocked.
func (c *Comm) lock() {
	for c.engine.Lock(); c.blocked; c.engine.Lock() {
		c.engine.Unlock()
		runtime.Gosched()
	}
}

// Begin is the non-blocking form of Run.
func (c *Comm) Begin(call *Call) core.Request {
	if c == nil {
		return core.Failed(errNil)
	}
	if observe.On {
		defer observe.Begin().Sized(call.bytes()).End()
		if c.process.Checker() != nil {
			return c.beginChecked(call)
		}
	}
	c.lock()
	defer c.engine.Unlock()
	var task core.Task
	var err error
	ended := c.runIfShort(call, false)
	if !ended {
		task, ended, err = c.submit(call, false)
	}
	if ended {
		task = c.process.NewTask()
		task.End(err)
	}
	return task.Request()
}

var (
	errNil   = fmt.Errorf("%w: it is nil", core.ErrComm)
	errFreed = fmt.Errorf("%w: it has been freed", core.ErrComm)
)

func (c *Comm) usable() error {
	if err := c.process.Err(); err != nil || !c.freed {
		return err
	}
	return errFreed
}

// submit takes a call as far as it goes at once, or soon if it is blocking. If that
// is not to its end, it returns the task that will end with it.
func (c *Comm) submit(call *Call, blocking bool) (task core.Task, ended bool, err error) {
	if err := c.usable(); err != nil {
		return task, true, err
	}
	if c.lost != nil && !c.carriesOn() {
		return task, true, fmt.Errorf("%v: %w", call.Kind, c.lost)
	}
	if !c.isSetUp && (!call.Kind.direct() || c.parent != nil) {
		c.isSetUp, c.first = true, c.signatureOf(call)
		c.history.first = call.Kind
		c.submitAside(&Call{Kind: setup})
	}
	if c.active {
		task = c.process.NewTask()
		c.waiting.Push(pending{call.kept(), task, reduce.CurrentMode()})
		return task, false, nil
	}
	c.schedule.plan(call)
	return c.drive(blocking)
}

// drive is the rest of submit, for a schedule that has been planned.
func (c *Comm) drive(blocking bool) (task core.Task, ended bool, err error) {
	c.schedule.advance()
	for polls := 0; blocking && !c.schedule.ended() && c.pollBlocked(polls); polls++ {
		c.schedule.advance()
	}
	if c.schedule.ended() {
		return task, true, c.schedule.close()
	}
	c.active, c.task = true, c.process.NewTask()
	c.schedule.mode = reduce.CurrentMode()
	c.engine.Add((*source)(c))
	watchdog.hurry()
	return c.task, false, nil
}

// source is an active communicator, as the engine sees it.
type source Comm

func (s *source) Poll() (work int) {
	c := (*Comm)(s)
	for {
		steps := c.schedule.advanceForCaller()
		work += steps
		if !c.schedule.ended() {
			if c.lost != nil && steps == 0 && c.schedule.haltIfStuck() {
				continue
			}
			return work
		}
		err := c.schedule.close()
		c.task.End(err)
		if c.halted != nil {
			c.failWaiting()
		} else if err != nil && c.schedule.kind == setup {
			c.failFirst(errors.Unwrap(err))
		}
		if c.waiting.Len() == 0 {
			break
		}
		next := c.waiting.Pop()
		c.task = next.task
		c.schedule.mode = next.mode
		c.schedule.plan(&next.call)
	}
	c.active = false
	c.engine.Remove(s)
	if c.freed {
		c.release()
	}
	return work + 1
}

// failFirst ends the call that waits behind a set-up in which some rank took no
// part. That rank has spent one turn, and so has this one.
func (c *Comm) failFirst(cause error) {
	c.isSetUp = c.segment != nil
	first := c.waiting.Pop()
	first.task.End(fmt.Errorf("%v: %w", first.call.Kind, cause))
}

// Arm has nothing to do: messages wake the engine, and so do writers to a segment.
func (*source) Arm() bool { return true }

func (*source) Disarm() {}

// Free makes later calls fail, and waits for nobody. Collectives that have begun
// go on, and persistent ones stay usable.
func (c *Comm) Free() {
	c.lock()
	defer c.engine.Unlock()
	if !c.freed && !c.active {
		c.release()
	}
	c.freed = true
}

func (c *Comm) release() {
	if c.parent != nil {
		delete(c.parent.children, c)
	}
	if b := c.segment; b != nil && c.engine.Err() == nil {
		b.leave()
	}
}

// Busy reports whether a collective still needs the context.
func (c *Comm) Busy() bool {
	c.lock()
	defer c.engine.Unlock()
	return c.active || len(c.children) > 0
}
