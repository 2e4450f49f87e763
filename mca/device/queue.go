package device

import (
	"cmp"
	"errors"
	"math"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"github.com/gomca/gomca/mca/errkey"
	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/params"
)

// Staging is a parameter of each component that has a queue.
var Staging = params.Bool("always_stage", false,
	"Give the library only registered memory even on shared memory and TCP, as is done on fabric hardware.", params.Level(8))

// Options say how a queue uses its device.
type Options struct {
	// AlwaysStage uses registered memory even if the device does not ask for it.
	AlwaysStage bool
	// RetryTimeout is how long the library may refuse an operation before the queue
	// fails. With 0 it must refuse none.
	RetryTimeout time.Duration
	// Wake is called, from any goroutine, when an armed queue should be polled.
	Wake func()
}

// A queue that its device cannot wake sleeps in steps, each a share of the time
// that it has been idle. A step wakes several threads, so there must be few.
const (
	idlePerNap  = 3
	shortestNap = 40 * time.Microsecond
	longestNap  = 200 * time.Millisecond
	// spinSteps polls between two naps show that the program has begun a new wait.
	spinSteps = 16
)

const (
	stepsPerClock = 256
	switchTime    = 4 * time.Millisecond
)

// Queue posts operations to a device: its sends in order, and its receives in
// order. Its first failure stands, and Step reports it. It has no lock.
type Queue[T any] struct {
	device  Device
	options Options
	traits  Traits
	polls   [Spin + 1]int
	batch   *Batch
	sends   lane
	recvs   lane
	ops     []*Op[T]
	free    []*Op[T]
	maps    [][]byte
	staging staging
	err     error

	unregistered int // the longest data that needs no key
	maxMessage   int

	alarm    *Alarm
	idle     bool // nothing has happened since idleFrom
	idleFrom time.Time
	armedAt  uint          // in steps
	quickest time.Duration // of the batches of polls in drain
	readable atomic.Bool

	steps     uint
	scheduled time.Time
}

// lane is a list of the batch.
type lane struct {
	first   **Record
	last    *Record
	refused time.Duration // for how long the library has taken none of it
	tried   time.Time
}

// NewQueue returns the queue of a device, which it owns from now on.
func NewQueue[T any](d Device, options Options) (*Queue[T], error) {
	memory, err := mapMemory(RecordSize)
	if err != nil {
		return nil, errors.Join(err, d.Close())
	}
	traits := traitsOf(d)
	q := &Queue[T]{
		device: d, options: options, traits: traits, unregistered: math.MaxInt, maxMessage: cmp.Or(traits.MaxMessage, math.MaxInt),
		batch: &valuesIn[Batch](memory)[0], maps: [][]byte{memory}, staging: staging{device: d, cache: traits.Cache},
	}
	if options.AlwaysStage || d.Registers() {
		q.unregistered = traits.Unregistered
	}
	q.polls = [...]int{0, 1, 1, 4}
	if d.PollsCheaply() {
		q.polls[SpinBriefly], q.polls[Spin] = 8, 24
	}
	q.sends.first, q.recvs.first = &q.batch.sends, &q.batch.receives
	q.alarm, err = NewAlarm(d.Descriptor(), func(readable bool) {
		if readable {
			q.readable.Store(true)
		}
		options.Wake()
	})
	if err != nil {
		return nil, errors.Join(err, d.Close(), unmapMemory(memory))
	}
	return q, nil
}

// Prime registers the first memory that the queue will need, so that a host which
// allows none is found out while another component can still be chosen.
func (q *Queue[T]) Prime() error {
	if !q.device.Registers() {
		return nil
	}
	return q.staging.grow(regionSize)
}

// Marks is that of the device's [Traits].
func (q *Queue[T]) Marks() bool { return q.traits.Marks }

// MaxMessage is the longest data of a send or a receive.
func (q *Queue[T]) MaxMessage() int { return q.maxMessage }

func (q *Queue[T]) fail(err error) (failed bool) {
	q.err = cmp.Or(q.err, err)
	return q.err != nil
}

