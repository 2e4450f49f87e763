// Package progress is the engine that drives communication in a process: one
// lock, the sources of work, and the one way to wait.
//
// The first goroutine to wait polls the sources, and later ones park. After a
// spin with nothing to do it parks too, and a helper goroutine sleeps
// until a source has work. The helper also looks for work now and then,
// so that transfers advance while the program computes.
//
// Unless its comment says otherwise, a method needs the engine locked.
package progress

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/shm"
)

// Source is something that makes progress when polled. Its methods are called
// with the engine locked, and never block.
type Source interface {
	// Poll does the work that is ready, and returns 0 if there was none.
	Poll() int
	// Arm sees to it that new work wakes the engine, through a watched descriptor
	// or Kick, or returns false if it cannot. One more Poll follows before sleep.
	Arm() bool
	// Disarm undoes any number of calls of Arm.
	Disarm()
}

// Options say how an engine waits.
type Options struct {
	// Spin is how long a waiter polls in vain before it sleeps.
	Spin time.Duration
	// Crowded means that processes outnumber CPUs, so that each vain poll gives
	// the CPU away.
	Crowded bool
	// Share, if not 0, is the part of a CPU that a crowded poller should get. One
	// that gets much less moves to another CPU.
	Share float64
	// Home, if not 0, is one more than the number of the CPU to which a poller keeps returning.
	// It is not bound there, so Linux can still move it to a CPU that falls idle.
	Home int
}

// Engine serialises and drives a process's communication.
type Engine struct {
	lock    uint64
	asleep  bool // the helper is, and must hear of any change
	polling bool // a waiter is
	awaited bool // a waiter has parked without a spin, which the helper owes it
	pending bool // PollSoon has been called since the helper's last look
	lax     bool // the helper's next look may be a long way off
	goal    *Completion
	sources []Source
	direct  []DirectSource // those of the sources that are
	turns   uint
	calls   uint // counts signs of life, which keep the helper away
	worked  uint // the sum of what polls have returned
	idle    backoff
	err     error

	clock waitClock
	directWaits
	parking
	contenders  atomic.Int32
	queue       sync.Mutex // held by the one contender that tries for long
	options     Options
	balance     balance
	home        homing
	poller      *poller
	network     *networkVisits
	pollRequest chan struct{}
	failed      chan struct{}
	stopped     chan struct{}
	onFail      func(error)
	peers       peerFailures
}

// descriptorTurns is how many polls share one look at the descriptors.
const descriptorTurns = 4096

// New starts an engine, unlocked.
func New(options Options) (*Engine, error) {
	p, err := newPoller()
	if err != nil {
		return nil, err
	}
	network, err := newNetworkVisits()
	if err != nil {
		return nil, errors.Join(err, p.close())
	}
	e := &Engine{
		options: options, poller: p, network: network, goal: &never,
		pollRequest: make(chan struct{}, 1), failed: make(chan struct{}), stopped: make(chan struct{}),
	}
	go e.help()
	return e, nil
}

// Lock takes the engine's lock, which is never held for long.
func (e *Engine) Lock() {
	if !atomic.CompareAndSwapUint64(&e.lock, 0, 1) {
		e.contend()
	}
}

// queueAfter is how many tries a contender makes before it joins the queue.
const queueAfter = 256

func (e *Engine) contend() {
	e.contenders.Add(1)
	tries := 1
	for ; atomic.LoadUint64(&e.lock) != 0 || !atomic.CompareAndSwapUint64(&e.lock, 0, 1); tries++ {
		// The holder may have lost its thread, or its thread the CPU.
		switch {
		case tries == queueAfter:
			// Only one goes on trying, since thousands would keep the holder from running.
			e.queue.Lock()
		case tries > 1<<14:
			time.Sleep(time.Microsecond)
		case tries%512 == 0:
			yieldCPU()
		case tries%64 == 0:
			yieldToGoroutines()
		}
	}
	if tries > queueAfter {
		e.queue.Unlock()
	}
	e.contenders.Add(-1)
}

