package oshmem

import (
	"math"
	"slices"
	"sync/atomic"
	"time"

	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/mca/queue"
	"github.com/gomca/gomca/mca/shm"
)

// Wait returns when the flags have a quorum, or the job has failed. Some appends
// to indices.
func Wait(f *Flags, quorum Quorum, indices []int) (Outcome, error) {
	return look(f, quorum, indices, true)
}

// Test is a Wait that does not wait.
func Test(f *Flags, quorum Quorum, indices []int) (Outcome, error) {
	return look(f, quorum, indices, false)
}

func look(f *Flags, quorum Quorum, indices []int, wait bool) (Outcome, error) {
	s := search{Flags: *f, quorum: quorum, found: Outcome{Index: -1, Indices: indices}}
	if f.Block == nil {
		return s.found, errNoBlock
	}
	w := f.Block.world
	err := s.begin(w)
	if err == nil && !s.Met() {
		w.engine.Lock()
		if wait {
			err = w.sleepers.await(&s)
		} else {
			w.engine.Poll()
			s.Met()
			err = w.process.Err()
		}
		w.engine.Unlock()
	}
	if quorum == Any && s.found.Index >= 0 {
		w.turn.Store(uint32(s.found.Index + 1))
	}
	return s.found, err
}

// A store through a direct pointer, or by a device, wakes nobody. So a sleeper
// looks again after a step, which grows with the wait.
const (
	shortestStep = 250 * time.Microsecond
	longestStep  = 20 * time.Millisecond
)

// sleepers are the goroutines that wait for this PE's memory. As a source of the
// engine's they do no work: they see to it that a store ends its sleep.
type sleepers struct {
	engine     *progress.Engine
	begin, end *uint64 // in the segment, for peers to read: the span that is watched
	waiting    []*search
	spare      queue.Pool[search]
	step       time.Duration
	timer      *time.Timer
	armed      bool
}

// The control words of a segment, from the end of its heap.
const (
	watchEndOffset   = 0
	watchBeginOffset = 8
)

func (z *sleepers) start(engine *progress.Engine, control []byte) {
	z.engine, z.begin, z.end = engine, shm.Word(control, watchBeginOffset), shm.Word(control, watchEndOffset)
	z.timer = time.AfterFunc(time.Hour, engine.Kick)
	z.timer.Stop()
}

// await needs the engine's lock.
func (z *sleepers) await(s *search) error {
	kept := z.spare.Get()
	*kept = *s
	if z.waiting, z.step = append(z.waiting, kept), shortestStep; len(z.waiting) == 1 {
		z.engine.Add(z)
	}
	err := z.engine.WaitUntil(kept)
	if z.waiting = slices.DeleteFunc(z.waiting, func(other *search) bool { return other == kept }); len(z.waiting) == 0 {
		z.Disarm()
		z.engine.Remove(z)
	}
	s.found, *kept = kept.found, search{}
	z.spare.Put(kept)
	return err
}

func (*sleepers) Poll() int { return 0 }

func (z *sleepers) Arm() bool {
	begin, end := math.MaxInt, 0
	for _, s := range z.waiting {
		begin, end = min(begin, s.offset), max(end, s.offset+s.Count*s.Width)
	}
	atomic.StoreUint64(z.begin, uint64(begin))
	atomic.StoreUint64(z.end, uint64(end))
	z.timer.Reset(z.step)
	z.step, z.armed = min(z.step+z.step/4, longestStep), true
	return true
}

func (z *sleepers) Disarm() {
	if z.armed {
		z.armed = false
		z.timer.Stop()
		atomic.StoreUint64(z.end, 0)
	}
}

// wake ends the sleep of a mapped peer, if it watches what was stored before end.
func (w *World) wake(p *peer, end int) {
	if atomic.LoadUint64(shm.Word(p.segment, w.heap.size+watchBeginOffset)) >= uint64(end) {
		return
	}
	w.engine.Lock() // which is enough to wake this PE itself
	defer w.engine.Unlock()
	if net := w.process.Stack.Net; net != nil {
		net.Endpoint(p.rank).Wake()
	}
}