// Inject sends at once, leaving data free, or does nothing and returns false.
func (q *Queue[T]) Inject(peer int32, bits uint64, data []byte) bool {
	q.idle = false
	return q.err == nil && q.batch.sends == nil && q.device.Inject(peer, bits, data)
}

// Submit has the next Step post the operation.
func (op *Op[T]) Submit() {
	if op.batch == nil {
		return // New has failed
	}
	l := &op.queue.sends
	if op.Kind >= Recv {
		l = &op.queue.recvs
	}
	op.next, op.Outcome = nil, Pending
	if *l.first == nil {
		*l.first = op.Record
	} else {
		l.last.next = op.Record
	}
	l.last = op.Record
}

// Effort is how hard a step looks for work.
type Effort int

const (
	// PostOnly does not look.
	PostOnly Effort = iota
	// PollOnce looks once.
	PollOnce
	// SpinBriefly is for a direct call, which crosses in no time.
	SpinBriefly
	// Spin stays in C for a few hundred nanoseconds, since crossing takes several
	// times as long as a poll, and a message would wait for it.
	Spin
)

// EffortOf is the effort that suits a poll by the engine.
func EffortOf(e *progress.Engine) Effort {
	if e.Spinning() && !e.Options().Crowded {
		return Spin
	}
	return PollOnce
}

// Step is the one call of the device for a batch: it posts what has been submitted, and
// advances the library. It returns 0 if nothing happened.
func (q *Queue[T]) Step(effort Effort) (work int, err error) {
	b := q.batch
	send, recv := b.sends, b.receives
	if q.err != nil || q.fail(q.device.Step(b, q.polls[effort])) {
		return 0, q.err
	}
	if send != nil {
		q.timeRefusal(&q.sends, send)
	}
	if recv != nil {
		q.timeRefusal(&q.recvs, recv)
	}
	// A library may work on a long message without a word of it.
	work, b.work = b.work, 0
	if work > 0 || q.readable.Load() && q.readable.Swap(false) {
		q.idle = false
		work++
	}
	q.steps++
	if q.steps%stepsPerClock == 0 {
		q.reschedule()
	}
	return work, q.err
}

// reschedule keeps Go's monitor thread asleep. It takes the processor from a
// goroutine that is in C after 10 ms without a switch, and then wakes every 20 µs
// for a while, on a CPU that a rank is using.
func (q *Queue[T]) reschedule() {
	if now := time.Now(); now.Sub(q.scheduled) > switchTime {
		q.scheduled = now
		runtime.Gosched()
	}
}

func (q *Queue[T]) timeRefusal(l *lane, offered *Record) {
	if *l.first != offered {
		l.refused = 0
		return
	}
	// A long gap means that this process was stopped, and not that the library was slow.
	now := time.Now()
	l.refused += min(now.Sub(l.tried), 2*longestNap)
	l.tried = now
	if l.refused <= q.options.RetryTimeout {
		return
	}
	if l == &q.sends {
		q.fail(errkey.OFIAgain.Errorf("a send to rank %d was refused for %v (retry_timeout): check that the hosts reach each other on this network", offered.Peer, q.options.RetryTimeout))
	} else {
		q.fail(errkey.OFIAgain.Errorf("a receive was refused for %v (retry_timeout): the provider holds no more at once; set pml_ofi_matching to software", q.options.RetryTimeout))
	}
}

// Next returns an operation that has ended, or nil.
func (q *Queue[T]) Next() *Op[T] {
	r := q.batch.firstDone
	if r == nil {
		return nil
	}
	q.batch.firstDone = r.next
	return q.ops[r.ID]
}

// Failure words the outcome Failed.
func (op *Op[T]) Failure() error { return op.queue.device.Explain(op.Record) }

// Cancel asks to withdraw a receive that has been submitted. It reports whether
// the library never saw it; otherwise Next returns it, cancelled or not.
func (op *Op[T]) Cancel() (withdrawn bool) {
	q := op.queue
	if len(q.withdraw(&q.recvs, func(r *Record) bool { return r == op.Record })) > 0 {
		return true
	}
	if op.Outcome == Pending && q.err == nil {
		q.fail(q.device.Cancel(op.Record))
	}
	return false
}