// Unlock releases the lock.
func (e *Engine) Unlock() {
	if e.asleep {
		e.wakeHelper()
	}
	shm.Publish(&e.lock, 0)
}

// Activity is a number that changes whenever a wait begins or a source has work.
func (e *Engine) Activity() uint { return e.worked + e.calls }

// LockIfActive is for a look that is made by the clock, and should not disturb an
// idle process. It takes the lock and returns true, unless the engine sleeps and
// [Engine.Activity] is still seen.
func (e *Engine) LockIfActive(seen uint) bool {
	e.Lock()
	if e.asleep && e.Activity() == seen {
		shm.Publish(&e.lock, 0)
		return false
	}
	return true
}

// Options returns what the engine was started with. It needs no lock.
func (e *Engine) Options() Options { return e.options }

// SetOptions changes how the engine waits.
func (e *Engine) SetOptions(options Options) { e.options = options }

// Add has s polled from now on.
func (e *Engine) Add(s Source) {
	e.sources = append(e.sources, s)
	if d, ok := s.(DirectSource); ok {
		e.direct = append(e.direct, d)
	}
}

// Sources returns what is polled, for the caller to read.
func (e *Engine) Sources() []Source { return e.sources }

// Remove undoes Add. A source may remove itself, or another, while polled.
func (e *Engine) Remove(s Source) {
	if i := slices.Index(e.sources, s); i >= 0 {
		e.sources = slices.Delete(e.sources, i, i+1)
	}
	if d, ok := s.(DirectSource); ok {
		e.direct = slices.DeleteFunc(e.direct, func(other DirectSource) bool { return other == d })
	}
}

// Poll is a Turn for callers that test in a loop instead of waiting. If it finds
// nothing to do it may let go of the lock, and of the CPU, for a moment.
func (e *Engine) Poll() int {
	e.calls++
	work := e.Turn()
	if work == 0 {
		e.giveWay()
	}
	return work
}

// Turn polls every source once, and returns 0 if none had work. A source must
// not call it.
func (e *Engine) Turn() (work int) {
	if e.err != nil {
		return 0
	}
	for i := 0; i < len(e.sources); i++ {
		work += e.sources[i].Poll()
	}
	e.turns++
	if e.turns%descriptorTurns == 0 {
		work += e.PollDescriptors()
	}
	if len(e.watching) > 0 {
		work += e.wakeSatisfied()
	}
	e.worked += uint(work)
	return work
}

// Satisfied reports that the polling goroutine has what it waits for. A source
// should then leave further messages in place: their receives may yet be posted.
func (e *Engine) Satisfied() bool { return e.goal.done }

// Spinning reports that a waiter is polling, so that another turn follows at once.
func (e *Engine) Spinning() bool { return e.polling }

// Fail ends every wait, now and later, with err, and stops all polling. The
// first error stands. What concerns only one peer is for [Engine.FailPeer], and
// one operation for [Engine.Abandon].
func (e *Engine) Fail(err error) {
	if e.err != nil {
		return
	}
	e.err = err
	if e.onFail != nil {
		e.onFail(err)
	}
	close(e.failed)
	e.wakeAll()
}

// OnFail has f told of the failure before any waiter is. It is called with the
// engine locked.
func (e *Engine) OnFail(f func(error)) { e.onFail = f }

// Err is the error given to Fail, or nil.
func (e *Engine) Err() error { return e.err }

// Failed is closed by Fail. It needs no lock.
func (e *Engine) Failed() <-chan struct{} { return e.failed }

// Kick ends the engine's sleep. Any goroutine may call it, locked or not.
func (e *Engine) Kick() { e.poller.interrupt() }

// Close fails whatever still waits, and stops the engine. Call it unlocked.
func (e *Engine) Close() error {
	e.Lock()
	e.Fail(mca.ErrClosed)
	e.Unlock()
	<-e.stopped
	e.Lock()
	defer e.Unlock()
	e.network.close()
	return e.poller.close()
}