// WithdrawSends returns the sends to a peer that the library has not taken. It
// may refuse them for ever, and hold up those behind.
func (q *Queue[T]) WithdrawSends(peer int32) []*Op[T] {
	return q.withdraw(&q.sends, func(r *Record) bool { return r.Peer == peer })
}

func (q *Queue[T]) withdraw(l *lane, unwanted func(*Record) bool) (ops []*Op[T]) {
	for link := l.first; *link != nil; {
		if r := *link; unwanted(r) {
			r.Outcome, *link, ops = Cancelled, r.next, append(ops, q.ops[r.ID])
		} else {
			l.last, link = r, &r.next
		}
	}
	return ops
}

// Arm sees to it that Wake is called for new work, or returns false. If soon is
// set it is called before long in any case.
func (q *Queue[T]) Arm(soon bool) (idle bool, err error) {
	if q.traits.Cache != nil {
		q.fail(q.traits.Cache.Trim(false))
	}
	if q.err != nil {
		return false, q.err
	}
	idle, err = q.device.Arm()
	if !idle || q.batch.firstDone != nil {
		return false, err
	}
	if !soon && q.device.Descriptor() >= 0 && q.batch.sends == nil && q.batch.receives == nil {
		return true, q.alarm.Set(0)
	}
	if q.device.Descriptor() < 0 && !q.drain() {
		q.idle = false
		return false, q.err
	}
	if !q.idle || q.steps-q.armedAt >= spinSteps {
		q.idle, q.idleFrom = true, time.Now()
	}
	q.armedAt = q.steps
	return true, q.alarm.Set(min(max(time.Since(q.idleFrom)/idlePerNap, shortestNap), longestNap))
}

const (
	drainPolls = 8
	drainTime  = 2 * time.Millisecond
	// Polls that take busyFactor times as long as the quickest have had work.
	busyFactor = 4
)

// drain polls for as long as the library is taking in messages that match no receive.
// It reports none of them, and would get through only a few for each nap.
func (q *Queue[T]) drain() (quiet bool) {
	began := time.Now()
	for last, batches := began, 0; ; batches++ {
		if q.fail(q.device.Step(q.batch, drainPolls)) || q.batch.work > 0 {
			return false
		}
		now := time.Now()
		took := now.Sub(last)
		q.quickest = min(cmp.Or(q.quickest, took), took)
		if took <= busyFactor*q.quickest {
			return true
		}
		if now.Sub(began) > drainTime && batches >= drainPolls { // and not just descheduled
			return false
		}
		last = now
	}
}

// Close withdraws the receives, closes the device, and then releases what that could use.
func (q *Queue[T]) Close() (err error) {
	err = errors.Join(q.cancelReceives(), q.alarm.Close(), q.device.Close(), q.staging.close())
	for _, op := range q.ops {
		op.pinner.Unpin()
	}
	for _, memory := range q.maps {
		err = errors.Join(err, unmapMemory(memory))
	}
	return err
}

// cancelTime bounds the wait for receives that have matched a peer which is gone.
const cancelTime = 100 * time.Millisecond

// cancelReceives waits for the library to let go of their memory, which a card does later.
func (q *Queue[T]) cancelReceives() error {
	all := func(*Record) bool { return true }
	q.withdraw(&q.recvs, all)
	q.withdraw(&q.sends, all)
	posted := func(op *Op[T]) bool { return op.Kind == Recv && op.Outcome == Pending }
	for _, op := range q.ops {
		if !posted(op) {
			continue
		}
		if err := q.device.Cancel(op.Record); err != nil {
			return err
		}
	}
	deadline := time.Now().Add(cancelTime)
	for q.device.Registers() && q.err == nil && slices.ContainsFunc(q.ops, posted) && time.Now().Before(deadline) {
		q.fail(q.device.Step(q.batch, 1))
	}
	return nil
}
